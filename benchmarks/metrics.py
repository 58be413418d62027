"""The metrics beside scikit-learn, or beside NumPy and SciPy where it has none."""

import math
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn import metrics as sk

from benchmarks.data import labelled_blobs
from benchmarks.harness import compare
from clusterbench.metrics import METRICS, Clustering


def _means(X, labels):
    sums = np.column_stack([np.bincount(labels, column) for column in X.T])
    return sums / np.bincount(labels)[:, None]


def _cost(X, labels, classes):
    gaps = X - _means(X, labels)[labels]
    return np.vdot(gaps, gaps)


def _accuracy(X, labels, classes):
    table = sk.cluster.contingency_matrix(classes, labels)
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(labels)


def _nca(X, labels, classes):
    table = sk.cluster.contingency_matrix(classes, labels)
    recalls = table / table.sum(axis=1, keepdims=True)
    return (recalls[linear_sum_assignment(recalls, maximize=True)].sum() - 1) / (len(table) - 1)


def _purity(X, labels, classes):
    return sk.cluster.contingency_matrix(classes, labels).max(axis=0).sum() / len(labels)


def _centroid_index(X, labels, classes):
    distances = cdist(_means(X, labels), _means(X, classes))
    return max(len(d) - len(np.unique(d.argmin(axis=0))) for d in (distances, distances.T))


PEERS = {
    "cost": _cost,
    "ch": lambda X, labels, _: sk.calinski_harabasz_score(X, labels),
    "davies_bouldin": lambda X, labels, _: sk.davies_bouldin_score(X, labels),
    "silhouette": lambda X, labels, _: sk.silhouette_score(X, labels),
    "accuracy": _accuracy,
    "ari": lambda _, labels, classes: sk.adjusted_rand_score(classes, labels),
    "ri": lambda _, labels, classes: sk.rand_score(classes, labels),
    "mirkin": lambda _, labels, classes: 1 - sk.rand_score(classes, labels),
    "nmi": lambda _, labels, classes: sk.normalized_mutual_info_score(classes, labels),
    "ami": lambda _, labels, classes: sk.adjusted_mutual_info_score(classes, labels),
    "fowlkes_mallows": lambda _, labels, classes: sk.fowlkes_mallows_score(classes, labels),
    "nca": _nca,
    "purity": _purity,
    "centroid_index": _centroid_index,
    "noise_f1": lambda _, labels, classes: sk.f1_score(classes == 0, labels == 0),
}


def metrics():
    for name, peer in PEERS.items():
        wide = [] if METRICS[name].needs_classes else [(10_000, 256, 10), (4000, 512, 500)]
        for n, features, k in [(150, 4, 3), (500_000, 8, 50), *wide]:
            n = min(n, 4000) if METRICS[name].max_rows else n
            case = clustered(n, features, k)
            contenders = {"ours": partial(score, name, *case), "peer": partial(peer, *case)}
            agree = partial(math.isclose, rel_tol=1e-7)
            compare(f"{name}, {n:,} × {features}, k = {k}", contenders, agree, budget=0.2)


def clustered(n, features, k):
    """Rows, labels and classes. A fifth of the labels are random."""
    (X, classes), rng = labelled_blobs(n, features, k), np.random.default_rng(0)
    return X, np.where(rng.random(n) < 0.2, rng.integers(k, size=n), classes), classes


def score(name, X, labels, classes):
    """From a new `Clustering`, which shares no work with an earlier call."""
    if name == "noise_f1":  # The first class and the first cluster stand for noise.
        return METRICS[name].compute(
            Clustering(X, labels - 1, classes, reference_noise=classes == 0)
        )
    return METRICS[name].compute(Clustering(X, labels, classes))
