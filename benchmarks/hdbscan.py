"""HDBSCAN beside fast_hdbscan, the hdbscan package and scikit-learn."""

from functools import partial

import numpy as np
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

from benchmarks.data import blobs, integers, real, uniform
from benchmarks.harness import compare, measure, show
from benchmarks.machine import installed
from clusterbench import HDBSCAN

# Past this, scikit-learn's Prim's algorithm takes minutes.
MOST_ROWS_FOR_SCIKIT_LEARN = 20_000
# With more, fast_hdbscan turns to approximate neighbours from another package.
MOST_FEATURES_FOR_FAST_HDBSCAN = 30


def hdbscan():
    for name, X, _ in real("letter", "birch1"):
        against_peers(name, X, target=5)
    against_peers("100,000 × 8 blobs", blobs(100_000, 8, 20), target=5)
    against_peers("300 × 4 blobs", blobs(300, 4, 3))
    against_peers("10,000 × 64 blobs", blobs(10_000, 64, 10))
    against_peers("3,000 × 384 blobs", blobs(3000, 384, 10))
    against_peers("50,000 × 3 duplicates", integers(50_000, 3, 10))
    against_peers("50,000 × 4 blobs, min_cluster_size 100", blobs(50_000, 4, 20), size=100)
    show("1,000,000 × 2 uniform", measure(partial(HDBSCAN().fit, uniform(1_000_000, 2))))


def against_peers(title, X, size=5, target=None):
    """Only scikit-learn counts a row among its own `min_samples`, as we do."""
    models = {"ours": HDBSCAN(size)}
    if X.shape[1] <= MOST_FEATURES_FOR_FAST_HDBSCAN and installed("fast_hdbscan"):
        import fast_hdbscan

        models["fast_hdbscan"] = fast_hdbscan.HDBSCAN(min_cluster_size=size, min_samples=size - 1)
        models["fast_hdbscan"].fit(X[:1000])  # It compiles for longer than a race lasts.
    if installed("hdbscan"):
        import hdbscan

        models["hdbscan"] = hdbscan.HDBSCAN(size, size - 1, core_dist_n_jobs=2)
    if len(X) <= MOST_ROWS_FOR_SCIKIT_LEARN:
        models["scikit-learn"] = cluster.HDBSCAN(size, n_jobs=2, copy=False)
    contenders = {name: partial(model.fit_predict, X) for name, model in models.items()}
    compare(title, contenders, _same_but_for_ties, at_least=target)


def _same_but_for_ties(ours, theirs):
    """Ties move up to a tenth of the rows in or out of the noise, between the peers too."""
    both = (ours >= 0) & (theirs >= 0)
    same_noise = np.mean((ours < 0) == (theirs < 0))
    return same_noise >= 0.85 and adjusted_rand_score(ours[both], theirs[both]) >= 0.95
