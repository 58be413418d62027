"""The program that a worker process runs: it takes requests and answers them."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import IO, Any

from clusterbench.errors import InputError
from clusterbench.experiment.code.snapshot import take_snapshot
from clusterbench.experiment.execution.fitting import Fitter
from clusterbench.experiment.execution.loader import Loader, end_if_forked
from clusterbench.experiment.execution.protocol import (
    BATCH_SECONDS,
    CURRENT_FIT,
    Batch,
    Call,
    Inspect,
    Preload,
    send,
)
from clusterbench.kernels.runtime.announce import announce_compiling


def serve(scratch: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The owner decides what Ctrl-C does.
    faulthandler.enable()
    requests, replies = _private_pipes()

    def reply(message: Any) -> None:
        send(replies, message)

    loader = Loader(scratch)
    fitter = Fitter(loader, scratch)
    inputs: dict[str, Any] = {}
    with (scratch / CURRENT_FIT).open("wb", buffering=0) as current, announce_compiling():
        while requests.peek(1):  # type: ignore[attr-defined]
            match request := pickle.load(requests):
                case Preload(modules):
                    gc.disable()  # Searching libraries for cycles only slows their import.
                    for module in modules:
                        import_module(module)
                    gc.enable()
                case Inspect():
                    reply(_inspect(request, scratch))
                case Call(function, code, arguments):
                    with end_if_forked():
                        answer = function(loader.load(code), *arguments)
                    reply((answer, loader.reads(code)))
                case Batch():
                    inputs |= request.new_inputs
                    fitter.set_clock = reply if request.has_timeout else lambda _: None
                    _answer(request, inputs, fitter, current, reply)
    gc.unfreeze()  # So that the files which a plug-in left open are written out.


def _private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the owner's two pipes from whatever an estimator reads or prints."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _inspect(request: Inspect, scratch: Path) -> Any:
    try:
        # The fits report the same warnings.
        with end_if_forked(), warnings.catch_warnings(record=True):
            return take_snapshot(*request, scratch)
    except InputError as error:
        return str(error)


def _answer(
    batch: Batch,
    inputs: dict[str, Any],
    fitter: Fitter,
    current: IO[bytes],
    reply: Callable[[Any], None],
) -> None:
    """Short fits are answered together, so that the owner sleeps while they are timed."""
    answers, last_reply = [], monotonic()
    for fit in batch.fits:
        current.seek(0)
        current.write(fit.key.ljust(100).encode())
        answers.append((fit.key, fitter.run(fit, inputs[fit.code], inputs[fit.data])))
        if fit is batch.fits[-1] or monotonic() - last_reply > 2 * BATCH_SECONDS:
            reply(answers)
            answers, last_reply = [], monotonic()


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
