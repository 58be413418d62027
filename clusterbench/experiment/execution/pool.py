"""Several worker processes, for callers on several threads."""

from collections.abc import Mapping, Sequence
from queue import LifoQueue
from typing import Any

from clusterbench.experiment.execution.worker import Worker
from clusterbench.experiment.fit import Fit, Outcome


class WorkerPool:
    def __init__(self, size: int, threads: int, concurrency: str) -> None:
        self._workers = [Worker(threads, concurrency) for _ in range(size)]
        # Last in, first out: a warm process is used before another is started.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def start_early(self) -> None:
        self._workers[-1].start_early()

    def run(
        self, fits: Sequence[Fit], inputs: Mapping[str, Any], timeout: float | None
    ) -> list[Outcome]:
        worker = self._idle.get()
        try:
            return worker.run(fits, inputs, timeout)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
