"""The most memory that a piece of work takes, beyond what the process held before."""

import ctypes
import gc
import re
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def peak_memory(work: Callable[[], object]) -> int:
    """In bytes: the larger of two measures, since each misses something.

    Python's tracing counts arrays to the byte, but not what compiled code allocates for itself.
    Linux's peak of resident memory counts that too, but only in steps of some hundred kB.
    """
    gc.collect()
    resident = _reset_resident_peak()
    tracemalloc.start()
    try:
        work()
        _, traced = tracemalloc.get_traced_memory()
        bookkeeping = tracemalloc.get_tracemalloc_memory()
    finally:
        tracemalloc.stop()
    return max(traced, _resident_peak() - resident - bookkeeping) if resident else traced


def _reset_resident_peak() -> int | None:
    with suppress(OSError, AttributeError, TypeError):
        # What earlier fits freed would be used again unseen, unless it goes back to the system.
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        return _resident_peak()
    return None


def _resident_peak() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
