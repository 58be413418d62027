"""k-means from dense, well-separated starts, with the sparsest points set aside."""

from math import frexp, log
from typing import Any, Self

import numpy as np

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.algorithms.validation import (
    SMALLEST_DIFFERENCE,
    check_n_clusters,
    check_points,
    check_row_limit,
)
from clusterbench.kernels.arrays.checks import count_distinct
from clusterbench.kernels.distances.nearest import nearest_two
from clusterbench.kernels.distances.tau_radii import Radii
from clusterbench.kernels.kmeans.cluster_means import describe
from clusterbench.kernels.kmeans.lloyd import lloyd
from clusterbench.kernels.runtime.jit import frozen

MAX_ROWS = 200_000
# Under L1, two neighbourhoods that end at the same row often touch exactly. Rounding must not part
# them, or a shift of the data would change the centres.
_TOUCHING_MARGIN = 1 - 1e-9


class DissimilarityKMeans(CentreClusterer):
    """k-means from the centres of K disjoint dense neighbourhoods. Deterministic.

    The dissimilarity of two rows is their L1 distance once each feature is scaled by its range, and
    a row's τ-radius is its τ-th smallest dissimilarity. Time is quadratic in the rows, of which
    there may be 200,000; the dissimilarity matrix is never held.

    Parameters
    ----------
    n_clusters : int, default=8

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Every row's nearest centre, the outliers included.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The clusters' means without the outliers.
    initial_centers_ : ndarray of shape (n_clusters, n_features)
    outliers_ : ndarray of shape (n_outliers,)
        The rows that Lloyd's algorithm did not see, in rising order.
    tau_ : int
        The neighbourhood size that gave the initial centres.
    inertia_ : float
        The sum of squared distances to the means of the clusters in `labels_`, outliers included.
    n_iter_ : int

    Notes
    -----
    The formulas are reconstructed from the paper's prose and its results. It is silent on two
    cases. If no τ gives K centres, the largest τ that gave the most is kept, and each missing
    centre is the row most dissimilar to its nearest centre, outliers aside. If fewer than K
    distinct rows would be left without the outliers, there are no outliers.

    References
    ----------
    Li, Wei, Zhang and Liu. Improved K-means Algorithm Based on Dissimilarity Neighborhood. 2021.
    Article number 2096-4706(2021)07-0067-04.
    """

    def __init__(self, n_clusters: int = 8) -> None:
        self.n_clusters = n_clusters

    def fit(self, X: Any, y: Any = None) -> Self:
        points = check_points(self, X)
        check_row_limit(points, MAX_ROWS, "the dissimilarity method")
        n, k = len(points), check_n_clusters(self.n_clusters, points)

        # Section 1.1.2, step 1: τ starts at ⌊n/K⌋. Radii stands in for the dissimilarity matrix.
        radii = Radii(_scaled_by_range(points), n // k)
        centres: list[int] = []
        for tau in range(n // k, 0, -1):  # Step 6: with too few centres, lower τ and start again.
            # Step 2: each radius Ra(τ, i), and their mean (Definitions 1 to 3).
            radii.set_tau(tau)
            # Not in the paper: keep the τ with the most centres, in case none gives K.
            if len(found := _disjoint_centres(radii, k)) > len(centres):
                self.tau_, centres = tau, found
            if len(centres) == k:
                break

        # Section 1.2: the outliers are the q = K·⌊ln(n/K)⌋ rows with the largest radii.
        radii.set_tau(self.tau_)
        self.outliers_ = radii.largest(k * int(log(n / k)))
        inliers = frozen(np.delete(points, self.outliers_, axis=0))
        # Not in the paper: no outliers, if fewer than K distinct rows would be left.
        if count_distinct(inliers, k, SMALLEST_DIFFERENCE) < k:
            self.outliers_, inliers = self.outliers_[:0], points
        self.initial_centers_ = points[_completed(centres, radii, k, self.outliers_)]

        # Section 1.3, steps 1 to 4: k-means without the outliers.
        result = lloyd(inliers, self.initial_centers_)
        # Step 5: every row goes to its nearest centre.
        labels = nearest_two(points, result.centres).first
        cost = float(describe(points, labels, k).costs.sum())
        self._keep(result._replace(labels=labels, cost=cost))
        return self


def _scaled_by_range(points: np.ndarray) -> np.ndarray:
    """Section 1.1.1: once the features have one range, the L1 distance is the dissimilarity r.

    The common range is not 1, but the widest range divided by a power of two. That changes no
    comparison, and the widest features are scaled without rounding, so their ties stay exact. A
    constant feature becomes zero.
    """
    shifted = points - points.min(axis=0)
    ranges = shifted.max(axis=0)
    return shifted / np.where(ranges > 0, ranges / (frexp(ranges.max())[0] or 1), 1)


def _disjoint_centres(radii: Radii, k: int) -> list[int]:
    """Steps 3 to 7 at one τ: by rising radius, up to k rows whose neighbourhoods do not touch."""
    # Step 3: the row with the smallest radius is the first centre.
    centres = [radii.smallest()]
    # Step 4: a later row j must have a radius under the mean.
    limits = np.full(len(radii), radii.mean)
    while len(centres) < k:  # Step 7.
        # Step 5: and for every centre z, Ra(j) < r(j, z) − Ra(z). The limits hold the earlier
        # centres' bounds already, so only the newest is added.
        z = centres[-1]
        np.minimum(limits, radii.distances(z) * _TOUCHING_MARGIN - radii.of(z), out=limits)
        if (j := radii.smallest_under(limits)) is None:
            break  # To step 6.
        centres.append(j)
    return centres


def _completed(centres: list[int], radii: Radii, k: int, outliers: np.ndarray) -> list[int]:
    """Not in the paper: add the rows farthest from the centres until there are k."""
    if len(centres) == k:
        return centres
    centres, to_nearest = centres.copy(), np.full(len(radii), np.inf)
    to_nearest[outliers] = -1
    for at in range(k - 1):
        np.minimum(to_nearest, radii.distances(centres[at]), out=to_nearest)
        if at + 1 == len(centres):
            centres.append(int(to_nearest.argmax()))
    return centres
