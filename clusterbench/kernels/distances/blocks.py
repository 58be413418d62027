"""Distances from a block of points, held one point a lane and one vector a feature.

Each squared distance is a sum of squared differences in feature order. So it loses nothing to a
large offset, and a point and a centre give the same bits in any block and in any kernel.
"""

from typing import Any

import numpy as np

from clusterbench.kernels.runtime.jit import helper
from clusterbench.kernels.runtime.simd import (
    LANES,
    cast,
    column_loader,
    load,
    maximum,
    minimum,
    multiply_add,
    prefetch,
    splat,
    store,
    where_less,
)

_load_one_column = column_loader(1)
_load_four_columns = column_loader(4)


@helper
def fill_block(block: np.ndarray, points: np.ndarray, rows: np.ndarray) -> None:
    """Put the points named by the first `LANES` of `rows` into `block`."""
    features, real = points.shape[1], block.dtype.type
    in_fours = features - features % 4
    for feature in range(0, in_fours, 4):
        first, second, third, fourth = _load_four_columns(points, rows, feature)
        store(block, feature * LANES, cast(first, real))
        store(block, (feature + 1) * LANES, cast(second, real))
        store(block, (feature + 2) * LANES, cast(third, real))
        store(block, (feature + 3) * LANES, cast(fourth, real))
    for feature in range(in_fours, features):
        store(block, feature * LANES, cast(_load_one_column(points, rows, feature)[0], real))


@helper
def name_rows(rows: np.ndarray, start: int, stop: int) -> None:
    """Name a block's worth of rows from `start`; lanes past `stop` repeat the last row."""
    for lane in range(LANES):
        rows[lane] = min(start + lane, stop - 1)


@helper
def name_some_rows(rows: np.ndarray, subset: np.ndarray, start: int) -> None:
    """The same for the rows listed in `subset`, from its place `start`."""
    for lane in range(LANES):
        rows[lane] = subset[np.uint64(min(start + lane, len(subset) - 1))]


@helper
def prefetch_rows(table: np.ndarray, rows: np.ndarray) -> None:
    """Start to bring the first `LANES` of `rows` into the cache, if there are so many."""
    if len(rows) < LANES:
        return
    width, cache_line = table.shape[1], 16 if table.itemsize == 4 else 8
    column = 0
    while column < width:
        for lane in range(LANES):
            prefetch(table, rows[lane] * width + column)
        column += cache_line


@helper
def prefetch_span(table: np.ndarray, first_row: int, count: int) -> None:
    """The same for `count` rows in a row, which need not exist."""
    width, cache_line = table.shape[1], 16 if table.itemsize == 4 else 8
    for offset in range(first_row * width, (first_row + count) * width, cache_line):
        prefetch(table, offset)


@helper
def _add_square(total: Any, values: Any, coordinate: float) -> Any:
    step = values - splat(coordinate)
    return multiply_add(step, step, total)


@helper
def distances_to_pair(block: np.ndarray, one: np.ndarray, other: np.ndarray) -> Any:
    """Squared distances to two centres: several sums at once keep the processor busy."""
    to_one = to_other = splat(0.0)
    for feature in range(len(one)):
        values = cast(load(block, feature * LANES), np.float64)
        to_one = _add_square(to_one, values, one[feature])
        to_other = _add_square(to_other, values, other[feature])
    return to_one, to_other


@helper
def distances_to_four(block: np.ndarray, centres: np.ndarray, first: int) -> Any:
    """The same for four centres in a row, in their float type. The last is repeated if need be."""
    last = len(centres) - 1
    a, b = centres[np.uint64(first)], centres[np.uint64(min(first + 1, last))]
    c, d = centres[np.uint64(min(first + 2, last))], centres[np.uint64(min(first + 3, last))]
    to_a = to_b = to_c = to_d = splat(centres.dtype.type(0))
    for feature in range(len(a)):
        values = load(block, feature * LANES)
        to_a = _add_square(to_a, values, a[feature])
        to_b = _add_square(to_b, values, b[feature])
        to_c = _add_square(to_c, values, c[feature])
        to_d = _add_square(to_d, values, d[feature])
    return to_a, to_b, to_c, to_d


@helper
def nearest_in_block(block: np.ndarray, centres: np.ndarray) -> Any:
    """The nearest and second-nearest centres (as floats), and the squared distances to them.

    Works in the float type of its arguments. Ties go to the lowest index. What a caller does not
    use is compiled away.
    """
    real, last = centres.dtype.type, len(centres) - 1
    ranking, index = unranked(real), splat(real(0))
    for at in range(0, len(centres), 4):
        to_a, to_b, to_c, to_d = distances_to_four(block, centres, at)
        ranking = rank(ranking, index, to_a)
        if at + 1 <= last:
            ranking = rank(ranking, index + splat(real(1)), to_b)
        if at + 2 <= last:
            ranking = rank(ranking, index + splat(real(2)), to_c)
        if at + 3 <= last:
            ranking = rank(ranking, index + splat(real(3)), to_d)
        index += splat(real(4))
    return ranking


@helper
def unranked(real: Any) -> Any:
    zero, infinity = splat(real(0)), splat(real(np.inf))
    return zero, zero, infinity, infinity


@helper
def rank(ranking: Any, index: Any, distance: Any) -> Any:
    """Take one more centre into the nearest two so far."""
    first, second, to_first, to_second = ranking
    second = where_less(distance, to_second, index, second)
    return (
        where_less(distance, to_first, index, first),
        where_less(distance, to_first, first, second),
        minimum(distance, to_first),
        minimum(maximum(distance, to_first), to_second),
    )
