"""The program that a worker process runs: it takes requests and answers them."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from clusterbench.errors import InputError
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.snapshot import take_snapshot
from clusterbench.experiment.execution.estimator import checked_score, seed_globals
from clusterbench.experiment.execution.fitting import Fitter
from clusterbench.experiment.execution.loader import Loader, end_if_forked
from clusterbench.experiment.execution.process import BATCH_SECONDS, CURRENT_FIT, write_message
from clusterbench.experiment.fit import Fit
from clusterbench.kernels.runtime.announce import announce_compiling


class Server:
    """Each method is a request that `Process.send` can make."""

    def __init__(self, scratch: Path, reply: Callable[[Any], None]) -> None:
        self._scratch, self._reply = scratch, reply
        self._loader = Loader(scratch)
        self._fitter = Fitter(self._loader, scratch)
        self._inputs: dict[str, Any] = {}

    def preload(self) -> None:
        gc.disable()  # Searching libraries for cycles only slows their import.
        import_module("sklearn.base")
        gc.enable()

    def inspect(self, where: str, class_name: str, folder: Path) -> None:
        """Replies with a plug-in's `Code`, or else the error."""
        try:
            # The fits report the same warnings.
            with end_if_forked(), warnings.catch_warnings(record=True):
                code = take_snapshot(where, class_name, folder, self._scratch)
            self._reply(code)
        except InputError as error:
            self._reply(error)

    def score(self, code: Code, first: np.ndarray, labels: np.ndarray) -> None:
        """Replies with a metric's value or the text of its failure, and with what it has read."""
        try:
            metric = self._loader.load(code)
            self._reply(True)  # Importing does not count against the timeout.
            seed_globals(0)
            with end_if_forked():
                answer = checked_score(metric(first.copy(), labels))
        except BaseException as error:
            answer = self._loader.describe(error)
        self._reply((answer, self._loader.reads(code)))

    def fit(self, fits: Sequence[Fit], new_inputs: Mapping[str, Any], has_timeout: bool) -> None:
        """Replies with lists of keys and outcomes.

        Short fits are answered together, so that the owner sleeps while they are timed.
        """
        self._inputs |= new_inputs
        self._fitter.set_clock = self._reply if has_timeout else lambda _: None
        answers, last_reply = [], monotonic()
        with (self._scratch / CURRENT_FIT).open("wb", buffering=0) as current:
            for fit in fits:
                current.seek(0)
                current.write(fit.key.ljust(100).encode())
                outcome = self._fitter.run(fit, self._inputs[fit.code], self._inputs[fit.data])
                answers.append((fit.key, outcome))
                if fit is fits[-1] or monotonic() - last_reply > 2 * BATCH_SECONDS:
                    self._reply(answers)
                    answers, last_reply = [], monotonic()


def serve(scratch: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The owner decides what Ctrl-C does.
    faulthandler.enable()
    # Keep the owner's two pipes from whatever an estimator reads or prints.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    server = Server(scratch, lambda message: write_message(replies, message))
    with announce_compiling():
        while requests.peek(1):
            method, arguments = pickle.load(requests)
            getattr(server, method)(*arguments)
    gc.unfreeze()  # So that the files which a plug-in left open are written out.


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
