"""Split-merge k-means: a local search for the lowest k-means cost."""

from typing import Any, Self

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.algorithms.coreset import coreset
from clusterbench.algorithms.split_merge_search import FAST, Effort, polish, search
from clusterbench.algorithms.validation import (
    check_choice,
    check_n_clusters,
    check_points,
    check_weights,
    random_generator,
)
from clusterbench.kernels.kmeans.lloyd import lloyd

EFFORTS = {"fast": FAST, "thorough": Effort(150, 24, 6, 2**16, 512)}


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
            centres, cycles = search(*coreset(points, weights, k, size, rng), k, effort, rng)
            result = lloyd(points, centres, weights=weights)
        else:
            centres, cycles = search(points, weights, k, effort, rng)
            result = polish(points, weights, lloyd(points, centres, weights=weights))
        self._keep(result._replace(iterations=cycles + result.iterations))
        return self
