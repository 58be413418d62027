"""MinMax k-means: k-means that holds down the cost of its costliest cluster."""

from typing import Any, Self

import numpy as np

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.algorithms.starts import random_rows
from clusterbench.algorithms.validation import check_n_clusters, check_points, random_generator
from clusterbench.kernels.distances.weighted_nearest import weighted_nearest
from clusterbench.kernels.kmeans.cluster_means import describe
from clusterbench.kernels.kmeans.lloyd import KMeansResult, lloyd

EXPONENT_STEP = 0.01
MAX_STEPS = 50
MEMORY = 0.3
TOLERANCE = 1e-6
MAX_ITER = 500


class MinMaxKMeans(CentreClusterer):
    """k-means with a weight w on each cluster that grows with its cost, so that it sheds rows.

    A row goes to the cluster with the least w^p × squared distance. The exponent p rises from 0 by
    0.01 an iteration to at most 0.5, and the weights keep 0.3 of their last value. The start is k
    random rows, the same as for `KMeans(init="random")` with that seed.

    Parameters
    ----------
    n_clusters : int, default=8
    random_state : int, Generator, RandomState or None, default=None

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        With `weights_` and `exponent_`, what gave `labels_`; `predict` uses the same three.
    weights_ : ndarray of shape (n_clusters,)
    exponent_ : float
    inertia_ : float
        The plain k-means cost of `labels_`, which is not what this method minimises.
    n_iter_ : int

    Notes
    -----
    The paper gives up if a cluster has under two rows even at p = 0. Here plain k-means then runs
    from the same start, with equal weights.

    References
    ----------
    Tzortzis and Likas. The MinMax k-Means clustering algorithm. 2014.
    doi:10.1016/j.patcog.2014.01.015
    """

    def __init__(self, n_clusters: int = 8, *, random_state: Any = None) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        points = check_points(self, X)
        k = check_n_clusters(self.n_clusters, points)
        start = random_rows(points, None, k, 1, random_generator(self.random_state))[0]
        found = _minmax(points, start) or (lloyd(points, start), np.full(k, 1 / k), 0.0)
        clustering, self.weights_, self.exponent_ = found
        self._keep(clustering)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster with the least weighted distance to each row."""
        points = self._new_points(X)
        return weighted_nearest(points, self.cluster_centers_, self.weights_**self.exponent_)


def _minmax(
    points: np.ndarray, centres: np.ndarray
) -> tuple[KMeansResult, np.ndarray, float] | None:
    """The result with the weights and exponent that gave it, or None if even p = 0 fails."""
    k = len(centres)
    weights, exponent, objective = np.full(k, 1 / k), 0.0, np.inf
    # The centres and weights at each lower exponent: they give that step's labels again.
    steps: list[tuple[np.ndarray, np.ndarray]] = []
    rising = True
    for iteration in range(1, MAX_ITER + 1):
        while True:
            labels = weighted_nearest(points, centres, weights**exponent)
            sizes, means, costs = describe(points, labels, k)
            if sizes.min() > 1:
                break
            if not steps:
                return None
            (centres, weights), rising = steps.pop(), False
            exponent = len(steps) * EXPONENT_STEP
        found = KMeansResult(labels, centres, iteration, float(costs.sum())), weights, exponent
        if costs.max() == 0:
            break

        if rising and len(steps) < MAX_STEPS:
            steps.append((centres, weights))
            exponent = len(steps) * EXPONENT_STEP
        shares = (costs / costs.max()) ** (1 / (1 - exponent))
        centres, weights = means, MEMORY * weights + (1 - MEMORY) * shares / shares.sum()

        before, objective = objective, weights**exponent @ costs
        if abs(objective - before) < TOLERANCE * objective:
            break
    return found
