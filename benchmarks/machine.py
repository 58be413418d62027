"""The hardware, the peers that are installed, and the process's memory."""

import ctypes
import math
import os
import platform
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path

import pyarrow as pa
from llvmlite import binding

import clusterbench

LIBRARIES = ["numpy", "numba", "scipy", "scikit-learn", "pandas", "matplotlib"]
OPTIONAL_PEERS = [
    "faiss-cpu", "scikit-learn-intelex", "superkmeans", "bkmeans", "quitefastmst", "benchopt",
    "fastcluster",
]  # fmt: skip
IS_LINUX = sys.platform == "linux"


@cache
def installed(package: str) -> bool:
    return any(metadata.distributions(name=package))


def describe(threads: int) -> None:
    processor = _field("cpuinfo", "model name") if IS_LINUX else None
    features = binding.get_host_cpu_features()
    vectors = [name for name in ("avx512f", "avx2", "neon") if features.get(name)]
    hardware = [processor or platform.machine(), binding.get_host_cpu_name(), *vectors[:1]]
    print(f"{', '.join(hardware)}; {os.cpu_count()} cores, {threads} threads; {platform.system()}")
    versions = [f"{p} {metadata.version(p)}" for p in LIBRARIES + OPTIONAL_PEERS if installed(p)]
    print(f"clusterbench {clusterbench.__version__}, Python {platform.python_version()}")
    print(", ".join(versions))
    if missing := [peer for peer in OPTIONAL_PEERS if not installed(peer)]:
        print(f"Not installed, so skipped: {', '.join(missing)}")
    if not IS_LINUX:
        print("Memory is measured on Linux only")


def watch_memory() -> Callable[[], float]:
    """Returns a function that gives the megabytes by which resident memory has since peaked.

    tracemalloc would miss what Arrow and the compiled peers allocate.
    """
    if not IS_LINUX:
        return lambda: math.nan
    # Memory that the allocators have kept would be used again unseen.
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak.
    before = _peak_megabytes()
    return lambda: max(_peak_megabytes() - before, 0)


def _peak_megabytes() -> float:
    return int(_field("self/status", "VmHWM").removesuffix("kB")) * 1024 / 1e6


def _field(file: str, name: str) -> str:
    found = re.search(rf"^{name}\s*:\s*(.*)", Path("/proc", file).read_text(), re.MULTILINE)
    return found[1] if found else ""
