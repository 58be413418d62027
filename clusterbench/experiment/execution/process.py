"""One worker process, as its owner sees it."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from math import inf
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import mkdtemp
from threading import Thread
from time import monotonic
from typing import IO, Any

WAKE_SECONDS = 0.25
"""No wait is longer, because on Windows Ctrl-C cannot interrupt one."""
BATCH_SECONDS = 0.2
"""Long enough to hide the cost of a hand-over, short enough that little is lost to a kill."""
CURRENT_FIT = "current-fit"
"""The file in which a worker keeps the key of the fit under way, for its owner to find after a
crash. A message would wake the owner, and disturb the times."""

_THREAD_SETTINGS = [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")]
# Idle threads that spin for long slow a baseline down a hundredfold if anything else wants a core.
_BRIEF_SPINNING = {"GOMP_SPINCOUNT": "3000", "OPENBLAS_THREAD_TIMEOUT": "16"}


class ProcessLostError(Exception):
    def __init__(self, message: str, status: str = "crash") -> None:
        super().__init__(message)
        self.status = status


class Process:
    def __init__(self, threads: int) -> None:
        self.inputs: set[str] = set()
        """The digests of the data and the code that it has been sent."""
        self.patience = 0.0
        """How long `close` lets it end by itself."""
        self._scratch = mkdtemp(prefix="clusterbench-")
        settings = dict.fromkeys(_THREAD_SETTINGS, str(threads))
        settings["PYTHONPATH"] = os.pathsep.join(str(Path(path).absolute()) for path in sys.path)
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.serve", self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_BRIEF_SPINNING, **os.environ, **settings},
            start_new_session=True,
        )
        guard = Path(__file__).with_name("guard.py")
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", guard, str(self._child.pid), self._scratch],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        self._replies: SimpleQueue[Any] = SimpleQueue()
        Thread(target=self._listen, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def send(self, method: str, *arguments: Any) -> None:
        """Have the process call a method of its `Server`."""
        assert self._child.stdin
        with suppress(OSError, ValueError):  # If the process is gone, `receive` says so.
            write_message(self._child.stdin, (method, arguments))

    def receive(self, timeout: float | None = None) -> Any:
        """The next reply. Before it, the process starts and stops the clock with True and False."""
        deadline = inf
        while (left := deadline - monotonic()) > 0:
            was_alive = self.is_alive
            try:
                reply = self._replies.get(timeout=min(left, WAKE_SECONDS))
            except Empty:
                # A child of the process may be holding the pipe open.
                if was_alive:
                    continue
                reply = None
            if reply is None:
                raise ProcessLostError(f"the process that ran it {self._cause_of_end()}")
            if not isinstance(reply, bool):
                return reply
            deadline = monotonic() + timeout if reply and timeout else inf
        raise ProcessLostError(f"stopped after the timeout of {timeout:g} s", "timeout")

    def current_fit(self) -> str:
        """The key of the last fit that it began."""
        with suppress(OSError):
            return Path(self._scratch, CURRENT_FIT).read_text(errors="replace").strip()
        return ""

    def close(self) -> None:
        """Safe while another thread waits in `receive`."""
        if self.patience:
            with suppress(subprocess.TimeoutExpired):
                _hang_up(self._child, self.patience)
        _hang_up(self._guard)
        self._child.kill()
        _hang_up(self._child)

    def _listen(self) -> None:
        assert self._child.stdout
        with self._child.stdout as pipe, suppress(Exception):
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(None)

    def _cause_of_end(self) -> str:
        try:
            status = self._child.wait(timeout=5)
        except subprocess.TimeoutExpired:
            return "stopped answering"
        if status >= 0:
            return f"ended with status {status}"
        hint = ", as happens when memory runs out" if -status == signal.SIGKILL else ""
        return f"died of signal {-status} ({signal.strsignal(-status)}){hint}"


def write_message(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _hang_up(process: subprocess.Popen[bytes], timeout: float | None = None) -> None:
    """Close its standard input, and wait for it to end."""
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()
    process.wait(timeout)
