"""PIFKM+−: k-means, then moves that split a costly cluster and remove a cheap one.

The steps are numbered as in section 3.3 of the paper. The move itself is in `kernels.local_move`.
"""

from typing import Any, Self

import numpy as np

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.algorithms.starts import random_rows
from clusterbench.algorithms.validation import (
    check_n_clusters,
    check_points,
    check_weights,
    random_generator,
)
from clusterbench.errors import InputError
from clusterbench.kernels.jit import helper, jit
from clusterbench.kernels.lloyd import lloyd_with_state
from clusterbench.kernels.local_search import Solution
from clusterbench.kernels.neighbours import are_strong, strong_neighbours

# An even split that halves the distances saves this share of a cluster's cost.
SPLIT_GAIN = 0.75


class PIFKMeans(CentreClusterer):
    """Partial iterative fast k-means, plus-minus.

    It starts from the very result of `KMeans(init="random")` with the same seed.

    Parameters
    ----------
    n_clusters : int, default=8
    undo_bad_moves : bool, default=True
        Undo a move that does not lower the cost, so that the result never costs more than that of
        k-means. The paper's numbered steps keep every move, which False does.
    random_state : int, Generator, RandomState or None, default=None

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's nearest centre.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        Where the last move left them. Moves are local, so these are near their clusters' means
        but need not be on them.
    initial_centers_ : ndarray of shape (n_clusters, n_features)
    inertia_ : float
        The weighted sum of squared distances to the means of the clusters in `labels_`.
    n_iter_ : int
        The passes of k-means, and one for each move tried.

    References
    ----------
    Li Feng, Li Mingxiang, Zhang Yujing. Partial Iterative Fast K-means Clustering Algorithm.
    Computer Engineering and Applications 56(13), 2020. doi:10.3778/j.issn.1002-8331.1906-0070
    """

    def __init__(
        self, n_clusters: int = 8, *, undo_bad_moves: bool = True, random_state: Any = None
    ) -> None:
        self.n_clusters = n_clusters
        self.undo_bad_moves = undo_bad_moves
        self.random_state = random_state

    def _validate_params(self) -> None:
        if not isinstance(self.undo_bad_moves, bool | np.bool_):
            raise InputError(f"undo_bad_moves must be true or false, not {self.undo_bad_moves!r}")

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self._validate_params()
        points = check_points(self, X)
        weights = check_weights(sample_weight, points)
        k = check_n_clusters(self.n_clusters, points, weights)
        rng = random_generator(self.random_state)

        # Step 1.
        self.initial_centers_ = random_rows(points, weights, k, 1, rng)[0]
        start, run = lloyd_with_state(points, self.initial_centers_, weights)
        with Solution(run) as solution:
            solution.refresh()
            tried, kept = _split_and_remove(solution, weights, rng, bool(self.undo_bad_moves))
            result = solution.clustering() if kept else start
        if self.undo_bad_moves and not result.cost < start.cost:
            result = start  # The moves gained no more than rounding.
        self._keep(result._replace(iterations=start.iterations + tried))
        return self


def _split_and_remove(
    solution: Solution, weights: np.ndarray | None, rng: np.random.Generator, undo_bad_moves: bool
) -> tuple[int, int]:
    """Steps 2 to 11. Returns how many moves were tried, and how many kept."""
    k, (costs, losses, neighbours) = len(solution.centres), solution.survey
    unsplittable, irremovable, spared = np.zeros((3, k), dtype=bool)
    tried = kept = 0
    while tried < k // 2:
        gains = SPLIT_GAIN * costs
        pair = _next_pair(gains, losses, neighbours, unsplittable, irremovable | spared)
        if pair is None:
            break
        i, j = pair
        tried += 1
        in_i = solution.labels == i
        members = (in_i if weights is None else in_i & (weights > 0)).nonzero()[0]
        former_neighbours = strong_neighbours(neighbours, j)
        # Step 7.
        is_kept = solution.p_k_means(i, j, members[rng.integers(len(members))], undo_bad_moves)
        # Step 8, and section 2.1: the new strong neighbours are spared for one round.
        irremovable[j] = True
        spared[:] = False
        if is_kept:
            kept += 1
            irremovable[i] = True
            unsplittable |= former_neighbours
            for moved in pair:
                spared |= strong_neighbours(neighbours, moved)
    return tried, kept


@jit
def _next_pair(
    gains: np.ndarray,
    losses: np.ndarray,
    neighbours: np.ndarray,
    unsplittable: np.ndarray,
    irremovable: np.ndarray,
) -> tuple[int, int] | None:
    """The cluster i to split and the cluster j to remove, if there are both."""
    i = cluster_to_split(gains, unsplittable)
    j = -1 if i < 0 else _cluster_to_remove(gains[i], losses, neighbours, i, irremovable)
    return None if j < 0 else (i, j)


@jit
def cluster_to_split(gains: np.ndarray, unsplittable: np.ndarray) -> int:
    """Steps 3 and 4: the largest gain allowed, or -1 if half of the clusters gain more."""
    i = -1
    for cluster in range(len(gains)):
        if not unsplittable[cluster] and (i < 0 or gains[cluster] > gains[i]):
            i = cluster
    return i if i >= 0 and _in_better_half(gains, i, 1.0) else -1


@helper
def _cluster_to_remove(
    gain: float, losses: np.ndarray, neighbours: np.ndarray, i: int, irremovable: np.ndarray
) -> int:
    """Steps 5 and 6: the smallest loss allowed, or -1 if half of the clusters lose less."""
    j, lowest = -1, gain
    for cluster in range(len(losses)):
        barred = cluster == i or irremovable[cluster] or are_strong(neighbours, i, cluster)
        if losses[cluster] < lowest and not barred:
            for other in range(len(losses)):
                if are_strong(neighbours, cluster, other):
                    j, lowest = cluster, losses[cluster]
    return j if j >= 0 and _in_better_half(losses, j, -1.0) else -1


@helper
def _in_better_half(values: np.ndarray, chosen: int, direction: float) -> bool:
    better = 0
    for value in values:
        better += direction * value > direction * values[chosen]
    return better < len(values) / 2
