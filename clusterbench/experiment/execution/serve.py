"""The program that a worker process runs: it takes batches of fits and answers them."""

import faulthandler
import gc
import os
import signal
import sys
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from clusterbench.experiment.execution.pipe import listen, send
from clusterbench.experiment.startup import load_postponed, load_sklearn

_BASELINES_NEED = ("scipy.optimize", "scipy.stats", "sklearn.metrics", "sklearn.cluster")


def serve() -> None:
    # The owner decides what Ctrl-C does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable()
    # Keep the two pipes from whatever an estimator reads or prints.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    # Searching the libraries for cycles would slow their imports, and disturb the times.
    gc.disable()
    # Imported now, while the owner is still reading its config and its data.
    load_sklearn()
    from numba.core.registry import cpu_target

    from clusterbench.experiment.execution.fitting import Fitter
    from clusterbench.kernels.announce import announce_compiling

    # Not before the imports: unpickling a request would import NumPy on a second thread.
    inbox: SimpleQueue[Any] = SimpleQueue()
    listen(requests, inbox, at_end=_follow_owner)
    # Until the first request, load what numba's first call and the usual baselines would.
    cpu_target.target_context.refresh()
    for module in _BASELINES_NEED:
        if inbox.empty():
            import_module(module)
    gc.freeze()
    gc.enable()
    timed = False
    fitter = Fitter(set_clock=lambda running: send(replies, running) if timed else None)
    inputs: dict[str, Any] = {}
    with announce_compiling():
        while True:
            new_inputs, fits, timed, together = inbox.get()
            inputs |= new_inputs
            if timed:  # A fit that is the first to use them would pay for them out of its timeout.
                load_postponed()
            outcomes = (fitter.run(fit, inputs[fit.code], inputs[fit.data]) for fit in fits)
            for reply in [list(outcomes)] if together else outcomes:
                send(replies, reply)


def _follow_owner() -> None:
    """The owner is gone: end at once, with any processes that an estimator started."""
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    serve()
