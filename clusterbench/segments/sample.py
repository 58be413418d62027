"""The rows on which k is chosen and clusters are judged. No seed or order has a say in them."""

from dataclasses import dataclass

import numpy as np

from clusterbench.segments.order import fixed_order, reordered
from clusterbench.segments.prepared import Prepared

DEFAULT_MAX_K = 60
MOST_CLUSTERS = 500
"""More are not judged: time and memory grow with the square of their number."""
MOST_ROWS, MOST_CELLS, ROWS_PER_CLUSTER = 10_000, 500_000, 40
COMMON_SHARE = 0.01
FEW_VALUES, FREQUENT_SHARE = 20, 0.1


@dataclass(frozen=True, eq=False)
class Sample:
    points: np.ndarray
    rows: np.ndarray
    """Where the points lie in the table."""
    columns: np.ndarray
    """A number for each feature, which the features of one category share."""
    steps: np.ndarray
    """For each feature, the longest step from a common value to the next nearest."""
    has_few_values: np.ndarray
    """For each feature, whether it repeats a few values, or one (such as zero) very often."""


def draw_sample(prepared: Prepared, k: int) -> Sample:
    """Enough rows for up to k clusters."""
    points, width = prepared.points, prepared.points.shape[1]
    columns = np.arange(width)
    for column in prepared.columns:
        if column.is_category:
            columns[column.features] = column.features.start
    rows, features = fixed_order(points, prepared.feature_names)
    size = min(len(rows), max(min(MOST_ROWS, MOST_CELLS // width), ROWS_PER_CLUSTER * k))
    rows = np.random.default_rng(0).choice(rows, size, replace=False)
    points = reordered(points, rows, features)
    steps, has_few_values = map(np.array, zip(*map(_coarseness, points.T), strict=True))
    return Sample(points, rows, columns[features], steps, has_few_values)


def _coarseness(feature: np.ndarray) -> tuple[float, bool]:
    values, counts = np.unique(feature, return_counts=True)
    if len(values) == 1:
        return 0.0, True
    shares = (counts - 2) / len(feature)  # In a short table, two rows agree by chance.
    apart = np.diff(values)
    nearest = np.minimum(np.r_[np.inf, apart], np.r_[apart, np.inf])
    step = nearest.max(where=shares >= COMMON_SHARE, initial=np.median(apart))
    repeats_few = len(values) <= FEW_VALUES and np.median(shares) >= COMMON_SHARE
    return step, bool(repeats_few or shares.max() >= FREQUENT_SHARE)
