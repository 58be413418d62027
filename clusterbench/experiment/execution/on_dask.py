"""Running fits on a Dask cluster.

Each Dask thread drives worker processes like the local ones, so crashes and timeouts are handled
alike, and never take a Dask worker down.
"""

import logging
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from time import monotonic
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from clusterbench.errors import InputError, UnavailableError
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.packages import OURS, describe_package, differences_from
from clusterbench.experiment.execution.local import LocalExecutor
from clusterbench.experiment.fit import Fit, Outcome
from clusterbench.messages import say

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60
"""How long to wait for a usable worker, if all that have ever joined were left out."""


class _Inputs(WorkerPlugin):
    """The data and code of a plan. The scheduler hands it once to each worker, late ones too."""

    def __init__(self, inputs: Mapping[str, Any], timeout: float | None) -> None:
        self.inputs, self.timeout = inputs, timeout
        self.packages = {OURS: describe_package(OURS)}
        for code in inputs.values():
            self.packages |= code.packages if isinstance(code, Code) else {}

    def setup(self, worker: Any) -> None:
        self.local = LocalExecutor(worker.state.nthreads, on_dask=True)
        self.local.prepare(self.inputs, self.timeout)
        differences = differences_from(self.packages)
        self.complaint = f"it has {'; '.join(differences)}" if differences else ""

    def teardown(self, worker: Any) -> None:
        self.local.close()


def _complaint(plugin_name: str, dask_worker: Any) -> str | None:
    """Why this worker is unsuitable; empty if it is not, and None if it does not know yet."""
    return getattr(dask_worker.plugins.get(plugin_name), "complaint", None)


def _run_batch(plugin_name: str, fits: Sequence[Fit]) -> list[Outcome] | None:
    """An unsuitable worker declines."""
    plugin: Any = get_worker().plugins[plugin_name]
    return None if plugin.complaint else plugin.local.run(fits)


class DaskExecutor:
    def __init__(self, address: str, owner: str) -> None:
        """`owner` names this run on the cluster: it replaces what a killed namesake left there."""
        # What goes wrong is reported in our own words.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except ValueError as error:
            raise InputError(f"--scheduler {address}: {error}") from None
        except OSError as error:
            raise UnavailableError(f"no Dask scheduler answers at {address}: {error}") from None
        self._address, self._plugin_name = address, f"clusterbench-{owner}"
        self._inputs: Mapping[str, Any] | None = None

    def prepare(self, inputs: Mapping[str, Any], timeout: float | None) -> None:
        if inputs is self._inputs:  # As when the same fits have their memory measured.
            return
        self._inputs = inputs
        self._complaints: dict[str, str] = {}
        """By the address of each worker so far."""
        self._usable: list[str] = []
        self._declined: deque[tuple[Sequence[Fit], Future[list[Outcome]]]] = deque()
        self._waiting_since: float | None = None
        # The other workers have it all the same, and `slots` names the one that could not load it.
        with suppress(ImportError, AttributeError):
            self._client.register_plugin(_Inputs(inputs, timeout), name=self._plugin_name)

    def slots(self) -> int:
        try:
            threads = self._client.nthreads()
            self._question(threads.keys() - self._complaints.keys())
        except Exception as error:
            raise self._failure(error) from None
        self._usable = [worker for worker in threads if not self._complaints.get(worker)]
        if self._usable:
            self._waiting_since = None
            for _ in range(len(self._declined)):
                self._send(*self._declined.popleft())
        else:
            self._wait_for_workers()
        # Twice the threads, so that none idles while a result travels.
        return 2 * max(sum(threads[worker] for worker in self._usable), 1)

    def _question(self, workers: set[str]) -> None:
        if not workers:
            return
        answers = self._client.run(
            _complaint, self._plugin_name, workers=list(workers), on_error="return"
        )
        for worker, answer in answers.items():
            if isinstance(answer, ImportError | AttributeError):
                answer = f"it lacks this version of clusterbench ({answer})"
            if isinstance(answer, str):
                self._complaints[worker] = answer
                if answer:
                    say(f"Leaving out the Dask worker {worker}: {answer}.")

    def _wait_for_workers(self) -> None:
        had_usable = not all(self._complaints.values())
        if self._waiting_since is None:
            gone = "Every usable Dask worker is gone; finished fits are kept. " * had_usable
            say(f"{gone}Waiting for a worker to join {self._address}.")
        if self._waiting_since is None or had_usable or not self._complaints:
            self._waiting_since = monotonic()
        elif monotonic() - self._waiting_since > PATIENCE_SECONDS:
            raise UnavailableError(f"no worker at {self._address} has this machine's packages")

    def submit(self, fits: Sequence[Fit]) -> Future[list[Outcome]]:
        result: Future[list[Outcome]] = Future()
        self._send(fits, result)
        return result

    def _send(self, fits: Sequence[Fit], result: Future[list[Outcome]]) -> None:
        def finish(remote: Any) -> None:
            try:
                if isinstance(remote.exception(), ImportError) or remote.result() is None:
                    self._declined.append((fits, result))
                else:
                    result.set_result(remote.result())
            except KilledWorker:
                lost = Outcome("crash", "every Dask worker that was given it died")
                result.set_result([lost] * len(fits))
            except BaseException as error:
                result.set_exception(self._failure(error))

        options: dict[str, Any] = {"pure": False, "retries": 2}
        if self._usable and any(self._complaints.values()):
            options |= {"workers": self._usable, "allow_other_workers": True}
        remote = self._client.submit(_run_batch, self._plugin_name, fits, **options)
        remote.add_done_callback(finish)

    def _failure(self, error: BaseException) -> UnavailableError:
        lost = isinstance(error, CancelledError | OSError) or self._client.status != "running"
        cause = "the connection was lost" if lost else repr(error)
        return UnavailableError(f"Dask at {self._address}: {cause}. Finished fits are kept.")

    def close(self) -> None:
        # Nothing was registered if all was cached, and the scheduler may be gone.
        with suppress(Exception):
            self._client.unregister_worker_plugin(self._plugin_name)
        self._client.close()
