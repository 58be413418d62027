"""Running fits on this machine."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue
from typing import Any

from joblib import cpu_count

from clusterbench.experiment.execution.worker import Worker
from clusterbench.experiment.fit import Fit, Outcome


class LocalExecutor:
    """`jobs` workers, which share the cores evenly. On Dask, each has one thread."""

    def __init__(self, jobs: int, on_dask: bool = False) -> None:
        threads, concurrency = cpu_count() // jobs, f"{jobs} fits at a time" if jobs > 1 else ""
        if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
            threads = min(threads, int(limit))
        if on_dask:
            threads, concurrency = 1, "on a Dask worker"
        self._workers = [Worker(max(threads, 1), concurrency) for _ in range(jobs)]
        # Last in, first out: a warm process is used before another is started.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._workers[-1].start_early()
        self._callers = ThreadPoolExecutor(jobs)

    def prepare(self, inputs: Mapping[str, Any], timeout: float | None) -> None:
        self._inputs, self._timeout = inputs, timeout

    def slots(self) -> int:
        return len(self._workers)

    def submit(self, fits: Sequence[Fit]) -> Future[list[Outcome]]:
        return self._callers.submit(self.run, fits)

    def run(self, fits: Sequence[Fit]) -> list[Outcome]:
        worker = self._idle.get()
        try:
            return worker.run(fits, self._inputs, self._timeout)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._callers.shutdown(cancel_futures=True)
