"""Each point's nearest centres, and its distances to all of them."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import (
    distances_to_four,
    fill_block,
    name_rows,
    name_some_rows,
    nearest_in_block,
    prefetch_rows,
)
from clusterbench.kernels.distances.nearest_bounds import MANY_FEATURES, Screen, screen_of
from clusterbench.kernels.distances.shortlist import new_shortlist, rank_shortlist
from clusterbench.kernels.runtime.jit import frozen, frozen_floats, jit
from clusterbench.kernels.runtime.simd import LANES, empty_vectors, sqrt, store
from clusterbench.kernels.runtime.threads import map_ranges

_STEPS_WORTH_A_THREAD = 2**22
# A block's shortlist holds up to two centres for each of its points, so fewer gain nothing.
_MANY_CENTRES = 6 * LANES
_FEWEST_SCREENED_ROWS = 256  # In a task, which the screen would otherwise finish too soon.
_EVERY_ROW = frozen(np.empty(0), np.int64)


class Nearest(NamedTuple):
    """For each point, its two nearest centres and its squared distances to them."""

    first: np.ndarray
    second: np.ndarray
    to_first: np.ndarray
    to_second: np.ndarray

    def update(self, rows: np.ndarray, found: "Nearest") -> None:
        """Overwrite the entries of `rows`."""
        for column, values in zip(self, found, strict=True):
            column[rows] = values


def nearest_two(points: np.ndarray, centres: np.ndarray, rows: np.ndarray | None = None) -> Nearest:
    """Rank the centres for every point, or for those in `rows`. Ties go to the lowest index."""
    points, centres = frozen(points), frozen(centres)
    n = len(points if rows is None else rows)
    subset = _EVERY_ROW if rows is None else frozen(rows, np.int64)
    nearest = Nearest(np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n), np.empty(n))
    worth_a_screen = points.shape[1] >= MANY_FEATURES and min(n, len(centres)) >= _MANY_CENTRES
    screen = screen_of(centres) if worth_a_screen else None
    step = max(rows_per_task(n, centres), _FEWEST_SCREENED_ROWS * worth_a_screen)
    map_ranges(
        lambda start, stop: _rank_range(points, subset, centres, screen, start, stop, nearest),
        n,
        step,
    )
    return nearest


def distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The Euclidean distance from every point (a row) to every centre (a column)."""
    points, centres = frozen_floats(points), frozen(centres)
    table = np.empty((len(points), len(centres)))
    map_ranges(
        lambda start, stop: _measure(points[start:stop], centres, table[start:stop]),
        len(points),
        rows_per_task(len(points), centres),
    )
    return table


def rows_per_task(n: int, centres: np.ndarray) -> int:
    """Half of the rows or fewer, but enough to be worth waking a thread."""
    k, features = centres.shape
    steps = (k + 6) * (features + 4)  # Loading a point costs as much as a few centres.
    tasks = 1 if n * steps < _STEPS_WORTH_A_THREAD else 2 * (1 + n * steps // 2**24)
    return LANES * (1 + n // tasks // LANES)


@jit
def _rank_range(
    points: np.ndarray,
    subset: np.ndarray,
    centres: np.ndarray,
    screen: Screen | None,
    start: int,
    stop: int,
    nearest: Nearest,
) -> None:
    block, found = empty_vectors(points.shape[1]), np.empty((4, LANES))
    rows = np.empty(LANES, np.int64)
    if screen is not None:
        shortlist = new_shortlist(screen)
    for at in range(start, stop, LANES):
        if len(subset):
            name_some_rows(rows, subset, at)
            prefetch_rows(points, subset[at + LANES :])
        else:
            name_rows(rows, at, stop)
        fill_block(block, points, rows)
        if screen is None:
            ranking = nearest_in_block(block, centres)
        else:
            ranking = rank_shortlist(shortlist, screen, block, points, rows)
        for part, vector in enumerate(ranking):
            store(found, part * LANES, vector)
        for lane in range(min(LANES, stop - at)):
            row = np.uint64(at + lane)
            nearest.first[row], nearest.second[row] = found[0, lane], found[1, lane]
            nearest.to_first[row], nearest.to_second[row] = found[2, lane], found[3, lane]


@jit
def _measure(points: np.ndarray, centres: np.ndarray, table: np.ndarray) -> None:
    block, found = empty_vectors(points.shape[1]), np.empty((len(centres) + 3, LANES))
    rows = np.empty(LANES, np.int64)
    for at in range(0, len(points), LANES):
        name_rows(rows, at, len(points))
        fill_block(block, points, rows)
        for first in range(0, len(centres), 4):
            for member, squared in enumerate(distances_to_four(block, centres, first)):
                store(found, (first + member) * LANES, sqrt(squared))
        for lane in range(min(LANES, len(points) - at)):
            for centre in range(len(centres)):
                table[at + lane, centre] = found[centre, lane]
