"""I-k-means−+: k-means, then moves that remove one cluster (−) and split another (+)."""

from typing import Any, Self

import numpy as np

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.algorithms.pifkm import SPLIT_GAIN, cluster_to_split
from clusterbench.algorithms.starts import STARTS
from clusterbench.algorithms.validation import (
    check_choice,
    check_n_clusters,
    check_points,
    random_generator,
)
from clusterbench.kernels.distances.nearest import Nearest, nearest_two
from clusterbench.kernels.kmeans.cluster_neighbours import (
    ClusterSummary,
    affected_rows,
    compile_move_kernels,
    summarise,
)
from clusterbench.kernels.kmeans.lloyd import lloyd

_INITS = ("k-means++", "greedy-k-means++")
# A move must save this share of the cost that it touches; less is only rounding.
_LEAST_SAVING = 1e-12


class IKMeansMinusPlus(CentreClusterer):
    """Iterative k-means minus-plus, started from k-means++.

    Parameters
    ----------
    n_clusters : int, default=8
    init : {"k-means++", "greedy-k-means++"}, default="k-means++"
        As in `KMeans`. The moves cannot mend two faults that lie side by side, which the plain
        start leaves more often than the greedy one or the paper's.
    random_state : int, Generator, RandomState or None, default=None

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    initial_centers_ : ndarray of shape (n_clusters, n_features)
    inertia_ : float
    n_iter_ : int
        The passes of the first k-means, and one for each move tried.

    Notes
    -----
    The paper's own start, by useful nearest centres, depends on the data's scale. This one starts
    from the very result of `KMeans` with the same `init` and seed, and never costs more.
    A local update settles before it spreads, and all centres compete in it. After the last move,
    Lloyd's algorithm runs on all the rows, so that each is with its nearest centre.

    References
    ----------
    Ismkhan. I-k-means−+: An iterative clustering algorithm based on an enhanced version of the
    k-means. Pattern Recognition 79, 2018. doi:10.1016/j.patcog.2018.02.015
    """

    def __init__(
        self, n_clusters: int = 8, *, init: str = "k-means++", random_state: Any = None
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        check_choice("init", self.init, _INITS)

    def fit(self, X: Any, y: Any = None) -> Self:
        self.check_params()
        points = check_points(self, X)
        k = check_n_clusters(self.n_clusters, points)
        rng = random_generator(self.random_state)
        self.initial_centers_ = STARTS[self.init](points, None, k, 1, rng)[0]
        start = lloyd(points, self.initial_centers_)
        compile_move_kernels()
        centres, moves = _minus_plus(points, start.centres, rng)
        result = start if centres is start.centres else lloyd(points, centres)
        self._keep(result._replace(iterations=start.iterations + moves))
        return self


def _minus_plus(
    points: np.ndarray, centres: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """The centres after the moves, and how many moves were tried."""
    k = len(centres)
    nearest = nearest_two(points, centres)
    clusters = summarise(nearest, k, None)
    unsplittable, irremovable = np.zeros((2, k), bool)
    banned = np.eye(k, dtype=bool)
    moves = successes = 0
    while successes <= k / 2 and (pair := _next_pair(clusters, unsplittable, irremovable, banned)):
        i, j = pair
        moves += 1
        members = np.flatnonzero(nearest.first == i)
        trial = centres.copy()
        trial[j] = points[members[rng.integers(len(members))]]
        moving = clusters.neighbours[j].copy()
        moving[[i, j]] = True
        trial, rows = _spread(points, nearest, trial, moving)

        after = nearest_two(points, trial, rows)
        if after.to_first.sum() >= nearest.to_first[rows].sum() * (1 - _LEAST_SAVING):
            banned[i, j] = banned[j, i] = True
            continue
        successes += 1
        unsplittable |= clusters.strong_neighbours(j)
        centres = trial
        nearest.update(rows, after)
        clusters = summarise(nearest, k, None)
        for moved in pair:
            irremovable |= clusters.strong_neighbours(moved)
        irremovable[[i, j]] = True
    return centres, moves


def _next_pair(
    clusters: ClusterSummary, unsplittable: np.ndarray, irremovable: np.ndarray, banned: np.ndarray
) -> tuple[int, int] | None:
    """The cluster i to split and the cluster j to remove. An i with no cheap j is marked."""
    gains, losses, neighbours = SPLIT_GAIN * clusters.costs, clusters.losses, clusters.neighbours
    while (i := cluster_to_split(gains, unsplittable)) is not None:
        allowed = (losses < gains[i]) & ~(
            irremovable | banned[i] | neighbours[i] | neighbours[:, i]
        )
        if not allowed.any():
            break
        j = int(np.where(allowed, losses, np.inf).argmin())
        if np.count_nonzero(losses < losses[j]) < len(losses) / 2:
            return i, j
        unsplittable[i] = True
    return None


def _spread(
    points: np.ndarray, nearest: Nearest, centres: np.ndarray, moving: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """t-k-means: the `moving` centres settle on their affected points, and each centre that gains
    or loses a point joins them, until none does. Returns the centres and those points' rows.
    """
    while True:
        rows = affected_rows(nearest, moving)
        labels, centres, _, _ = lloyd(points.take(rows, axis=0), centres, moving=moving)
        before, count = nearest.first[rows], np.count_nonzero(moving)
        changed = labels != before
        moving[labels[changed]] = moving[before[changed]] = True
        if np.count_nonzero(moving) == count:
            return centres, rows
