"""All that is known about an algorithm's code before it is fitted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from traceback import extract_tb
from typing import NamedTuple

from clusterbench.experiment.code.interface import Interface
from clusterbench.experiment.code.packages import OURS, Package

TRUSTED = (OURS, "sklearn")
"""The packages that the command itself runs on. Any other class is a plug-in."""


class Source(NamedTuple):
    path: str
    """Empty for a folder that is a package without an `__init__.py`."""
    content: bytes
    is_package: bool


@dataclass(frozen=True, eq=False)
class Code:
    module: str
    class_name: str
    """Or a function's."""
    folder: Path
    """The config's folder."""
    interface: Interface
    packages: Mapping[str, Package] = field(default_factory=dict)
    """By name, the installed packages that it imports itself."""
    indirect_packages: Mapping[str, Package] = field(default_factory=dict)
    """Those that they import in turn."""
    sources: Mapping[str, Source] = field(default_factory=dict)
    """By name, the user's own modules that it needs. Empty for an installed class."""
    search_path: Sequence[str] = ()
    """Where the user's own modules were looked for."""
    place: str = ""
    """The folder of its file, as the config spells it. It is in the digest, since identical
    plug-ins in two folders may read different files beside them."""
    reads: Mapping[str, str] = field(default_factory=dict)
    """What it reads as it is imported, and what `depends` names. See `reads.py`."""
    environment: Mapping[str, str | None] = field(default_factory=dict)
    """The variables that `depends` names."""
    command: Sequence[str] = ()
    """A program and its arguments. It has no module, and nor have precomputed labels."""

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    @property
    def is_plugin(self) -> bool:
        return self.package not in TRUSTED

    @property
    def file(self) -> Path | None:
        """The user's own file that has the class."""
        return Path(source.path) if (source := self.sources.get(self.module)) else None

    @cached_property
    def digest(self) -> str:
        # A plug-in's own file name stays out, so that renaming it refits nothing.
        sources = {
            "" if name == self.module else name: source.content
            for name, source in self.sources.items()
        }
        tables = [sources, self.packages, self.indirect_packages, self.reads, self.environment]
        names = ["" if self.sources else self.module, self.class_name, self.place, *self.command]
        return sha256(repr([names, *(sorted(t.items()) for t in tables)]).encode()).hexdigest()

    @cached_property
    def process_key(self) -> str:
        """Code shares a worker process only if this is equal, so no plug-in can affect another."""
        if self.sources or self.command:
            return f"{self.folder} {self.module} {self.digest}"
        folder = self.folder if self.is_plugin else ""
        return f"{folder} {self.package} {sorted(self.environment.items())}"


def describe_error(error: BaseException, own_paths: Collection[str]) -> str:
    """The error in one line, with the last place in the user's own files that it came through."""
    frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename in own_paths]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:1000]}{place}"
