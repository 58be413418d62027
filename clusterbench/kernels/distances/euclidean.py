"""Squared Euclidean distances from one point, for kernels."""

from typing import Any

import numpy as np

from clusterbench.kernels.runtime.jit import helper
from clusterbench.kernels.runtime.simd import LANES, cast, lane_sum, load, splat


@helper
def squared_distance(point: np.ndarray, centre: np.ndarray) -> float:
    """Summed in feature order with nothing fused, so the bits are the same on every processor."""
    total = 0.0
    for feature in range(len(point)):
        step = point[feature] - centre[feature]
        total += step * step
    return total


@helper
def quick_squared_distance(point: np.ndarray, centre: np.ndarray) -> float:
    """The same but for the last bits, and several times faster on long rows (contiguous only)."""
    in_vectors = len(point) // LANES * LANES
    if not in_vectors:
        return squared_distance(point, centre)
    totals = splat(0.0)
    for feature in range(0, in_vectors, LANES):
        steps = cast(load(point, feature), np.float64) - load(centre, feature)
        totals += steps * steps
    return lane_sum(totals) + squared_distance(point[in_vectors:], centre[in_vectors:])


@helper
def squared_lengths(block: np.ndarray, point: np.ndarray) -> Any:
    """From a point to each lane of a block, with the very bits of `squared_distance`.

    Rounding decides which edges tie, so nothing here is fused: every processor gives the same.
    """
    total = splat(0.0)
    for feature in range(len(point)):
        step = load(block, feature * LANES) - splat(point[feature])
        total += step * step
    return total
