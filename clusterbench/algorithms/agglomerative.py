"""Agglomerative clustering with the six classic linkages."""

from typing import Any, Self

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from clusterbench.algorithms.base import Clusterer
from clusterbench.algorithms.validation import (
    check_choice,
    check_n_clusters,
    check_points,
    check_row_limit,
)
from clusterbench.kernels.linkage.average_complete import matrix_linkage
from clusterbench.kernels.linkage.centroid import centroid_linkage
from clusterbench.kernels.linkage.ward import ward_linkage
from clusterbench.kernels.spanning_trees.edges import lightest_forest
from clusterbench.kernels.spanning_trees.mst import spanning_tree

# Time is quadratic for all. Two linkages also need every distance at once: 3.6 GB at their limit.
MAX_ROWS = {
    "ward": 200_000,
    "single": 200_000,
    "complete": 30_000,
    "average": 30_000,
    "median": 200_000,
    "centroid": 200_000,
}
# SciPy holds the distances twice and does not hear Ctrl-C, so it serves only fits that are brief:
# up to this many rows² × features.
_BRIEF = 10**7


class Agglomerative(Clusterer):
    """Merge the two closest clusters, by Euclidean distance, until k remain. Deterministic.

    Parameters
    ----------
    n_clusters : int, default=2
    linkage : {"ward", "single", "complete", "average", "median", "centroid"}, default="ward"
        As in SciPy. "complete" and "average" hold all distances in memory, and take up to 30,000
        rows; the others take up to 200,000.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Clusters are numbered in the order of their first rows.

    Notes
    -----
    The tree is cut after n − k merges rather than at a height, so there are exactly k clusters
    even where merges tie or a later one is lower. Tied merges are taken in a fixed order,
    which depends on the order of the rows and need not be that of another library.

    References
    ----------
    Müllner. Modern hierarchical, agglomerative clustering algorithms. 2011. arXiv:1109.2378
    """

    def __init__(self, n_clusters: int = 2, *, linkage: str = "ward") -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage

    def check_params(self) -> None:
        super().check_params()
        check_choice("linkage", self.linkage, MAX_ROWS)

    def fit(self, X: Any, y: Any = None) -> Self:
        self.check_params()
        points = check_points(self, X)
        check_row_limit(points, MAX_ROWS[self.linkage], f"{self.linkage} linkage")
        n, k = len(points), check_n_clusters(self.n_clusters, points)
        if k == 1:
            self.labels_ = np.zeros(n, np.int32)
            return self
        clusters = _clusters(points, k, self.linkage)
        _, first_rows, labels = np.unique(clusters, return_index=True, return_inverse=True)
        self.labels_ = first_rows.argsort().argsort().astype(np.int32)[labels]
        return self


def _clusters(points: np.ndarray, k: int, linkage: str) -> np.ndarray:
    """A number for each row, which it shares with the rest of its cluster."""
    n = len(points)
    if linkage == "single":
        return _cut_spanning_tree(points, k)
    if linkage in ("centroid", "median"):
        tree = centroid_linkage(_without_offset(points), n - k, median=linkage == "median")
        return _clusters_after(np.arange(n - k), tree.children)
    if linkage == "ward":
        tree = ward_linkage(_without_offset(points))
    elif n * points.size > _BRIEF:
        tree = matrix_linkage(points, average=linkage == "average")
    else:
        children = hierarchy.linkage(pdist(points), linkage)[:, :2].astype(np.intp)
        return _clusters_after(np.arange(n - k), children)
    return _clusters_after(tree.lowest_merges(n - k), tree.children)


def _cut_spanning_tree(points: np.ndarray, k: int) -> np.ndarray:
    """Single linkage is the minimum spanning tree without its k − 1 longest edges."""
    tree, n = spanning_tree(points), len(points)
    order = np.lexsort(
        (np.maximum(tree.one, tree.other), np.minimum(tree.one, tree.other), tree.squared)
    )
    return lightest_forest(tree.take(order[: n - k]), n)[1]


def _without_offset(points: np.ndarray) -> np.ndarray:
    """Bring far-off columns to zero, so that the clusters' means keep their digits.

    Only columns whose values lie within a factor of two move: those subtractions are exact.
    """
    low, high = points.min(axis=0), points.max(axis=0)
    return points - np.where(high - low <= np.minimum(abs(low), abs(high)), low, 0)


def _clusters_after(merges: np.ndarray, children: np.ndarray) -> np.ndarray:
    """Each row's highest node once these merges are made. Merge i joins `children[i]` as n + i."""
    n = len(children) + 1
    top = np.arange(2 * n - 1)
    top[children[merges]] = n + merges[:, np.newaxis]
    for _ in range(n.bit_length()):  # Each round doubles how far up the tree a node points.
        top = top[top]
    return top[:n]
