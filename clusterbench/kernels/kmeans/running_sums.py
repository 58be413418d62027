"""Clusters' running sums, kept in two floats each so that taking a point out undoes putting it in.

A cluster's sums are a 2 × (features + 1) array: the rounded sums above what their rounding lost,
with the weight in the last column. They hold about 32 digits, so a mean is all but always the
correctly rounded one, whatever the data's offset and the order of the points.
"""

from typing import Any

import numpy as np
from numba import types

from clusterbench.kernels.arrays.weights import weight_of
from clusterbench.kernels.distances.euclidean import quick_squared_distance
from clusterbench.kernels.runtime.jit import helper, intrinsic


@intrinsic
def _fused(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    real = types.float64
    return real(real, real, real), lambda context, builder, signature, args: builder.fma(*args)


@helper
def _add(sums: np.ndarray, column: int, value: float, lost: float) -> None:
    """Knuth's two-sum: what the addition rounds away is known exactly, and is kept below."""
    before = sums[0, column]
    after = before + value
    taken = after - before
    sums[0, column] = after
    sums[1, column] += (before - (after - taken)) + (value - taken) + lost


@helper
def add_point(sums: np.ndarray, point: np.ndarray, weight: float) -> None:
    """Put a point in or, with its weight negated, take it out."""
    for feature in range(len(point)):
        value = weight * point[feature]
        _add(sums, feature, value, _fused(weight, point[feature], -value))
    _add(sums, len(point), weight, 0.0)


@helper
def drain_into(source: np.ndarray, sums: np.ndarray) -> None:
    """Add `source` to `sums`, and leave it empty."""
    for column in range(sums.shape[1]):
        _add(sums, column, source[0, column], source[1, column])
        source[0, column] = source[1, column] = 0.0


@helper
def clear(sums: np.ndarray) -> None:
    for column in range(sums.shape[1]):
        sums[0, column] = sums[1, column] = 0.0


@helper
def magnitudes(sums: np.ndarray) -> tuple[float, float]:
    """The size of the summed points, and their weight."""
    total = 0.0
    for feature in range(sums.shape[1] - 1):
        total += abs(sums[0, feature])
    return total, sums[0, -1]


@helper
def write_mean(sums: np.ndarray, mean: np.ndarray) -> None:
    weight, lost_weight = sums[0, len(mean)], sums[1, len(mean)]
    inverse = 1.0 / (weight + lost_weight)
    for feature in range(len(mean)):
        guess = (sums[0, feature] + sums[1, feature]) * inverse
        left = _fused(-guess, weight, sums[0, feature]) + sums[1, feature] - guess * lost_weight
        mean[feature] = guess + left * inverse


@helper
def cost_about(
    means: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    start: int,
    stop: int,
) -> float:
    """The weighted squared distances from a range of points to their clusters' means, summed."""
    total = 0.0
    for row in range(np.uint64(start), np.uint64(stop)):
        mean = means[np.uint32(labels[row])]
        total += weight_of(weights, row) * quick_squared_distance(points[row], mean)
    return total
