"""The thread pool. Work is cut by the data's size alone, so no result depends on the threads."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import sklearn  # noqa: F401 (it loads the OpenMP library that holds the limit on threads)
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_OPENMP = ThreadpoolController().select(user_api="openmp")
_this_thread = threading.local()


def thread_count() -> int:
    """As many threads as scikit-learn would use here, within the CPUs that we may run on.

    So `OMP_NUM_THREADS` and `threadpoolctl.threadpool_limits` govern both alike.
    """
    if getattr(_this_thread, "in_pool", False):
        return 1
    return min([_core_count(), *(library.num_threads for library in _OPENMP.lib_controllers)])


@cache
def _core_count() -> int:
    return cpu_count(only_physical_cores=not os.environ.get("OMP_NUM_THREADS"))


def submit(function: Callable[..., T], *args: Any) -> Future[T]:
    return _pool(os.getpid()).submit(function, *args)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(
        os.cpu_count(),
        "clusterbench",
        initializer=setattr,
        initargs=(_this_thread, "in_pool", True),
    )


def map_ranges(task: Callable[[int, int], T], total: int, step: int) -> list[T]:
    """Call `task(start, stop)` on each run of `step` items out of `total`, across the threads.

    The caller works too, and never waits for a thread that has not begun. Ctrl-C is heard between
    tasks, so each should take well under a second.
    """
    if total <= step:
        return [task(0, total)]
    starts = range(0, total, step)
    waiting = iter(starts)
    results: dict[int, T] = {}

    def work() -> None:
        try:
            for start in waiting:
                results[start] = task(start, min(start + step, total))
        finally:
            list(waiting)  # After an error, leave the others nothing to take.

    helpers = [submit(work) for _ in range(min(thread_count(), len(starts)) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[start] for start in starts]
