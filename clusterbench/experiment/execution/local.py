"""Running fits on this machine."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from joblib import cpu_count

from clusterbench.experiment.execution.pool import WorkerPool
from clusterbench.experiment.fit import Fit, Outcome


class LocalExecutor:
    """`jobs` workers, which share the cores evenly."""

    def __init__(self, jobs: int) -> None:
        threads = cpu_count() // jobs
        if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
            threads = min(threads, int(limit))
        self._jobs = jobs
        self._pool = WorkerPool(jobs, max(threads, 1), f"{jobs} fits at a time" if jobs > 1 else "")
        self._pool.start_early()
        self._callers = ThreadPoolExecutor(jobs)

    def prepare(self, inputs: Mapping[str, Any], timeout: float | None) -> None:
        self._inputs, self._timeout = inputs, timeout

    def slots(self) -> int:
        return self._jobs

    def submit(self, fits: Sequence[Fit]) -> Future[list[Outcome]]:
        return self._callers.submit(self._pool.run, fits, self._inputs, self._timeout)

    def close(self) -> None:
        self._pool.close()
        self._callers.shutdown(cancel_futures=True)
