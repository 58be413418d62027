"""The exact farthest pair of points, in linear memory."""

import numpy as np

from clusterbench.errors import InputError
from clusterbench.kernels.arrays.duplicate_rows import first_copies
from clusterbench.kernels.distances.blocks import distances_to_pair, fill_block, name_rows
from clusterbench.kernels.distances.nearest import nearest_two
from clusterbench.kernels.runtime.jit import frozen, jit
from clusterbench.kernels.runtime.simd import LANES, empty_vectors, maximum, splat, store
from clusterbench.kernels.runtime.threads import map_ranges

# Enough for any 200,000 points, and for millions in a few dimensions.
MAX_PAIRS = 200_000**2
_ROUNDING = 1e-9


def squared_distances_from(points: np.ndarray, origin: np.ndarray) -> np.ndarray:
    return nearest_two(points, origin[np.newaxis]).to_first


def farthest_pair(points: np.ndarray) -> tuple[int, int]:
    """The two rows farthest apart; the lowest pair among equals.

    Two points are no farther apart than the sum of their radii about the mean. So, with the points
    by falling radius, each need only meet those up to where that sum drops below a known distance.
    """
    radius = np.sqrt(squared_distances_from(points, points.mean(axis=0)))
    end = radius.argmax()
    for _ in range(2):
        distance = squared_distances_from(points, points[end])
        end = distance.argmax()
    known = np.sqrt(distance[end]) * (1 - _ROUNDING)

    rows = np.flatnonzero(radius + radius.max() >= known)
    rows = rows[first_copies(points[rows]) == np.arange(len(rows))]
    rows = rows[np.argsort(-radius[rows])]
    partners = np.searchsorted(-radius[rows], radius[rows] - known, side="right")
    if (pairs := int(partners.sum())) > MAX_PAIRS:
        raise InputError(
            f"finding the farthest two of {len(points):,} rows takes {pairs:,} comparisons, and "
            f"the limit is {MAX_PAIRS:,}; use a sample of the rows"
        )

    outer, farthest = frozen(points[rows]), np.empty(len(rows) + LANES)
    step = LANES * (1 + 2**19 // outer.size)
    map_ranges(
        lambda start, stop: _largest_distances(outer, partners, start, stop, farthest),
        len(rows),
        step,
    )
    one = rows[farthest[: len(rows)] == farthest[: len(rows)].max()].min()
    return int(one), int(squared_distances_from(points, points[one]).argmax())


@jit
def _largest_distances(
    points: np.ndarray, partners: np.ndarray, start: int, stop: int, farthest: np.ndarray
) -> None:
    """Each point's largest squared distance to the first `partners` points, or to a few more."""
    block, rows = empty_vectors(points.shape[1]), np.empty(LANES, np.int64)
    for at in range(start, stop, LANES):
        name_rows(rows, at, stop)
        fill_block(block, points, rows)
        largest, count = splat(0.0), partners[at]
        for other in range(0, count, 2):
            pair = distances_to_pair(block, points[other], points[min(other + 1, count - 1)])
            largest = maximum(largest, maximum(pair[0], pair[1]))
        store(farthest, at, largest)
