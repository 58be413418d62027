"""The papers' other methods beside SciPy, fastcluster and the tests' plain NumPy versions."""

from functools import partial

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from benchmarks.data import blobs, estimator, real, same_clusters
from benchmarks.harness import compare
from benchmarks.machine import installed
from clusterbench.algorithms.starts import kmeans_plus_plus
from clusterbench.kernels.distances.tau_radii import Radii
from tests.algorithms import starts_oracle
from tests.algorithms.dissimilarity_oracle import dissimilarity_kmeans
from tests.algorithms.ikmeans_oracle import minus_plus
from tests.algorithms.linkage_oracle import UPDATES
from tests.algorithms.median_split_oracle import median_split
from tests.algorithms.minmax_oracle import minmax
from tests.algorithms.numpy_lloyd import lloyd
from tests.algorithms.pyramid_oracle import oracle_pyramid


def dissimilarity():
    for name, X, k in real("letter"):
        tau = len(X) // k
        contenders = {"ours": partial(_radii, X, tau), "cdist": partial(_plain_radii, X, tau)}
        compare(f"All τ-radii, {name}", contenders, np.array_equal, at_least=6)
        contenders = {
            "fit": partial(estimator("dissimilarity", k).fit_predict, X),
            "one cdist pass": partial(_over_all_pairs, X, len),
        }
        compare(name, contenders, lambda labels, rows: len(labels) == sum(rows), at_most=1)


def baselines():
    for title, X, k in [*real("iris"), ("1,000 × 4 blobs", blobs(1000, 4, 20, spread=1.5), 20)]:
        for name, plain in PLAIN.items():
            ours = partial(estimator(name, k).fit_predict, X)
            contenders = {"ours": ours, "NumPy": partial(plain, X, k)}
            compare(f"{name}, {title}", contenders, same_clusters, budget=0.3)
    _linkages()


def _linkages():
    for linkage in UPDATES:
        _linkage(linkage, "4,000 × 8", blobs(4000, 8, 10, spread=3), 10, with_scipy=True)
    for name, X, k in real("letter"):
        # Letter's whole numbers tie, and each library has its own order among ties.
        _linkage("ward", name, X + np.random.default_rng(0).normal(0, 1e-6, X.shape), k, target=3)
    _linkage("ward", "50,000 × 8", blobs(50_000, 8, 10, spread=3), 10, target=3)


def _linkage(linkage, title, X, k, with_scipy=False, target=None):
    contenders = {"ours": partial(estimator(linkage, k).fit_predict, X)}
    if with_scipy:
        contenders["SciPy"] = partial(_cut, hierarchy.linkage, X, k, linkage)
    if installed("fastcluster"):
        import fastcluster

        needs_matrix = linkage in ("complete", "average")
        fastest = fastcluster.linkage if needs_matrix else fastcluster.linkage_vector
        contenders["fastcluster"] = partial(_cut, fastest, X, k, linkage)
    compare(f"{linkage}, {title}", contenders, same_clusters, at_least=target)


def _radii(X, tau):
    """This finds the radii at every τ up to `tau`, where the peer finds them at `tau` alone."""
    found = Radii(X, tau)
    found.set_tau(tau)
    return [found.of(row) for row in range(len(X))]


def _plain_radii(X, tau):
    return np.concatenate(_over_all_pairs(X, lambda D: np.partition(D, tau - 1)[:, tau - 1].copy()))


def _over_all_pairs(X, reduce):
    return [reduce(cdist(X[at : at + 200], X, "cityblock")) for at in range(0, len(X), 200)]


def _cut(link, X, k, linkage):
    tree = link(X, linkage)
    tree[:, 2] = np.arange(len(tree))
    return hierarchy.fcluster(tree, k, "maxclust")


def _kd_tree(X, k):
    runs = [lloyd(X, start) for start in starts_oracle.kd_tree(X, k)]
    return min(runs, key=lambda run: run.cost).labels


def _minmax(X, k):
    return minmax(X, X[np.random.default_rng(0).choice(len(X), k, replace=False)])[0]


def _ikmeans(X, k):
    rng = np.random.default_rng(0)
    return minus_plus(X, kmeans_plus_plus(X, None, k, 1, rng)[0], rng)[0]


PLAIN = {
    "pyramid": lambda X, k: oracle_pyramid(X, k)[0],
    "dissimilarity": dissimilarity_kmeans,
    "ccia": lambda X, k: lloyd(X, starts_oracle.ccia(X, k)).labels,
    "kd-tree": _kd_tree,
    "cao-stand-in": median_split,
    "minmax": _minmax,
    "ikmeans-+": _ikmeans,
}
