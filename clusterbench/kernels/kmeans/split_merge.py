"""The moves of split-merge k-means: where a cluster may be split, and which clusters to merge."""

import numpy as np

from clusterbench.kernels.arrays.weights import as_weights, weight_of
from clusterbench.kernels.distances.euclidean import squared_distance
from clusterbench.kernels.distances.nearest import nearest_two
from clusterbench.kernels.kmeans.lloyd import KMeansResult
from clusterbench.kernels.runtime.jit import frozen, jit

# On many features, one central cluster can be the nearest of hundreds, and take one a round.
_DISJOINT_ROUNDS = 32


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
    If they do grow many, a cluster may take in several others at once.
    """
    centres, masses = centres.copy(), masses + np.finfo(float).tiny  # Empty clusters merge too.
    rounds = 0
    while (surplus := len(centres) - k) > 0:
        first, second, _, squared = nearest_two(centres, centres)
        partners = np.where(first == np.arange(len(centres)), second, first)
        prices = squared / (1 / masses + 1 / masses[partners])
        kept = np.ones(len(centres), np.bool_)
        cheapest = prices.argsort(kind="stable")[:surplus]
        _merge_pairs(cheapest, partners, centres, masses, kept, rounds < _DISJOINT_ROUNDS)
        centres, masses, rounds = centres[kept], masses[kept], rounds + 1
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
    disjoint: bool,
) -> None:
    """Merge each of `clusters` with its partner, unless it (if `disjoint`, either) has merged."""
    free = kept.copy()
    for cluster in clusters:
        host, guest = np.int64(partners[cluster]), cluster
        if disjoint and host > guest:
            host, guest = guest, host
        if free[guest] and (free[host] if disjoint else kept[host]):
            free[host] = free[guest] = kept[guest] = False
            masses[host] += masses[guest]
            share = masses[guest] / masses[host]
            for feature in range(centres.shape[1]):
                centres[host, feature] += share * (centres[guest, feature] - centres[host, feature])
