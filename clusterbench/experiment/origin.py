"""Which config and which data folder each experiment in an output folder came from."""

import os
from pathlib import Path
from typing import NamedTuple

from clusterbench.errors import InputError
from clusterbench.experiment.code.reads import digest_of_file
from clusterbench.experiment.config.bundled import bundled_configs
from clusterbench.experiment.config.document import Document
from clusterbench.experiment.plan import Plan
from clusterbench.experiment.store import Store


class Origin(NamedTuple):
    config: Path
    data_dir: Path
    text: str | None
    """The config as it was run. Release 0.2.0 did not keep it."""
    is_file: bool

    def config_as_run(self) -> Document:
        return Document(self.config, self.text, self.is_file)

    def config_now(self) -> Document:
        return Document(self.config) if self.is_file else self.config_as_run()


def remember_origin(plan: Plan, store: Store, out: Path) -> None:
    """Paths are kept relative, and a bundled config by its name, so that either can be moved."""
    name, document = plan.experiment.name, plan.experiment.document
    is_bundled = document.path.resolve() in map(Path.resolve, bundled_configs().values())
    config = None if is_bundled else _relative(document.path, out)
    store.remember("origin", name, [config, _relative(plan.data_dir, out)])
    store.remember("config", name, [document.text, document.is_file])


def recall_origins(store: Store, out: Path) -> dict[str, Origin]:
    origins = {}
    for name in store.names("origin"):
        config, data_dir = store.recall("origin", name)
        path = out.resolve() / config if config else bundled_configs().get(name, Path(name))
        text, is_file = store.recall("config", name) or (None, True)
        origins[name] = Origin(path.resolve(), (out.resolve() / data_dir).resolve(), text, is_file)
    return origins


def require_same_config(plan: Plan, store: Store, out: Path) -> None:
    """Two studies whose configs have one name must not overwrite each other's results."""
    name, document = plan.experiment.name, plan.experiment.document
    origin = recall_origins(store, out).get(name)
    if not (origin and origin.is_file and origin.config.is_file()):
        return
    if not document.is_file or not _is_same_study(plan, origin.config):
        raise InputError(
            f"{out / name} holds the results of {origin.config}; "
            f"rename {document}, or use another --out"
        )


def _is_same_study(plan: Plan, config: Path) -> bool:
    """Whether `config` is the plan's, or a copy with copies of the files that go with it."""
    own = plan.experiment.document.path.resolve()
    if own == config:
        return True
    files = [path.resolve() for path in plan.input_files]
    return digest_of_file(own) == digest_of_file(config) and all(
        digest_of_file(path) == digest_of_file(config.parent / path.relative_to(own.parent))
        for path in files
        if path.is_relative_to(own.parent) and path != own
    )


def _relative(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    return os.path.relpath(path, folder) if path.anchor == folder.anchor else str(path)
