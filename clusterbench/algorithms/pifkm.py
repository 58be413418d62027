"""PIFKM+−: k-means, then moves that split a costly cluster and remove a cheap one.

`fit` and `_split_and_remove` are the steps of section 3.3 of the paper, and `_p_k_means` has those
of section 3.2. Clusters are named as there: i is split, and j is removed.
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
from clusterbench.kernels.distances.nearest import Nearest, nearest_two
from clusterbench.kernels.kmeans.cluster_means import recentred
from clusterbench.kernels.kmeans.cluster_neighbours import (
    ClusterSummary,
    affected_rows,
    compile_move_kernels,
    summarise,
)
from clusterbench.kernels.kmeans.lloyd import lloyd

# Definition 1: an even split that halves the distances saves this share of a cluster's cost.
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

    def check_params(self) -> None:
        super().check_params()
        if not isinstance(self.undo_bad_moves, bool | np.bool_):
            raise InputError(f"undo_bad_moves must be true or false, not {self.undo_bad_moves!r}")

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.check_params()
        points = check_points(self, X)
        weights = check_weights(sample_weight, points)
        k = check_n_clusters(self.n_clusters, points, weights)
        rng = random_generator(self.random_state)
        compile_move_kernels()

        # Step 1: k-means.
        self.initial_centers_ = random_rows(points, weights, k, 1, rng)[0]
        start = result = lloyd(points, self.initial_centers_, weights=weights)
        centres, moves = _split_and_remove(points, weights, start.centres, rng, self.undo_bad_moves)
        # Step 12: the end. Each row is labelled with its nearest centre, as `predict` would.
        if centres is not start.centres:
            result = lloyd(points, centres, weights=weights, max_iter=0)
        if self.undo_bad_moves and not result.cost < start.cost:
            result = start  # The moves gained no more than rounding.
        self._keep(result._replace(iterations=start.iterations + moves))
        return self


def _split_and_remove(
    points: np.ndarray,
    weights: np.ndarray | None,
    centres: np.ndarray,
    rng: np.random.Generator,
    undo_bad_moves: bool,
) -> tuple[np.ndarray, int]:
    """Steps 2 to 11. Returns the centres after the moves, and how many moves were tried."""
    k = len(centres)
    nearest = nearest_two(points, centres)
    clusters = summarise(nearest, k, weights)
    unsplittable, irremovable, irremovable_now = np.zeros((3, k), bool)
    # Steps 2 and 11: at most k/2 moves, which we round down.
    count = 0
    while count < k // 2:
        # Steps 3 to 6: choose the pair, or stop.
        gains = SPLIT_GAIN * clusters.costs
        if (i := cluster_to_split(gains, unsplittable)) is None:
            break
        if (j := _cluster_to_remove(clusters, i, gains[i], irremovable | irremovable_now)) is None:
            break
        count += 1  # Step 10, early, so that an undone move counts too.

        # Step 7: the new solution S'. Only the affected points look for their centres again.
        former_neighbours = clusters.strong_neighbours(j)
        trial = _p_k_means(points, weights, centres, nearest, i, j, former_neighbours, rng)
        rows = affected_rows(nearest, former_neighbours | _flags(k, i, j))
        after = nearest_two(points, trial, rows)

        # Not in the paper: a move that saves nothing is undone, and j is not tried again.
        savings = nearest.to_first[rows] - after.to_first
        if undo_bad_moves and np.sum(savings if weights is None else savings * weights[rows]) <= 0:
            irremovable[j], irremovable_now[:] = True, False
            continue

        # Step 8: mark the clusters.
        irremovable[[i, j]] = True
        unsplittable |= former_neighbours
        # Step 9: S = S'.
        centres = trial
        nearest.update(rows, after)
        clusters = summarise(nearest, k, weights)
        # Section 2.1: the pair's new strong neighbours cannot be removed in the next round.
        irremovable_now = clusters.strong_neighbours(i) | clusters.strong_neighbours(j)
    return centres, count


def cluster_to_split(gains: np.ndarray, unsplittable: np.ndarray) -> int | None:
    # Step 3: the largest gain, Cost−, among the clusters that may be split.
    if unsplittable.all():
        return None
    i = int(np.where(unsplittable, -np.inf, gains).argmax())
    # Step 4: stop if k/2 clusters gain more.
    return i if np.count_nonzero(gains > gains[i]) < len(gains) / 2 else None


def _cluster_to_remove(
    clusters: ClusterSummary, i: int, gain: float, irremovable: np.ndarray
) -> int | None:
    # Step 5: the smallest loss (Cost+ of Definition 2) among the removable clusters, other than i
    # and its strong neighbours, that lose less than i gains.
    losses = clusters.losses
    allowed = ~irremovable & ~clusters.strong_neighbours(i) & (losses < gain)
    allowed[i] = False
    by_loss = losses.argsort(kind="stable")
    for j in by_loss[allowed[by_loss]]:
        # Section 2.1: j needs a strong neighbour to take its points.
        if clusters.strong_neighbours(j).any():
            # Step 6: stop if k/2 clusters lose less.
            return int(j) if np.count_nonzero(losses < losses[j]) < len(losses) / 2 else None
    return None


def _p_k_means(
    points: np.ndarray,
    weights: np.ndarray | None,
    centres: np.ndarray,
    nearest: Nearest,
    i: int,
    j: int,
    former_neighbours: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The centres after one move. All of them compete for points, but only those named move.

    Steps 1 and 2 are `former_neighbours`, the paper's ADc: it flags j's strong neighbours.
    """
    k = len(centres)
    # Step 3: APc, the affected points of j and of its strong neighbours.
    around_removed = affected_rows(nearest, former_neighbours | _flags(k, j))
    # Step 4: centre j goes to a random point of cluster i.
    in_i = nearest.first == i
    members = np.flatnonzero(in_i if weights is None else in_i & (weights > 0))
    centres = centres.copy()
    centres[j] = points[members[rng.integers(len(members))]]
    # Step 5: AC, the centres to iterate, is i and j.
    pair = _flags(k, i, j)
    # Step 6: APs, their affected points. Centre j now lies in cluster i, so these are those of i.
    around_split = affected_rows(nearest, _flags(k, i))
    # Step 7: move j's former strong neighbours (ADc) to their means over APc, once.
    labels = nearest_two(points, centres, around_removed).first
    centres = recentred(centres, former_neighbours, points, weights, around_removed, labels)
    # Step 8: update AC from APs, until it converges.
    their_weights = None if weights is None else weights[around_split]
    return lloyd(points.take(around_split, 0), centres, weights=their_weights, moving=pair).centres


def _flags(k: int, *clusters: int) -> np.ndarray:
    """A set of clusters, as a mask."""
    flags = np.zeros(k, bool)
    flags[list(clusters)] = True
    return flags
