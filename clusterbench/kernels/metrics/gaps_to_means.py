"""The gaps from points to their clusters' reference points, for the metrics of large tables."""

import numpy as np

from clusterbench.kernels.runtime.jit import frozen, frozen_floats, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    cast,
    lane_sum,
    load,
    multiply_add,
    splat,
    store,
)
from clusterbench.kernels.runtime.threads import map_ranges


def measure_gaps(
    points: np.ndarray, codes: np.ndarray, anchors: np.ndarray, shifts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """With gap = point − anchor − shift: each cluster's sum of gaps, and each gap's square."""
    points, codes, squares = frozen_floats(points), frozen(codes, np.int64), np.empty(len(points))
    anchors, shifts = frozen(anchors), frozen(shifts)

    def task(start: int, stop: int) -> np.ndarray:
        sums, rows = np.zeros(anchors.shape), slice(start, stop)
        _measure(points[rows], codes[rows], anchors, shifts, sums, squares[rows])
        return sums

    step = max(2**19 // points.shape[1], 16 * len(anchors))
    return np.sum(map_ranges(task, len(points), step), axis=0), squares


@jit
def _measure(
    points: np.ndarray,
    codes: np.ndarray,
    anchors: np.ndarray,
    shifts: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    features = points.shape[1]
    in_vectors = features // LANES * LANES
    for row, cluster in enumerate(codes):
        totals = splat(0.0)
        for feature in range(0, in_vectors, LANES):
            at, values = cluster * features + feature, load(points, row * features + feature)
            gaps = cast(values, np.float64) - load(anchors, at) - load(shifts, at)
            store(sums, at, load(sums, at) + gaps)
            totals = multiply_add(gaps, gaps, totals)
        squares[row] = lane_sum(totals)
        for feature in range(in_vectors, features):
            gap = points[row, feature] - anchors[cluster, feature] - shifts[cluster, feature]
            sums[cluster, feature] += gap
            squares[row] += gap * gap
