"""The sizes, means and costs of the clusters that some labels give."""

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


def describe(
    points: np.ndarray, labels: np.ndarray, k: int, weights: np.ndarray | None = None
) -> ClusterMeans:
    """Sizes count the points of positive weight. An empty cluster has zeros throughout."""
    features = points.shape[1]
    clusters = ClusterMeans(np.zeros(k, np.int64), np.zeros((k, features)), np.zeros(k))
    sums = np.zeros((k, 2, features + 1))
    _describe(frozen(points), as_weights(weights), frozen(labels, np.int32), sums, clusters)
    return clusters


@jit
def _describe(
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
    clusters: ClusterMeans,
) -> None:
    sizes, means, costs = clusters
    for row, cluster in enumerate(labels):
        add_point(sums[cluster], points[row], weight_of(weights, row))
        sizes[cluster] += weight_of(weights, row) > 0
    for cluster in range(len(sizes)):
        if sizes[cluster]:
            write_mean(sums[cluster], means[cluster])
    for row, cluster in enumerate(labels):
        costs[cluster] += weight_of(weights, row) * squared_distance(points[row], means[cluster])
