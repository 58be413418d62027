"""Loading code in a worker process, and keeping track of what it then reads."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from clusterbench.experiment.code.code import Code, describe_error
from clusterbench.experiment.code.importer import SnapshotImporter
from clusterbench.experiment.code.packages import differences_from
from clusterbench.experiment.code.reads import Reads
from clusterbench.experiment.code.watcher import Watcher


class Loader:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._importer: SnapshotImporter | None = None
        self._watcher: Watcher | None = None
        self._loaded: dict[str, Any] = {}

    def load(self, code: Code) -> Any:
        """Its class or function; None for a command."""
        if code.digest not in self._loaded:
            for name, value in code.environment.items():  # A remote worker has other values.
                os.environ.pop(name, None)
                os.environ.update({} if value is None else {name: value})
            self._loaded[code.digest] = None if code.command else self._import(code)
        return self._loaded[code.digest]

    def reads(self, code: Code) -> Reads | None:
        reads = self._watcher.reads(code) if self._watcher else None
        unforeseen = reads.new.keys() - code.reads.keys() if reads else ()
        if self._importer and any(not name.startswith("package:") for name in unforeseen):
            self._importer.distrust_compiled_code()
        return reads

    def describe(self, error: BaseException) -> str:
        return describe_error(error, self._importer.paths if self._importer else ())

    def _import(self, code: Code) -> Any:
        if differences := differences_from(code.packages):
            raise ImportError(f"changed since the run began: {'; '.join(differences)}")
        if code.sources and not self._importer:
            self._importer = SnapshotImporter(code, self._scratch)
        if code.is_plugin and not self._watcher:
            self._watcher = Watcher(self._scratch)
        with end_if_forked():
            loaded = getattr(import_module(code.module), code.class_name)
        gc.freeze()  # Searching the libraries for cycles would disturb the times.
        return loaded


@contextmanager
def end_if_forked() -> Iterator[None]:
    """A plug-in's forked child ends when it leaves the block, so it never answers for a fit."""
    parent, status = os.getpid(), 0
    try:
        yield
    except SystemExit as exit:
        status = exit.code if isinstance(exit.code, int) else int(exit.code is not None)
        raise
    except BaseException:
        status = 1
        raise
    finally:
        if os.getpid() != parent:
            os._exit(status)
