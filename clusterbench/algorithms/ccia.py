"""The cluster centre initialisation algorithm, `KMeans(init="ccia")`.

Khan and Ahmad. Cluster center initialization algorithm for K-means clustering. 2004.
doi:10.1016/j.patrec.2004.04.007

Our choices: a feature with at most k values is partitioned by value, and the clusters that this
leaves empty are refilled as in any run; a merge always leaves a candidate for each centre to come.
"""

import numpy as np
from scipy.special import ndtri

from clusterbench.errors import InputError
from clusterbench.kernels.distances.nearest import nearest_two
from clusterbench.kernels.kmeans.cluster_means import describe
from clusterbench.kernels.kmeans.lloyd import lloyd

# Each feature takes a run of k-means on all the features.
MAX_ROWS_BY_FEATURES_SQUARED = 10**12
# Merging compares all pairs of candidates.
MAX_CANDIDATES = 200_000
_MERGE_RADIUS = 1.5


def ccia(points: np.ndarray, k: int) -> np.ndarray:
    n, features = points.shape
    if n * features**2 > MAX_ROWS_BY_FEATURES_SQUARED:
        raise InputError(
            "CCIA runs k-means once for every feature, so rows × features² is limited to "
            f"{MAX_ROWS_BY_FEATURES_SQUARED:,}; X has {n:,} rows and {features:,} features"
        )
    groups = _groups(points, k)
    candidates = describe(points, groups, groups.max() + 1).means
    # Each feature's labels make k clusters, so there are never fewer than k candidates.
    return (_merged(candidates, k) if len(candidates) > k else candidates)[np.newaxis]


def _groups(points: np.ndarray, k: int) -> np.ndarray:
    """Number the rows by their strings of labels, one label a feature, in order of appearance."""
    groups, first_rows = np.zeros(len(points), np.int64), np.zeros(1, np.int64)
    for feature in np.flatnonzero(np.ptp(points, axis=0)).tolist():
        strings = groups * k + _labels_from(points, feature, k)
        _, first_rows, groups = np.unique(strings, return_index=True, return_inverse=True)
        if len(first_rows) > MAX_CANDIDATES:
            raise InputError(
                f"CCIA merges at most {MAX_CANDIDATES:,} candidate centres, as it compares all "
                f"pairs of them, and X gives {len(first_rows):,} or more; use a sample of the rows"
            )
        if len(first_rows) == len(points):
            break  # No further feature can split a group.
    return first_rows.argsort().argsort()[groups]


def _labels_from(points: np.ndarray, feature: int, k: int) -> np.ndarray:
    """k-means on one feature from its normal quantiles, then on all from that partition."""
    column = np.ascontiguousarray(points[:, feature])
    if len(values := np.unique(column)) <= k:
        labels = values.searchsorted(column)
    else:
        quantiles = column.mean() + column.std(ddof=1) * ndtri((np.arange(k) + 0.5) / k)
        labels = lloyd(column[:, np.newaxis], quantiles[:, np.newaxis]).labels
    sizes, means, _ = describe(points, labels, k)
    means[sizes == 0] = means[sizes.argmax()]  # A copy wins no point, so `lloyd` refills it.
    return lloyd(points, means).labels


def _merged(candidates: np.ndarray, k: int) -> np.ndarray:
    """Density-based condensation: k − 1 times, the densest spot's candidates become one centre."""
    centres = []
    gap = np.empty(len(candidates))  # Squared, to the nearest other candidate.
    stale = np.ones(len(candidates), bool)
    neighbour = np.empty(len(candidates), np.int64)
    for still_needed in range(k - 1, 0, -1):
        if stale.any():
            first, second, _, gap[stale] = nearest_two(candidates[stale], candidates)
            neighbour[stale] = np.where(first == np.flatnonzero(stale), second, first)
        densest = gap.argmin()
        distance = nearest_two(candidates, candidates[[densest]]).to_first
        near = np.flatnonzero(distance <= _MERGE_RADIUS**2 * gap[densest])
        near = near[distance[near].argsort(kind="stable")][: len(candidates) - still_needed]
        centres.append(candidates[near].mean(axis=0))

        left = np.ones(len(candidates), bool)
        left[near] = False
        candidates, gap, neighbour = candidates[left], gap[left], neighbour[left]
        stale, neighbour = ~left[neighbour], (left.cumsum() - 1)[neighbour]
    return np.array([*centres, candidates.mean(axis=0)])
