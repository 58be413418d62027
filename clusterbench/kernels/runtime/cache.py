"""The folders in which numba keeps the kernels' machine code between runs.

numba alone would serve a stale kernel after an edit to a helper in another file, and would let
unlike processors race for one file name. So each module has a folder, named by its source, by that
of all the kernels and by the machine. numba would also run a damaged file, so each file that it
writes gets a seal: an empty file named by its digest. One without is deleted before it is read.
"""

import sys
import tempfile
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from platformdirs import user_cache_path

_KERNELS = Path(__file__).parents[1]
_config: Any = numba.config
# Settled on import, because a worker later points numba's setting at a plug-in's own folder.
_ROOTS = [
    *([Path(_config.CACHE_DIR).absolute()] if _config.CACHE_DIR else []),
    _KERNELS / "__pycache__",
    user_cache_path("clusterbench"),
]
# About as many characters as numba adds to a folder's path. Windows allows only 260 in all.
_LONGEST_NAME = 130
_folders_in_use: list[Path] = []


@cache
def cache_folder(module: Path) -> Path | None:
    """The first usable home for a module's machine code, cleared of damaged files."""
    digest = sha256(module.read_bytes() + _kernels_digest() + _machine().encode()).hexdigest()
    for root in _ROOTS:
        folder = root / f"{module.stem}-{digest[:16]}"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.NamedTemporaryFile(dir=folder, prefix="x" * _LONGEST_NAME).close()
            _delete_unsealed(folder)
            _folders_in_use.append(folder)
            return folder
    return None


def seal_new_files() -> None:
    """Call this after compiling. What cannot be sealed is compiled again by the next process."""
    for folder in _folders_in_use:
        for file in _cached_files(folder):
            with suppress(OSError):
                _seal(file).touch()


def _delete_unsealed(folder: Path) -> None:
    for file in _cached_files(folder):
        with suppress(FileNotFoundError):  # Another process may be doing the same.
            if not _seal(file).exists():
                # A kernel's index and data files refer to each other, so they go together.
                kernel = file.name.partition("-")[0]
                for related in list(file.parent.glob(f"{kernel}-*.nb[ic]")):
                    related.unlink(missing_ok=True)


def _cached_files(folder: Path) -> list[Path]:
    return list(folder.glob("*/*.nb[ic]"))


def _seal(file: Path) -> Path:
    digest = sha256(file.name.encode() + file.read_bytes()).hexdigest()
    return file.with_name(f"{digest[:16]}.seal")


@cache
def _kernels_digest() -> bytes:
    return sha256(b"".join(file.read_bytes() for file in sorted(_KERNELS.rglob("*.py")))).digest()


def target_features() -> str:
    """The instruction sets that kernels are compiled for, such as "+avx2,-avx512f"."""
    if _config.CPU_FEATURES is not None:
        return _config.CPU_FEATURES
    with suppress(RuntimeError):  # LLVM cannot list them on every system.
        return binding.get_host_cpu_features().flatten()
    return ""


@cache
def _machine() -> str:
    """What machine code depends on besides its source: the processor and the compiler."""
    processor = binding.get_process_triple(), binding.get_host_cpu_name(), target_features()
    overrides = _config.CPU_NAME, bool(_config.ENABLE_AVX)
    return repr((processor, overrides, numba.__version__, sys.implementation.cache_tag))
