"""Agglomerative clustering from the Lance-Williams recurrences, with the whole matrix."""

import numpy as np
from scipy.spatial.distance import cdist

# The distance from every cluster to the union of a and b.
UPDATES = {
    "single": lambda da, db, ab, na, nb, n: np.minimum(da, db),
    "complete": lambda da, db, ab, na, nb, n: np.maximum(da, db),
    "average": lambda da, db, ab, na, nb, n: (na * da + nb * db) / (na + nb),
    "median": lambda da, db, ab, na, nb, n: da / 2 + db / 2 - ab / 4,
    "centroid": lambda da, db, ab, na, nb, n: (
        (na * da + nb * db - na * nb * ab / (na + nb)) / (na + nb)
    ),
    "ward": lambda da, db, ab, na, nb, n: ((na + n) * da + (nb + n) * db - n * ab) / (na + nb + n),
}


class Agglomeration:
    """Each cluster goes by its first row."""

    def __init__(self, X, linkage):
        self.D = cdist(X, X, "euclidean" if linkage == "average" else "sqeuclidean")
        np.fill_diagonal(self.D, np.inf)
        self.labels, self.sizes, self.update = np.arange(len(X)), np.ones(len(X)), UPDATES[linkage]

    def merge(self, a, b):
        D, sizes = self.D, self.sizes
        D[a] = D[:, a] = self.update(D[a], D[b], D[a, b], sizes[a], sizes[b], sizes)
        D[b] = D[:, b] = D[a, a] = np.inf
        sizes[a] += sizes[b]
        self.labels[self.labels == b] = a


def agglomerate(X, k, linkage):
    state = Agglomeration(X, linkage)
    for _ in range(len(X) - k):
        state.merge(*divmod(state.D.argmin(), len(X)))
    return np.unique(state.labels, return_inverse=True)[1]


def assert_merges_closest_pairs(X, cuts, linkage):
    """`cuts` are labellings with ever fewer clusters. Any order among tied merges passes."""
    state = Agglomeration(X, linkage)
    for labels in cuts:
        while len(set(state.labels)) > len(set(labels)):
            allowed = np.where(labels[:, np.newaxis] == labels, state.D, np.inf)
            assert allowed.min() <= state.D.min() + 1e-9
            state.merge(*divmod(allowed.argmin(), len(X)))
