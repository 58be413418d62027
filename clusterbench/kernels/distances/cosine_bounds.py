"""Bounds on distances in many dimensions, from lengths and 16-bit directions.

By the law of cosines, ‖x − c‖² = ‖x‖² + ‖c‖² − 2‖x‖‖c‖ cos θ. Unit vectors rounded to 16 bits give
cos θ to within a known error, from a quarter of the memory and of the arithmetic. Where that leaves
the nearest centre in doubt, the few centres in question are measured in full.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import fill_block, rank, unranked
from clusterbench.kernels.distances.euclidean import quick_squared_distance
from clusterbench.kernels.runtime.jit import helper
from clusterbench.kernels.runtime.simd import (
    LANES,
    cast,
    lanes_less,
    load,
    lowest_lane,
    maximum,
    multiply_add,
    splat,
    store,
    where_less,
)
from clusterbench.kernels.runtime.simd_int16 import GROUP, dot_products, store_rounded

_UNIT = 2.0**15 - 1
# A row this near the origin is taken to be on it, because its square is about to underflow.
SHORTEST = 1e-140


class Directions(NamedTuple):
    """Rows of at least `LANES` features, as seen from an origin."""

    words: np.ndarray
    lengths: np.ndarray


def new_directions(rows: int, features: int) -> Directions:
    """Room for whole groups of rows. Those to spare are infinitely far away."""
    room = -(-rows // GROUP) * GROUP
    directions = Directions(np.empty((room, (features + 1) // 2), np.float32), np.empty(room))
    directions.lengths[rows:] = np.inf
    return directions


@helper
def encode(directions: Directions, row: int, point: np.ndarray, origin: np.ndarray) -> None:
    length = np.sqrt(quick_squared_distance(point, origin))
    directions.lengths[row] = length if length > SHORTEST else 0.0
    scale, words = splat(_UNIT / length if length > SHORTEST else 0.0), directions.words[row]
    words[-1] = 0  # An odd number of features leaves half of it unused.
    for start in range(0, len(point), LANES):
        at = min(start, len(point) - LANES)
        store_rounded(words, at, (cast(load(point, at), np.float64) - load(origin, at)) * scale)


@helper
def bound_block(
    points: np.ndarray,
    of_points: Directions,
    rows: np.ndarray,
    centres: np.ndarray,
    of_centres: Directions,
    block: np.ndarray,
    lowers: np.ndarray,
) -> Any:
    """For the first `LANES` of `rows`: a centre, an upper bound on the squared distance to it, and
    a lower bound on that to any other. `block` and `lowers`, a vector a centre, are working memory.
    """
    # Rounding moves each unit vector by at most half a step in each feature.
    vector_error = 0.501 * np.sqrt(points.shape[1]) / _UNIT
    cosine_error = vector_error * (2 + vector_error)
    fill_block(block, of_points.words, rows)
    for lane in range(LANES):
        lowers[lane] = of_points.lengths[rows[lane]]
    length, ranking = load(lowers, 0), unranked(np.float64)
    for first in range(0, len(centres), GROUP):
        products = dot_products(block, of_centres.words, first)
        for member in range(GROUP):
            centre = first + member
            other = splat(of_centres.lengths[np.uint64(centre)])
            factor = multiply_add(products[member], splat(-2 / _UNIT**2), splat(-2 * cosine_error))
            lower = multiply_add(other, multiply_add(length, factor, other), length * length)
            store(lowers, (centre + 1) * LANES, lower)
            ranking = rank(ranking, splat(np.float64(centre)), lower)
    nearest, _, lowest, others = ranking
    store(lowers, 0, nearest)
    for lane in range(LANES):
        lowers[lane] = of_centres.lengths[np.uint32(lowers[lane])]
    upper = lowest + splat(4 * cosine_error) * length * load(lowers, 0)
    if lanes_less(others, upper):
        doubt = where_less(others, upper, upper, splat(-np.inf))
        nearest, _, lowest, raised = _measure_below(doubt, points, rows, centres, lowers[LANES:])
        upper, others = where_less(others, upper, lowest, upper), raised
    return nearest, maximum(upper, splat(0.0)), maximum(others, splat(0.0))


@helper
def _measure_below(
    limit: Any, points: np.ndarray, rows: np.ndarray, centres: np.ndarray, lowers: np.ndarray
) -> Any:
    """Rank the centres again, with true distances in place of the lower bounds under the limit."""
    ranking = unranked(np.float64)
    for centre in range(len(centres)):
        lanes = lanes_less(load(lowers, centre * LANES), limit)
        while lanes:
            lane = lowest_lane(lanes)
            lanes &= lanes - 1
            distance = quick_squared_distance(points[rows[lane]], centres[centre])
            lowers[centre * LANES + lane] = distance
        ranking = rank(ranking, splat(np.float64(centre)), load(lowers, centre * LANES))
    return ranking
