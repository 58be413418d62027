"""Importing a plug-in in a worker, from the snapshot of its code.

So what runs is what the fit's key describes, even if the file is edited meanwhile, and a remote
worker needs no shared folder.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from tempfile import TemporaryFile
from types import CodeType, ModuleType

import numba
from platformdirs import user_cache_path

from clusterbench.experiment.code.code import Code, Source


class SnapshotImporter:
    def __init__(self, code: Code, scratch: Path) -> None:
        self._sources, self._scratch = code.sources, scratch
        self.paths = {source.path for source in code.sources.values()}
        """The file names that tracebacks give for the plug-in's code."""
        sys.meta_path.insert(0, self)
        # For modules that it finds as it runs, and for processes that it starts.
        sys.path[:0] = code.search_path
        sys.dont_write_bytecode = True
        # numba's own cache misses an edit to a helper in another file. The digest does not.
        cache = user_cache_path("clusterbench") / "plug-ins" / code.digest[:16]
        self._unsafe_mark = cache.with_suffix(".reads-files")
        self._is_marked = False
        is_usable = _is_writable(cache.parent) and not self._unsafe_mark.exists()
        keep_compiled_code_in(cache if is_usable else scratch)

    def distrust_compiled_code(self) -> None:
        """What a fit reads is not in the digest, and numba may compile it in as a constant."""
        if not self._is_marked:
            self._is_marked = True
            with suppress(OSError):
                self._unsafe_mark.touch()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        source = self._sources.get(name)
        if source is None:
            return None
        if not source.path:
            return ModuleSpec(name, None, is_package=True)
        # A compiled extension cannot be run from memory; it gets Python's own loader.
        is_python = source.path.endswith(".py")
        return spec_from_file_location(
            name,
            source.path,
            loader=_Loader(name, source, self._file_of(name, source)) if is_python else None,
            submodule_search_locations=[str(Path(source.path).parent)]
            if source.is_package
            else None,
        )

    def _file_of(self, name: str, source: Source) -> str:
        """numba's `cache=True` needs the source on disk, where a remote worker does not have it."""
        if Path(source.path).exists():
            return source.path
        copy = self._scratch / name / Path(source.path).name
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(source.content)
        self.paths.add(str(copy))
        return str(copy)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, source: Source, file: str) -> None:
        super().__init__(name, source.path)
        self._content, self._file = source.content, file

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._content, self._file, "exec", dont_inherit=True)


def keep_compiled_code_in(folder: Path) -> None:
    """For what is imported from now on, apart from our own kernels."""
    import clusterbench.kernels.runtime.jit  # noqa: F401

    os.environ["NUMBA_CACHE_DIR"] = str(folder)
    numba.config.reload_config()


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
