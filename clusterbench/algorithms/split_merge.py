"""Split-merge k-means: a local search for the lowest k-means cost."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.algorithms.coreset import coreset
from clusterbench.algorithms.split_merge_genetic import genetic_search
from clusterbench.algorithms.split_merge_search import NEGLIGIBLE, polish, search
from clusterbench.algorithms.validation import (
    check_choice,
    check_n_clusters,
    check_points,
    check_weights,
    random_generator,
)
from clusterbench.kernels.kmeans.lloyd import KMeansResult, lloyd

EFFORTS = ("fast", "thorough")
# A table of more than twice the larger of these is searched on a sample of that size.
SAMPLE_ROWS, SAMPLE_ROWS_PER_CLUSTER = 2**14, 128
# The thorough search takes a sample this many times as large as the fast one.
THOROUGH_SAMPLE = 4

# From rows and their weights to the cheapest centres found, and how many were tried.
Search = Callable[[np.ndarray, np.ndarray | None], tuple[np.ndarray, int]]


class SplitMergeKMeans(CentreClusterer):
    """k-means that escapes local optima by splitting costly clusters and merging cheap ones.

    The result is a fixed point of Lloyd's algorithm on all the rows, and is the same on any number
    of threads. It is not proven optimal.

    Parameters
    ----------
    n_clusters : int, default=8
    effort : {"fast", "thorough"}, default="fast"
        "thorough" goes on from the result of "fast" with a genetic search, so it never costs more
        with the same seed.
    random_state : int, Generator, RandomState or None, default=None

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    inertia_ : float
        The weighted sum of squared distances to the means of the clusters in `labels_`.
    n_iter_ : int
        The solutions tried, and the passes of Lloyd's algorithm after them.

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

    Fränti. Genetic algorithm with deterministic crossover for vector quantization. Pattern
    Recognition Letters 21(1), 2000 (a child merges its parents' centres)

    Gribel, Vidal. HG-means: a scalable hybrid genetic algorithm for minimum sum-of-squares
    clustering. Pattern Recognition 88, 2019 (a population of local optima, without clones)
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
        rng = random_generator(self.random_state)
        size = max(SAMPLE_ROWS, SAMPLE_ROWS_PER_CLUSTER * k)
        best = _solve(partial(search, k=k, rng=rng), points, weights, k, size, rng)
        if self.effort == "thorough" and k > 1 and best.cost > 0:
            breed = partial(genetic_search, start=best.centres, rng=rng)
            bred = _solve(breed, points, weights, k, THOROUGH_SAMPLE * size, rng)
            iterations = best.iterations + bred.iterations
            best = bred if bred.cost < (1 - NEGLIGIBLE) * best.cost else best
            best = best._replace(iterations=iterations)
        self._keep(best)
        return self


def _solve(
    find: Search,
    points: np.ndarray,
    weights: np.ndarray | None,
    k: int,
    sample_rows: int,
    rng: np.random.Generator,
) -> KMeansResult:
    """Search the table, or a sample if that is under half of it. Then converge on all the rows."""
    if len(points) > 2 * sample_rows:
        centres, tried = find(*coreset(points, weights, k, sample_rows, rng))
        result = lloyd(points, centres, weights=weights)
    else:
        centres, tried = find(points, weights)
        result = polish(points, weights, lloyd(points, centres, weights=weights))
    return result._replace(iterations=tried + result.iterations)
