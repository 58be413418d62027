"""A process that fits estimators, so that a crash or a hang costs one run and no more."""

import os
import platform
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

from clusterbench.experiment.execution.pipe import listen, send
from clusterbench.experiment.fit import OK, Fit, Outcome
from clusterbench.messages import count

_THREAD_SETTINGS = ["OMP", "OPENBLAS", "MKL", "NUMBA"]
# Idle threads that spin for long slow a baseline down a hundredfold if anything else wants a core.
_BRIEF_SPINNING = {"GOMP_SPINCOUNT": "3000", "OPENBLAS_THREAD_TIMEOUT": "16"}


class Worker:
    """Owns one process at a time, and starts another when that one is lost."""

    def __init__(self, threads: int, company: str = "") -> None:
        """`company` says what else runs on the machine; empty means that nothing does."""
        self._threads, self._serial = threads, not company
        self._timing = (
            f"{_processor()}, {count(threads, 'thread')}, {company or 'one fit at a time'}"
        )
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: SimpleQueue[Any] = SimpleQueue()
        self._sent: set[str] = set()
        self._closed = False
        self._lock = Lock()

    def start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise RuntimeError("the worker has been closed")
            if self._process is None:
                settings = {f"{name}_NUM_THREADS": str(self._threads) for name in _THREAD_SETTINGS}
                settings["PYTHONPATH"] = os.pathsep.join(sys.path)
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "clusterbench.experiment.execution.serve"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env={**_BRIEF_SPINNING, **os.environ, **settings},
                    start_new_session=True,
                )
                assert self._process.stdout
                replies = self._replies = SimpleQueue()
                self._sent = set()
                self._reaper = Thread(target=_reap, args=(self._process,), daemon=True)
                self._reaper.start()
                listen(self._process.stdout, replies, at_end=lambda: replies.put(None))
            return self._process

    def run(
        self, fits: Sequence[Fit], inputs: Mapping[str, Any], timeout: float | None
    ) -> list[Outcome]:
        """A batch is answered whole, so that its owner sleeps while the fits are timed.

        To tell which fit hangs or crashes takes an answer to each: so a batch is run that way if
        there is a timeout, or once it has lost its process.
        """
        if timeout is None and len(fits) > 1:
            self._request(fits, inputs, timed=False, together=True)
            if (replies := self._replies.get()) is not None:
                return [self._stamped(reply) for reply in replies]
            self._kill()
        outcomes: list[Outcome] = []
        while len(outcomes) < len(fits):
            rest = fits[len(outcomes) :]
            process = self._request(rest, inputs, timed=bool(timeout), together=False)
            for _ in rest:
                outcomes.append(self._next_outcome(process, timeout))
                if self._process is None:
                    break
        return outcomes

    def close(self) -> None:
        """End the process. Safe while another thread is in `run`."""
        self._closed = True
        self._kill()

    def _request(
        self, fits: Sequence[Fit], inputs: Mapping[str, Any], timed: bool, together: bool
    ) -> subprocess.Popen[bytes]:
        process = self.start()
        assert process.stdin
        needed = {digest for fit in fits for digest in (fit.data, fit.code)} - self._sent
        self._sent |= needed
        # If the process is gone, the replies say so.
        with suppress(OSError):
            send(process.stdin, ({one: inputs[one] for one in needed}, fits, timed, together))
        return process

    def _next_outcome(self, process: subprocess.Popen[bytes], timeout: float | None) -> Outcome:
        reply = False
        try:
            # Before the outcome come booleans that start and stop the clock.
            while isinstance(reply, bool):
                reply = self._replies.get(timeout=timeout if reply else None)
        except Empty:
            self._kill()
            return Outcome("timeout", f"stopped after the timeout of {timeout:g} s")
        if reply is None:
            cause = _cause_of_end(process.wait())
            self._kill()
            return Outcome("crash", f"the process that ran it {cause}")
        return self._stamped(reply)

    def _stamped(self, outcome: Outcome) -> Outcome:
        if outcome.status != OK:
            return outcome
        return outcome._replace(timing=self._timing, serial=self._serial)

    def _kill(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process and process.stdin:
            process.kill()
            self._reaper.join()
            with suppress(OSError):
                process.stdin.close()


def _reap(process: subprocess.Popen[bytes]) -> None:
    """When a worker ends, end the processes that it started: they would hold its pipe open."""
    process.wait()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)


def _cause_of_end(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    hint = ", as happens when memory runs out" if -status == signal.SIGKILL else ""
    return f"died of signal {-status} ({signal.strsignal(-status)}){hint}"


@cache
def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
