"""Finding out, in a plug-in's process, what it reads."""

import json
import os
import sys
from importlib.util import source_from_cache
from pathlib import Path
from time import time_ns

import clusterbench
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.for_children import sitecustomize
from clusterbench.experiment.code.for_children.sitecustomize import state_of
from clusterbench.experiment.code.packages import describe_package, installed_among
from clusterbench.experiment.code.reads import Reads, digest_of_file, extended

_NOT_INPUTS = (
    *("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/zoneinfo/"),
    f"{Path(clusterbench.__file__).parent}{os.sep}",
)
_NUMBA_CACHE = (".nbi", ".nbc")
_FILE_TIME_LAG = 20_000_000
"""The nanoseconds by which a file's time may trail the clock."""

Opened = tuple[str, bool]
"""A file's path, and whether it was named from the working folder."""


class Watcher:
    def __init__(self, scratch: Path) -> None:
        self._cwd, self._ignored = Path.cwd(), (*_NOT_INPUTS, str(scratch))
        self._recorded: dict[Opened, list[int] | None] = {}
        self._outputs: set[str] = set()
        self._modules = set(sys.modules)
        self._reads: Reads | None = None
        self._since = time_ns()
        log = scratch / "opened"
        log.touch()
        self._log = log.open(encoding="ascii")
        os.environ[sitecustomize.LOG_VARIABLE] = str(log)
        hook = str(Path(sitecustomize.__file__).parent)
        os.environ["PYTHONPATH"] = os.pathsep.join([hook, os.environ["PYTHONPATH"]])
        sitecustomize.log_opens(str(log))

    def reads(self, code: Code) -> Reads | None:
        new = self.new_files(code)
        if len(sys.modules) != len(self._modules):
            late = self.new_packages() - code.packages.keys() - code.indirect_packages.keys()
            new |= {f"package:{name}": describe_package(name).content for name in late}
        if new:
            self._reads = extended(self._reads.digest if self._reads else "", new)
            self._log.read()  # Taking the digests opened files too.
        return self._reads

    def new_packages(self) -> set[str]:
        before, self._modules = self._modules, set(sys.modules)
        return installed_among(self._modules - before)

    def new_files(self, code: Code) -> dict[str, str]:
        """The inputs opened since the last call, unless they are recorded as they are."""
        sources = {source.path for source in code.sources.values()}
        new: dict[str, str] = {}
        for (path, from_cwd), state in self._opened().items():
            if path in sources or path in self._outputs:
                continue
            if self._recorded.get((path, from_cwd), []) != state:
                digest = digest_of_file(Path(path)) if state_of(path) == state else "changed"
                self._recorded[path, from_cwd] = state
                new |= dict.fromkeys(self._names(Path(path), from_cwd, code.folder), digest)
        is_near = any(not name.startswith("file:") for name in new)
        return new | {"module:": code.module} if is_near else new

    def _opened(self) -> dict[Opened, list[int] | None]:
        """The state of each file when it was opened. Those that the plug-in makes are noted."""
        opened: dict[Opened, list[int] | None] = {}
        has_started_program = False
        for action, path, start, state in map(json.loads, self._log.readlines()):
            has_started_program |= action == "start"
            if path.startswith(self._ignored) or path.endswith(_NUMBA_CACHE) or state == []:
                continue
            file = (path, start == str(self._cwd))
            is_new = state and state[1] > self._since - _FILE_TIME_LAG
            if (
                action == "write"
                or (action == "update" and state_of(path) != state)
                or (state and state_of(path) is None)
                or (has_started_program and is_new and file not in self._recorded)
            ):
                self._outputs.add(path)
            elif Path(path).parent.name == "__pycache__" and path.endswith(".pyc"):
                source = source_from_cache(path)
                opened.setdefault((source, file[1]), state_of(source))
            else:
                opened.setdefault(file, state)
        self._since = time_ns()
        return opened

    def _names(self, path: Path, from_cwd: bool, folder: Path) -> list[str]:
        if from_cwd:
            return [f"cwd:{os.path.relpath(path, self._cwd)}"]
        if path.is_relative_to(folder):
            return [f"beside:{path.relative_to(folder)}"]
        # The plug-in may have reached it from the config's folder, so that path must hold too,
        # unless the file is hidden, as a library's cache or settings are.
        if path.anchor != folder.anchor or any(part.startswith(".") for part in path.parts):
            return [f"file:{path}"]
        return [f"file:{path}", f"beside:{os.path.relpath(path, folder)}"]
