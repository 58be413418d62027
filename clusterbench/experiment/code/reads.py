"""What a plug-in reads besides its code, so that a stored fit can be checked against it.

Reads are a mapping from a name to a digest. A name is one of these:

    beside:PATH   a file, by its path from the config's folder
    cwd:PATH      a file, by its path from the working folder
    file:PATH     a file elsewhere, by its whole path
    package:NAME  an installed package that was first imported during a fit
    module:       the plug-in's own name, from which it may derive a file's
"""

import os
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from hashlib import file_digest, sha256
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, NamedTuple

import clusterbench
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.packages import describe_package, installed_among, is_installed

_NOT_INPUTS = (
    *("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/zoneinfo/"),
    f"{Path(clusterbench.__file__).parent}{os.sep}",
)
_NUMBA_CACHE = (".nbi", ".nbc")


class Reads(NamedTuple):
    """All that a process has read so far: it may have kept what it read for an earlier fit.

    Each record holds only what is new, so that a file a fit takes no more room than the fits.
    """

    earlier: str
    """The digest of the record before it, or empty."""
    new: Mapping[str, str]
    digest: str


def current_digest(name: str, code: Code) -> str:
    kind, _, rest = name.partition(":")
    if kind == "package":
        return describe_package(rest).content
    if path := path_of(name, code):
        return digest_of_file(path)
    return code.module


def path_of(name: str, code: Code) -> Path | None:
    kind, _, rest = name.partition(":")
    return {"beside": code.folder / rest, "cwd": Path(rest), "file": Path(rest)}.get(kind)


def digest_of_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return "unreadable"


class Watcher:
    """Sees the files that this process opens, through Python's audit events."""

    def __init__(self, scratch: Path) -> None:
        self._cwd, self._ignored = Path.cwd(), (*_NOT_INPUTS, str(scratch))
        self._opened: dict[tuple[str, bool], tuple[int, ...] | None] = {}
        """By path and whether it was named from the working folder, its state when opened."""
        self._recorded: dict[tuple[str, bool], tuple[int, ...] | None] = {}
        self._written: set[str] = set()
        self._modules = set(sys.modules)
        self._reads: Reads | None = None
        sys.addaudithook(self._hear)

    def reads(self, code: Code) -> Reads | None:
        new = self.new_files(code)
        if len(sys.modules) != len(self._modules):
            late = self.new_packages() - code.packages.keys() - code.indirect_packages.keys()
            new |= {f"package:{name}": describe_package(name).content for name in late}
        self._opened.clear()  # Taking the digests opened files too.
        if new:
            earlier = self._reads.digest if self._reads else ""
            digest = sha256(repr([earlier, sorted(new.items())]).encode()).hexdigest()[:32]
            self._reads = Reads(earlier, new, digest)
        return self._reads

    def new_packages(self) -> set[str]:
        before, self._modules = self._modules, set(sys.modules)
        return installed_among(self._modules - before)

    def new_files(self, code: Code) -> dict[str, str]:
        """Those opened for reading only since the last call, unless recorded as they are."""
        new: dict[str, str] = {}
        for (path, from_cwd), state in list(self._opened.items()):
            is_code = any(path == source.path for source in code.sources.values())
            is_known = self._recorded.get((path, from_cwd), ()) == state
            was_temporary = state is not None and _state(path) is None
            if is_code or is_known or was_temporary or state == () or path in self._written:
                continue
            digest = digest_of_file(Path(path))
            if _state(path) != state:
                digest = "changed during the fit"
            self._recorded[path, from_cwd] = state
            new |= dict.fromkeys(self._names(Path(path), from_cwd, code.folder), digest)
        return new | {"module:": code.module} if new else {}

    def _names(self, path: Path, from_cwd: bool, folder: Path) -> list[str]:
        if from_cwd:
            return [f"cwd:{os.path.relpath(path, self._cwd)}"]
        # A file outside the folder may have been found from it, so both of its names must hold.
        names = [] if path.is_relative_to(folder) else [f"file:{path}"]
        if path.anchor == folder.anchor:
            names.append(f"beside:{os.path.relpath(path, folder)}")
        return names

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], is_write=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "os.rename":
            self._note(arguments[1], is_write=True)
        elif event == "ctypes.dlopen" and os.sep in str(arguments[0]):
            self._note(arguments[0], is_write=False)
        elif event == "import" and arguments[1]:  # A compiled extension.
            self._note(arguments[1], is_write=False)

    def _note(self, given: Any, is_write: bool) -> None:
        # An error here would be the plug-in's. `given` may also be a file descriptor.
        with suppress(OSError, TypeError, ValueError):
            name = os.fsdecode(given)
            path = os.path.normpath(Path(name).absolute())
            if is_installed(path) or path.startswith(self._ignored) or path.endswith(_NUMBA_CACHE):
                return
            if is_write:
                self._written.add(path)
                return
            if path.endswith(".pyc"):
                path = source_from_cache(path)
            from_cwd = not Path(name).is_absolute() and Path.cwd() == self._cwd
            self._opened.setdefault((path, from_cwd), _state(path))


def _state(path: str) -> tuple[int, ...] | None:
    """None if there is no such file, and empty for a folder or a pipe."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else ()
