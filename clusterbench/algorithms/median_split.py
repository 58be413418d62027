"""A stand-in for the divisive k-means of Cao, Tang and Chen, built from their abstract."""

from typing import Any, Self

import numpy as np

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.algorithms.validation import check_n_clusters, check_points
from clusterbench.kernels.distances.farthest_pair import farthest_pair, squared_distances_from
from clusterbench.kernels.kmeans.cluster_means import describe
from clusterbench.kernels.kmeans.lloyd import lloyd


class MedianSplitKMeans(CentreClusterer):
    """Grow from one cluster to k, each time splitting the costliest. Deterministic.

    This is a stand-in built from the abstract of Cao, Tang and Chen (2020), not their method.

    A cluster is split at its two farthest rows. Among the rows within half that distance of each,
    the one at the upper median distance becomes a centre, and Lloyd's algorithm runs on all the
    data. The search for the farthest rows is quadratic at worst: it takes any 200,000 rows, and
    more if it can rule out enough pairs.

    Parameters
    ----------
    n_clusters : int, default=8

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    inertia_ : float
    n_iter_ : int
        The passes of Lloyd's algorithm after the last split.

    References
    ----------
    Cao, Tang and Chen. 2020. doi:10.11907/rjdk.201478
    """

    def __init__(self, n_clusters: int = 8) -> None:
        self.n_clusters = n_clusters

    def fit(self, X: Any, y: Any = None) -> Self:
        points = check_points(self, X)
        k = check_n_clusters(self.n_clusters, points)
        result = lloyd(points, _median_seeds(points) if k > 1 else points[:1])
        for count in range(2, k):
            costs = describe(points, result.labels, count).costs
            costliest = np.argmax(costs >= costs.max() * (1 - 1e-12))  # Rounding breaks no tie.
            one, other = _median_seeds(points[result.labels == costliest])
            centres = np.vstack([result.centres, other])
            centres[costliest] = one
            result = lloyd(points, centres)
        self._keep(result)
        return self


def _median_seeds(members: np.ndarray) -> np.ndarray:
    seeds = []
    for end in farthest_pair(members):
        squared = squared_distances_from(members, members[end])
        near = np.flatnonzero(squared <= squared.max() / 4)
        seeds.append(near[squared[near].argsort(kind="stable")[len(near) // 2]])
    return members[seeds]
