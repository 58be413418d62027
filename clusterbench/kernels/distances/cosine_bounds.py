"""Bounds on distances in many dimensions, from lengths and 16-bit directions.

By the law of cosines, ‖x − c‖² = ‖x‖² + ‖c‖² − 2‖x‖‖c‖ cos θ. Unit vectors rounded to 16 bits give
cos θ to within a known error, from a quarter of the memory and of the arithmetic. Where that leaves
the nearest centre in doubt, the few centres in question are measured in full.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import fill_block, rank, unranked
from clusterbench.kernels.distances.euclidean import quick_squared_distance
from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    cast,
    empty_vectors,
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


class CosineBlock(NamedTuple):
    """One thread's working memory: a block of points, and what is known of their distances."""

    words: np.ndarray
    lengths: np.ndarray
    lowers: np.ndarray  # For each centre, a vector of lower bounds on the squared distances.
    every_centre: np.ndarray
    shortlist: np.ndarray  # Room for the caller's own list of centres.
    lanes: np.ndarray


def new_directions(rows: int, features: int) -> Directions:
    return Directions(np.empty((rows, (features + 1) // 2), np.float32), np.empty(rows))


@jit
def new_cosine_block(of_centres: Directions) -> CosineBlock:
    k, words = of_centres.words.shape
    every_centre = np.empty(k, np.uint32)
    for centre in range(k):
        every_centre[centre] = centre
    return CosineBlock(
        empty_vectors(words).view(np.float32),
        np.empty(LANES),
        empty_vectors(k),
        every_centre,
        np.empty(k, np.uint32),
        np.empty(LANES),
    )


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
def take_rows(block: CosineBlock, of_points: Directions, rows: np.ndarray) -> None:
    """Put the first `LANES` of `rows` into the block."""
    fill_block(block.words, of_points.words, rows)
    for lane in range(LANES):
        block.lengths[lane] = of_points.lengths[rows[lane]]


@helper
def bound_centres(
    block: CosineBlock, of_centres: Directions, listed: np.ndarray, ranking: Any
) -> Any:
    """Fill in the block's `lowers` for the listed centres, and take those into `ranking`."""
    length, error = load(block.lengths, 0), _cosine_error(of_centres)
    for first in range(0, len(listed), GROUP):
        products = dot_products(block.words, of_centres.words, listed[first:])
        for member in range(GROUP):
            if first + member < len(listed):
                centre = listed[np.uint64(first + member)]
                other = splat(of_centres.lengths[centre])
                factor = multiply_add(products[member], splat(-2 / _UNIT**2), splat(-2 * error))
                lower = multiply_add(other, multiply_add(length, factor, other), length * length)
                store(block.lowers, centre * LANES, lower)
                ranking = rank(ranking, splat(np.float64(centre)), lower)
    return ranking


@helper
def upper_bound(block: CosineBlock, of_centres: Directions, centre: Any, lower: Any) -> Any:
    """The upper bound that goes with each lane's lower bound for a centre of its own."""
    store(block.lanes, 0, centre)
    for lane in range(LANES):
        block.lanes[lane] = of_centres.lengths[np.uint32(block.lanes[lane])]
    width = splat(4 * _cosine_error(of_centres)) * load(block.lengths, 0) * load(block.lanes, 0)
    return maximum(lower + width, splat(0.0))


@helper
def settle(
    block: CosineBlock,
    points: np.ndarray,
    rows: np.ndarray,
    centres: np.ndarray,
    of_centres: Directions,
    listed: np.ndarray,
    ranking: Any,
) -> Any:
    """From the ranking of the listed centres: for each lane a centre, an upper bound on the squared
    distance to it, and a lower bound on that to the others.
    """
    nearest, _, lowest, others = ranking
    upper = upper_bound(block, of_centres, nearest, lowest)
    if lanes_less(others, upper):
        doubt, ranking = where_less(others, upper, upper, splat(-np.inf)), unranked(np.float64)
        for centre in listed:
            lanes = lanes_less(load(block.lowers, centre * LANES), doubt)
            while lanes:
                lane = lowest_lane(lanes)
                lanes &= lanes - 1
                distance = quick_squared_distance(points[rows[lane]], centres[centre])
                block.lowers[centre * LANES + lane] = distance
            ranking = rank(ranking, splat(np.float64(centre)), load(block.lowers, centre * LANES))
        nearest, _, lowest, raised = ranking
        upper, others = where_less(others, upper, lowest, upper), raised
    return nearest, maximum(upper, splat(0.0)), maximum(others, splat(0.0))


@helper
def _cosine_error(directions: Directions) -> float:
    # Rounding moves each unit vector by at most half a step in each feature.
    vector_error = 0.501 * np.sqrt(2 * directions.words.shape[1]) / _UNIT
    return vector_error * (2 + vector_error)
