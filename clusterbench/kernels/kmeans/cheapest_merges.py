"""Merge clusters one pair at a time, always the cheapest by Ward's criterion.

No merge makes another cheaper. So the price that a cluster last found stays a lower bound, and only
the cluster with the lowest bound has to look again.
"""

import numpy as np

from clusterbench.kernels.arrays.lanes import in_blocks, padded
from clusterbench.kernels.distances.euclidean import squared_lengths
from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    lane_min,
    lanes_less,
    load,
    lowest_lane,
    minimum,
    splat,
    store,
)

# The kernel returns to Python, where Ctrl-C is heard, after it has read about this many numbers.
_READS_PER_CALL = 2**27


def merge_cheapest(centres: np.ndarray, masses: np.ndarray, k: int) -> np.ndarray:
    """The k centres that are left. Clusters without mass go first."""
    centres, blocks, masses = centres.copy(), in_blocks(centres), padded(masses)
    bounds = np.where(masses > 0, 0.0, np.inf)
    while np.count_nonzero(masses) > k:
        _merge(centres, blocks, masses, bounds, k, 1 + _READS_PER_CALL // centres.size)
    return centres[np.argsort(masses == 0, kind="stable")[:k]]


@jit
def _merge(
    centres: np.ndarray,
    blocks: np.ndarray,
    masses: np.ndarray,
    bounds: np.ndarray,
    k: int,
    steps: int,
) -> None:
    prices, surplus = np.empty(len(masses)), np.count_nonzero(masses) - k
    while steps > 0 and surplus > 0:
        steps -= 1
        one = _lowest(bounds)
        for block in range(len(blocks)):
            store(prices, block * LANES, squared_lengths(blocks[block], centres[one]))
        mass = masses[one]
        for other in range(len(prices)):
            share = masses[other] / (mass + masses[other])
            prices[other] = prices[other] * mass * share if masses[other] else np.inf
        prices[one] = np.inf
        other = _lowest(prices)
        if prices[other] > bounds[one]:
            bounds[one] = prices[other]
            continue
        one, other = min(one, other), max(one, other)  # Only rounding decided which looked first.
        mass = masses[one] + masses[other]
        share = masses[other] / mass
        for feature in range(centres.shape[1]):
            centres[one, feature] += share * (centres[other, feature] - centres[one, feature])
            blocks[one // LANES, feature, one % LANES] = centres[one, feature]
        masses[one], masses[other], bounds[other] = mass, 0.0, np.inf
        surplus -= 1


@helper
def _lowest(values: np.ndarray) -> int:
    """`argmin`, in vectors."""
    lows = splat(np.inf)
    for first in range(0, len(values), LANES):
        lows = minimum(load(values, first), lows)
    least, first = splat(lane_min(lows)), 0
    while lanes_less(least, load(values, first)) == 2**LANES - 1:
        first += LANES
    return first + lowest_lane(~lanes_less(least, load(values, first)))
