"""The sizes, means and costs of the clusters that some labels give, and centres moved to means."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.arrays.weights import as_weights, weight_of
from clusterbench.kernels.distances.euclidean import squared_distance
from clusterbench.kernels.kmeans.running_sums import add_point, write_mean
from clusterbench.kernels.runtime.jit import frozen, jit


class ClusterMeans(NamedTuple):
    sizes: np.ndarray
    means: np.ndarray
    costs: np.ndarray


def describe(points: np.ndarray, labels: np.ndarray, k: int) -> ClusterMeans:
    """An empty cluster has zeros throughout."""
    features = points.shape[1]
    clusters = ClusterMeans(np.zeros(k, np.int64), np.zeros((k, features)), np.zeros(k))
    _describe(frozen(points), frozen(labels, np.int32), np.zeros((k, 2, features + 1)), clusters)
    return clusters


@jit
def _describe(
    points: np.ndarray, labels: np.ndarray, sums: np.ndarray, clusters: ClusterMeans
) -> None:
    sizes, means, costs = clusters
    for row, cluster in enumerate(labels):
        add_point(sums[cluster], points[row], 1.0)
        sizes[cluster] += 1
    for cluster in range(len(sizes)):
        if sizes[cluster]:
            write_mean(sums[cluster], means[cluster])
    for row, cluster in enumerate(labels):
        costs[cluster] += squared_distance(points[row], means[cluster])


def recentred(
    centres: np.ndarray,
    moving: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray | None,
    rows: np.ndarray,
    labels: np.ndarray,
) -> np.ndarray:
    """`centres`, with each one flagged as `moving` at the mean of its `rows`, if it has any.

    `labels` holds the cluster of each of those rows.
    """
    centres = centres.copy()
    sums = np.zeros((len(centres), 2, centres.shape[1] + 1))
    _recentre(centres, moving, frozen(points), as_weights(weights), rows, labels, sums)
    return centres


@jit
def _recentre(
    centres: np.ndarray,
    moving: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
) -> None:
    for at, cluster in enumerate(labels):
        if moving[cluster]:
            add_point(sums[cluster], points[rows[at]], weight_of(weights, rows[at]))
    for cluster in range(len(centres)):
        if sums[cluster, 0, -1] > 0:
            write_mean(sums[cluster], centres[cluster])
