"""Split-merge beside bkmeans and scikit-learn's best of ten starts.

A time is the sum over the seeds, so that no slow seed hides. A cost is the mean, in per cent above
the best known or, marked *, the best of this run. The search's constants were chosen on seeds
under 100, and on none of the generated sets.
"""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans

from benchmarks.data import SIPU, UCI, blobs, heavy_tailed, integers, real, uniform
from benchmarks.harness import race, show, verdict
from benchmarks.machine import installed
from clusterbench import SplitMergeKMeans
from clusterbench.algorithms.split_merge import EFFORTS

FIRST_SEED = 100
# The lowest costs that long searches have found on the raw features.
BEST_KNOWN = {
    "iris": 78.8514, "wine": 2370689.69, "seeds": 587.3186, "segment": 1.340412e7,
    "letter": 610788.4, "s1": 8.917616e12, "s2": 1.327911e13, "s3": 1.688957e13,
    "s4": 1.570314e13, "a1": 1.214626e10, "a2": 2.028674e10, "a3": 2.893742e10,
    "unbalance": 2.144921e11, "dim032": 232535.1, "birch1": 9.277286e13, "birch2": 4.567245e11,
}  # fmt: skip
# How many times faster than bkmeans "fast" is meant to be. "thorough" is judged in `lowest-cost`.
TARGETS = {"letter": 5, "a3": 10, "birch1": 20}


def split_merge():
    SplitMergeKMeans(3, effort="thorough").fit(uniform(300, 4))  # Compile before timing.
    for name, X, k in real(*UCI, *SIPU):
        _report(name, X, k, seeds=10)
    _report("20,000 × 1 uniform", uniform(20_000, 1), 40, seeds=2)
    _report("20,000 × 8 uniform", uniform(20_000, 8), 2, seeds=2)
    _report("2,000 × 512 uniform", uniform(2000, 512), 10, seeds=2)
    _report("50,000 × 3 heavy-tailed", heavy_tailed(50_000, 3), 20, seeds=2)
    _report("50,000 × 4 duplicates", integers(50_000, 4, 5), 25, seeds=2)
    _report("10,000 × 4 blobs", blobs(10_000, 4, 500, spread=0.4), 500, seeds=1)


def _report(title, X, k, seeds):
    models = {effort: partial(SplitMergeKMeans, effort=effort) for effort in EFFORTS}
    if installed("bkmeans"):
        from bkmeans import BKMeans

        models["bkmeans"] = BKMeans
    models["scikit-learn"] = partial(KMeans, n_init=10)
    contenders = {name: partial(_costs, model, X, k, seeds) for name, model in models.items()}
    timings = race(contenders, budget=0.3)
    best = BEST_KNOWN.get(title) or min(timing.answer.min() for timing in timings.values())
    for name, timing in timings.items():
        cells = [f"cost {timing.answer.mean() / best - 1:+.4%}{'*' * (title not in BEST_KNOWN)}"]
        for peer in [peer for peer in timings if name in EFFORTS and peer not in EFFORTS]:
            cells.append(f"{(ratio := timings[peer].seconds / timing.seconds):.1f}× {peer}")
            if (name, peer) == ("fast", "bkmeans") and (target := TARGETS.get(title)):
                cells[-1] += f" {verdict(ratio >= target, f'{target}×')}"
        show(f"{title}, k = {k}, {name}", timing, *cells)


def _costs(model, X, k, seeds):
    fits = (model(n_clusters=k, random_state=FIRST_SEED + seed).fit(X) for seed in range(seeds))
    return np.array([fit.inertia_ for fit in fits])
