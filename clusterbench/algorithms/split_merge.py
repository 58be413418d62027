"""Split-merge k-means: a local search for the lowest k-means cost."""

from typing import Any, NamedTuple, Self

import numpy as np

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.algorithms.coreset import coreset
from clusterbench.algorithms.starts import greedy_kmeans_plus_plus
from clusterbench.algorithms.validation import (
    check_choice,
    check_n_clusters,
    check_points,
    check_weights,
    random_generator,
)
from clusterbench.kernels.kmeans.hartigan import transfer
from clusterbench.kernels.kmeans.lloyd import KMeansResult, cheapest_lloyd, lloyd
from clusterbench.kernels.kmeans.split_merge import draw_members, merge_down


class Effort(NamedTuple):
    cycles: int
    failures: int
    """The search ends after this many cycles without progress."""
    returns: int
    """Or once this many have come back to the best cost, if no merging ever ended above it."""
    sample_rows: int
    sample_rows_per_cluster: int
    """A table of more than twice the larger of these is searched on a sample of that size."""


EFFORTS = {"fast": Effort(30, 6, 2, 2**14, 128), "thorough": Effort(150, 24, 6, 2**16, 512)}

# A cycle splits k to one of these powers of clusters. Each failure moves on to the next.
DEPTHS = (1.0, 0.8, 0.6, 0.4, 0.2, 0.0)
SWAP_DEPTH = 2
# Clusters are ranked by their costs times e to a normal number of this spread, so cycles differ.
COST_NOISE = 0.5
# Lloyd's passes after splitting and after merging: enough to judge by, far short of convergence.
SPLIT_PASSES, TRIAL_PASSES = 4, 12
# Gains, as shares of the cost.
PROGRESS, NEGLIGIBLE = 1e-4, 1e-6
POLISH_ROUNDS = 4
# A small k allows few moves, so it also gets fresh starts, of this many centres in all.
RESTART_CENTRES = 30


class SplitMergeKMeans(CentreClusterer):
    """k-means that escapes local optima by splitting costly clusters and merging cheap ones.

    The result is a fixed point of Lloyd's algorithm on all the rows, and is the same on any number
    of threads. It is not proven optimal.

    Parameters
    ----------
    n_clusters : int, default=8
    effort : {"fast", "thorough"}, default="fast"
        "thorough" gives up later, and searches a large table on a larger sample.
    random_state : int, Generator, RandomState or None, default=None

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    inertia_ : float
        The weighted sum of squared distances to the means of the clusters in `labels_`.
    n_iter_ : int
        The cycles of splitting and merging, and the passes of Lloyd's algorithm after them.

    References
    ----------
    Splitting a costly cluster at one of its rows, and undoing a move that does not pay, come from
    I-k-means−+ and PIFKM+− (see `IKMeansMinusPlus` and `PIFKMeans`). The other ideas are from:

    Fritzke. Breathing k-means. 2020. arXiv:2006.15666 (many centres in and out, then fewer)

    Kaukoranta, Fränti, Nevalainen. Iterative split-and-merge algorithm for vector quantization
    codebook generation. Optical Engineering 37(10), 1998. doi:10.1117/1.601810
    (merging by Ward's criterion)

    Fränti. Efficiency of random swap clustering. Journal of Big Data 5, 2018.
    doi:10.1186/s40537-018-0122-y (removing centres at random)

    Bachem, Lucic, Krause. Practical coreset constructions for machine learning. 2017.
    arXiv:1703.06476 (the sample of a large table)

    Hartigan, Wong. Algorithm AS 136: a k-means clustering algorithm. Applied Statistics 28(1),
    1979. doi:10.2307/2346830 (transfers of single rows)
    """

    def __init__(
        self, n_clusters: int = 8, *, effort: str = "fast", random_state: Any = None
    ) -> None:
        self.n_clusters = n_clusters
        self.effort = effort
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        check_choice("effort", self.effort, EFFORTS)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.check_params()
        points = check_points(self, X)
        weights = check_weights(sample_weight, points)
        k = check_n_clusters(self.n_clusters, points, weights)
        effort, rng = EFFORTS[self.effort], random_generator(self.random_state)
        size = max(effort.sample_rows, effort.sample_rows_per_cluster * k)
        if len(points) > 2 * size:
            centres, cycles = _search(*coreset(points, weights, k, size, rng), k, effort, rng)
            result = lloyd(points, centres, weights=weights)
        else:
            centres, cycles = _search(points, weights, k, effort, rng)
            result = _polish(points, weights, lloyd(points, centres, weights=weights))
        self._keep(result._replace(iterations=cycles + result.iterations))
        return self


def _search(
    points: np.ndarray, weights: np.ndarray | None, k: int, effort: Effort, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """The cheapest centres found, and how many cycles were tried."""

    def best_of(n_init: int) -> KMeansResult:
        starts = greedy_kmeans_plus_plus(points, weights, k, n_init, rng)
        return cheapest_lloyd(points, starts, weights=weights, max_iter=TRIAL_PASSES)[0]

    best, cycles = _improve(points, weights, best_of(1), effort, rng)
    if 1 < k < RESTART_CENTRES / 2:
        restart = best_of(RESTART_CENTRES // k)
        if restart.cost < (1 - PROGRESS) * best.cost:
            best, more = _improve(points, weights, restart, effort, rng)
            cycles += more
    return best.centres, cycles


def _improve(
    points: np.ndarray,
    weights: np.ndarray | None,
    best: KMeansResult,
    effort: Effort,
    rng: np.random.Generator,
) -> tuple[KMeansResult, int]:
    """Cycles of splitting and merging, each kept if it lowers the cost."""
    k = len(best.centres)
    cycles = failures = returns = 0
    rugged = False
    while k > 1 and best.cost > 0 and cycles < effort.cycles and failures < effort.failures:
        depth = round(k ** DEPTHS[failures % len(DEPTHS)])
        centres = _move(points, weights, best, depth, rng)
        trial = lloyd(points, centres, weights=weights, max_iter=TRIAL_PASSES)
        gain = 1 - trial.cost / best.cost
        if gain > NEGLIGIBLE:
            best = trial
        cycles += 1
        failures += gain < PROGRESS
        returns = 0 if gain >= PROGRESS else returns + (gain > -PROGRESS)
        rugged |= gain <= -PROGRESS and depth > SWAP_DEPTH
        if returns == effort.returns and not rugged:
            break
    return best, cycles


def _move(
    points: np.ndarray,
    weights: np.ndarray | None,
    best: KMeansResult,
    depth: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Split up to `depth` costly clusters at one of their rows, and give up as many centres."""
    k = len(best.centres)
    costs, rows = draw_members(points, weights, best, rng.random(k))
    rows = rows[np.argsort(-costs * rng.lognormal(0, COST_NOISE, k), kind="stable")[:depth]]
    added = points[rows[rows >= 0]]
    if depth <= SWAP_DEPTH:
        # Merging would mostly undo so few splits, so centres leave at random.
        return np.vstack([best.centres[rng.permutation(k)[len(added) :]], added])
    grown = lloyd(points, np.vstack([best.centres, added]), weights=weights, max_iter=SPLIT_PASSES)
    return merge_down(grown.centres, np.bincount(grown.labels, weights, k + len(added)), k)


def _polish(points: np.ndarray, weights: np.ndarray | None, best: KMeansResult) -> KMeansResult:
    """Go from one fixed point of Lloyd's algorithm to cheaper ones, by Hartigan's transfers."""
    for _ in range(POLISH_ROUNDS):
        centres, saved = transfer(points, weights, best.centres)
        if saved <= NEGLIGIBLE * best.cost:
            break
        trial = lloyd(points, centres, weights=weights)
        if trial.cost >= best.cost:  # Far from the origin, rounding can feign a saving.
            break
        best = trial._replace(iterations=best.iterations + trial.iterations)
    return best
