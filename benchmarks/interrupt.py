"""How soon Ctrl-C stops a long fit of each algorithm."""

import signal
import threading
import time

from benchmarks.data import estimator, uniform
from benchmarks.harness import show, verdict
from clusterbench.algorithms.agglomerative import MAX_ROWS as LINKAGES
from clusterbench.algorithms.builtin import BUILTINS

ROWS, FEATURES, K = 200_000, 64, 200
MOMENTS = (0.3, 1.2)
"""The seconds into a fit at which the signal comes."""


def interrupt():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    X = uniform(ROWS, FEATURES)
    for name in BUILTINS:
        estimator(name, 5).fit(X[:500])
        rows = X[: LINKAGES.get(name)]
        delays = [_delay(estimator(name, K), rows, moment) for moment in MOMENTS]
        title = f"{name}, {len(rows):,} × {FEATURES}, k = {K}"
        if None in delays:
            show(title, "ended before the signal")
        else:
            show(title, f"{max(delays):.2f} s {verdict(max(delays) <= 2, '2 s')}")


def _delay(model, X, moment):
    timer = threading.Timer(moment, signal.raise_signal, [signal.SIGINT])
    start = time.perf_counter()
    timer.start()
    try:
        model.fit(X)
    except KeyboardInterrupt:
        return time.perf_counter() - start - moment
    timer.cancel()
    return None
