"""What split-and-remove moves know of the clusters, from each point's two nearest centres."""

from functools import cache
from typing import NamedTuple

import numpy as np

from clusterbench.kernels.arrays.weights import as_weights, weight_of
from clusterbench.kernels.distances.nearest import Nearest, nearest_two
from clusterbench.kernels.kmeans.cluster_means import recentred
from clusterbench.kernels.runtime.jit import frozen, jit


class ClusterSummary(NamedTuple):
    costs: np.ndarray
    """Each cluster's sum of squared distances to its centre."""
    losses: np.ndarray
    """How much more its points would cost at their second-nearest centres."""
    neighbours: np.ndarray
    """`neighbours[j, i]` is true if some point of j has i second-nearest."""

    def strong_neighbours(self, cluster: int) -> np.ndarray:
        """Flags for the neighbours of a cluster that have it as a neighbour too."""
        return self.neighbours[cluster] & self.neighbours[:, cluster]


def summarise(nearest: Nearest, k: int, weights: np.ndarray | None) -> ClusterSummary:
    summary = ClusterSummary(np.zeros(k), np.zeros(k), np.zeros((k, k), np.bool_))
    _sum_costs_and_losses(nearest, as_weights(weights), summary)
    return summary


def affected_rows(nearest: Nearest, centres: np.ndarray) -> np.ndarray:
    """The points whose nearest or second-nearest centre is among those flagged in `centres`."""
    rows = np.empty(len(nearest.first), np.int64)
    return rows[: _find_affected(nearest, frozen(centres, np.bool_), rows)]


@cache
def compile_move_kernels() -> None:
    """A fit that finds no move must compile these too, to be a warm-up for one that does."""
    origin, flags = np.zeros((1, 1)), np.ones(1, np.bool_)
    nearest = nearest_two(origin, origin)
    recentred(origin, flags, origin, None, affected_rows(nearest, flags), nearest.first)


@jit
def _sum_costs_and_losses(nearest: Nearest, weights: np.ndarray, summary: ClusterSummary) -> None:
    for row in range(len(nearest.first)):
        weight, cluster = weight_of(weights, row), np.uint32(nearest.first[row])
        summary.costs[cluster] += weight * nearest.to_first[row]
        summary.losses[cluster] += weight * (nearest.to_second[row] - nearest.to_first[row])
        if weight > 0:
            summary.neighbours[cluster, np.uint32(nearest.second[row])] = True


@jit
def _find_affected(nearest: Nearest, flags: np.ndarray, rows: np.ndarray) -> np.uint64:
    count = np.uint64(0)
    for row in range(len(rows)):
        rows[count] = row
        first, second = np.uint32(nearest.first[row]), np.uint32(nearest.second[row])
        count += np.uint64(flags[first] | flags[second])
    return count
