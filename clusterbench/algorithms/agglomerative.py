"""Agglomerative clustering with the six classic linkages."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, Self

import fastcluster
import numpy as np
from scipy.spatial.distance import pdist
from sklearn.base import BaseEstimator, ClusterMixin

from clusterbench.algorithms.validation import (
    check_choice,
    check_n_clusters,
    check_points,
    check_row_limit,
)
from clusterbench.kernels.condensed import condensed_distances
from clusterbench.kernels.edges import lightest_forest
from clusterbench.kernels.spanning import spanning_tree

# Time is quadratic for all. Two linkages also need every distance at once: 3.6 GB at their limit.
MAX_ROWS = {
    "ward": 200_000,
    "single": 200_000,
    "complete": 30_000,
    "average": 30_000,
    "median": 200_000,
    "centroid": 200_000,
}
_NEED_ALL_DISTANCES = {"complete", "average"}
# Up to this many rows² × features, a fit is over too soon for anyone to interrupt it, or to be
# worth compiling a kernel for.
_BRIEF = 10**7
_ROUNDING = 1e-9


class Agglomerative(ClusterMixin, BaseEstimator):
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
    even where merges tie or a later one is lower. Among tied merges the order is fastcluster's.
    On a large table "single" is cut from the minimum spanning tree, unless edges tie at the cut.

    References
    ----------
    Müllner. fastcluster: Fast Hierarchical, Agglomerative Clustering Routines for R and Python.
    2013. doi:10.18637/jss.v053.i09
    """

    def __init__(self, n_clusters: int = 2, *, linkage: str = "ward") -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage

    def _validate_params(self) -> None:
        check_choice("linkage", self.linkage, MAX_ROWS)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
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


def _is_brief(points: np.ndarray) -> bool:
    return len(points) * points.size <= _BRIEF


def _clusters(points: np.ndarray, k: int, linkage: str) -> np.ndarray:
    by_tree = linkage == "single" and not _is_brief(points)
    if by_tree and (clusters := _cut_spanning_tree(points, k)) is not None:
        return clusters
    return _clusters_after(_merges(points, linkage)[: len(points) - k], len(points))


def _cut_spanning_tree(points: np.ndarray, k: int) -> np.ndarray | None:
    """Single linkage's clusters, unless the cut falls among ties, which fastcluster must order."""
    tree, kept = spanning_tree(points), len(points) - k
    order = tree.squared.argsort()
    if tree.squared[order[kept - 1]] >= tree.squared[order[kept]] * (1 - _ROUNDING):
        return None
    return lightest_forest(tree.take(order[:kept]), len(points))[1]


class _Distances:
    """fastcluster would copy an array of distances. NumPy 2.1 takes this one as the copy."""

    def __init__(self, points: np.ndarray) -> None:
        # Measured on the caller's thread, which hears Ctrl-C and has the limit on threads.
        self.condensed = pdist(points) if _is_brief(points) else condensed_distances(points)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self.condensed


def _merges(points: np.ndarray, linkage: str) -> np.ndarray:
    """The pairs of nodes that are merged, in order. The i-th merge makes node n + i."""
    if linkage in _NEED_ALL_DISTANCES:
        link = partial(fastcluster.linkage, _Distances(points), linkage, preserve_input=False)
    else:
        link = partial(fastcluster.linkage_vector, _without_offset(points), linkage)
    tree = link() if _is_brief(points) else _interruptibly(link)
    return tree[:, :2].astype(np.intp)


def _without_offset(points: np.ndarray) -> np.ndarray:
    """Bring far-off columns to zero, so that the clusters' means keep their digits.

    Only columns whose values lie within a factor of two move: those subtractions are exact.
    """
    low, high = points.min(axis=0), points.max(axis=0)
    return points - np.where(high - low <= np.minimum(abs(low), abs(high)), low, 0)


def _clusters_after(merges: np.ndarray, n: int) -> np.ndarray:
    top = np.arange(n + len(merges))
    top[merges] = np.arange(n, len(top))[:, np.newaxis]
    for _ in range(n.bit_length()):  # Each round doubles how far up the tree a node points.
        top = top[top]
    return top[:n]


def _interruptibly(work: Callable[[], np.ndarray]) -> np.ndarray:
    """fastcluster does not hear Ctrl-C, so wait for it on a thread that cannot delay an exit."""
    future: Future[np.ndarray] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()
