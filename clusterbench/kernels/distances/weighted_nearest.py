"""Each point's nearest centre, when every centre scales its squared distances by a factor."""

import numpy as np

from clusterbench.kernels.distances.blocks import distances_to_pair, fill_block, name_rows
from clusterbench.kernels.runtime.jit import frozen, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    empty_vectors,
    minimum,
    splat,
    store,
    where_less,
)
from clusterbench.kernels.runtime.threads import map_ranges


def weighted_nearest(points: np.ndarray, centres: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Ties go to the lowest index."""
    points, centres, factors = frozen(points), frozen(centres), frozen(factors)
    labels = np.empty(len(points), np.int32)
    map_ranges(
        lambda start, stop: _assign(points[start:stop], centres, factors, labels[start:stop]),
        len(points),
        LANES * (1 + 2**17 // (centres.size + 64)),
    )
    return labels


@jit
def _assign(
    points: np.ndarray, centres: np.ndarray, factors: np.ndarray, labels: np.ndarray
) -> None:
    block, found = empty_vectors(points.shape[1]), empty_vectors(1)
    rows = np.empty(LANES, np.int64)
    for at in range(0, len(points), LANES):
        name_rows(rows, at, len(points))
        fill_block(block, points, rows)
        best, least = splat(0.0), splat(np.inf)
        for one in range(0, len(centres), 2):
            other = min(one + 1, len(centres) - 1)
            to_one, to_other = distances_to_pair(block, centres[one], centres[other])
            for centre, distance in ((one, to_one), (other, to_other)):
                scaled = distance * splat(factors[centre])
                best = where_less(scaled, least, splat(np.float64(centre)), best)
                least = minimum(scaled, least)
        store(found, 0, best)
        for lane in range(min(LANES, len(points) - at)):
            labels[at + lane] = found[lane]
