"""The moves of split-merge k-means: where a cluster may be split, and which clusters to merge."""

import numpy as np

from clusterbench.kernels.arrays.weights import as_weights, weight_of
from clusterbench.kernels.distances.euclidean import squared_distance
from clusterbench.kernels.distances.nearest import nearest_two
from clusterbench.kernels.kmeans.lloyd import KMeansResult
from clusterbench.kernels.runtime.jit import frozen, jit


def draw_members(
    points: np.ndarray, weights: np.ndarray | None, clustering: KMeansResult, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's cost about its centre, and one of its rows, drawn in proportion to its cost.

    `draws` holds a uniform number for each cluster. One that costs nothing gets row -1.
    """
    labels, centres = frozen(clustering.labels, np.int32), frozen(clustering.centres)
    costs, rows = np.zeros(len(centres)), np.full(len(centres), -1, np.int64)
    running = np.empty(len(points))
    _draw_members(frozen(points), as_weights(weights), labels, centres, draws, running, costs, rows)
    return costs, rows


def merge_down(centres: np.ndarray, masses: np.ndarray, k: int) -> np.ndarray:
    """Merge clusters with their nearest neighbours, cheapest first, until k centres are left.

    The price is Ward's: what the merge adds to the cost. Each round makes all the disjoint merges
    among the cheapest that are still needed, so rounds are few and no table of pairs is kept.
    """
    centres, masses = centres.copy(), masses + np.finfo(float).tiny  # Empty clusters merge too.
    while (surplus := len(centres) - k) > 0:
        first, second, _, squared = nearest_two(centres, centres)
        partners = np.where(first == np.arange(len(centres)), second, first)
        prices = squared / (1 / masses + 1 / masses[partners])
        kept = np.ones(len(centres), np.bool_)
        _merge_pairs(prices.argsort(kind="stable")[:surplus], partners, centres, masses, kept)
        centres, masses = centres[kept], masses[kept]
    return centres


@jit
def _draw_members(
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    draws: np.ndarray,
    running: np.ndarray,
    costs: np.ndarray,
    rows: np.ndarray,
) -> None:
    for row in range(len(points)):
        cluster = np.uint32(labels[row])
        costs[cluster] += weight_of(weights, row) * squared_distance(points[row], centres[cluster])
        running[row] = costs[cluster]
    # Backwards, so that the first row to take its cluster's cost past the draw is what remains.
    for row in range(len(points) - 1, -1, -1):
        cluster = np.uint32(labels[row])
        if running[row] > draws[cluster] * costs[cluster]:
            rows[cluster] = row


@jit
def _merge_pairs(
    clusters: np.ndarray,
    partners: np.ndarray,
    centres: np.ndarray,
    masses: np.ndarray,
    kept: np.ndarray,
) -> None:
    """Merge each of `clusters` with its partner, unless either has merged in this round."""
    free = kept.copy()
    for cluster in clusters:
        low, high = min(cluster, partners[cluster]), max(cluster, partners[cluster])
        if free[low] and free[high]:
            free[low] = free[high] = kept[high] = False
            masses[low] += masses[high]
            share = masses[high] / masses[low]
            for feature in range(centres.shape[1]):
                centres[low, feature] += share * (centres[high, feature] - centres[low, feature])
