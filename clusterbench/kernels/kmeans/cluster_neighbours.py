"""What split-and-remove moves know of the clusters, from each point's two nearest centres."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.arrays.weights import as_weights, weight_of
from clusterbench.kernels.distances.nearest import Nearest
from clusterbench.kernels.runtime.jit import jit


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
    _add_points(nearest, as_weights(weights), summary)
    return summary


def affected_rows(nearest: Nearest, centres: np.ndarray) -> np.ndarray:
    """The points whose nearest or second-nearest centre is among those flagged in `centres`."""
    return np.flatnonzero(centres.take(nearest.first) | centres.take(nearest.second))


@jit
def _add_points(nearest: Nearest, weights: np.ndarray, summary: ClusterSummary) -> None:
    for row in range(len(nearest.first)):
        weight, cluster = weight_of(weights, row), np.uint32(nearest.first[row])
        summary.costs[cluster] += weight * nearest.to_first[row]
        summary.losses[cluster] += weight * (nearest.to_second[row] - nearest.to_first[row])
        if weight > 0:
            summary.neighbours[cluster, np.uint32(nearest.second[row])] = True
