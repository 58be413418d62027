"""Fitting in other processes, so that a crash or a hang costs one run and no more."""

import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from clusterbench.experiment.execution.process import Process, ProcessLostError
from clusterbench.experiment.fit import OK, Fit, Outcome
from clusterbench.messages import count

MAX_PROCESSES = 4
"""How many processes a worker keeps, since each holds its libraries and the data in memory."""
EXIT_SECONDS = 3
"""How long an idle plug-in may take to close its files and end its children."""


class Worker:
    """Runs one fit at a time, each in a process that serves only that fit's code."""

    def __init__(self, threads: int, concurrency: str) -> None:
        """`concurrency` goes with the times, as in "4 fits at a time". Empty: fits run alone."""
        self._threads, self._serial = threads, not concurrency
        self._timing = (
            f"{_processor()}, {count(threads, 'thread')}, {concurrency or 'one fit at a time'}"
        )
        self._processes: dict[str | None, Process] = {}
        """By `Code.process_key`, the last used last. Under None, one that has run nothing yet."""
        self._closed = False
        self._lock = Lock()

    def start_early(self) -> None:
        """Have the usual libraries imported while the caller is still planning."""
        self._processes[None] = Process(self._threads)
        self._processes[None].send("preload")

    def run(
        self, fits: Sequence[Fit], inputs: Mapping[str, Any], timeout: float | None
    ) -> list[Outcome]:
        """The fits have the same code and data."""
        outcomes: dict[str, Outcome] = {}
        code = inputs[fits[0].code]
        while rest := [fit for fit in fits if fit.key not in outcomes]:
            process = self._process_for(code.process_key)
            process.patience = 0
            needed = {fits[0].data, fits[0].code} - process.inputs
            process.inputs |= needed
            process.send("fit", rest, {one: inputs[one] for one in needed}, bool(timeout))
            unanswered = [fit.key for fit in rest]
            try:
                while unanswered:
                    answers = process.receive(timeout)
                    if [key for key, _ in answers] != unanswered[: len(answers)]:
                        raise ProcessLostError("the process that ran it answered for another fit")
                    del unanswered[: len(answers)]
                    outcomes |= {key: self._stamped(outcome) for key, outcome in answers}
                process.patience = EXIT_SECONDS * code.is_plugin
            except ProcessLostError as loss:
                current = process.current_fit()
                culprit = current if current in unanswered else unanswered[0]
                outcomes[culprit] = Outcome(loss.status, str(loss))
                process.close()
        return [outcomes[fit.key] for fit in fits]

    def close(self) -> None:
        """Safe while another thread is in `run`."""
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.close()

    def _process_for(self, key: str) -> Process:
        with self._lock:
            if self._closed:
                raise RuntimeError("the worker has been closed")
            process = self._processes.pop(key, None) or self._processes.pop(None, None)
            if process and not process.is_alive:
                process.close()
                process = None
            if len(self._processes) == MAX_PROCESSES:
                self._processes.pop(next(iter(self._processes))).close()
            self._processes[key] = process or Process(self._threads)
            return self._processes[key]

    def _stamped(self, outcome: Outcome) -> Outcome:
        if outcome.status != OK:
            return outcome
        return outcome._replace(timing=self._timing, serial=self._serial)


@cache
def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
