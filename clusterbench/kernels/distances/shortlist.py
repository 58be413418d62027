"""The two nearest of many centres on many features: `cosine_bounds` leaves a few to measure."""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import distances_to_pair, rank, unranked
from clusterbench.kernels.distances.cosine_bounds import (
    SHORTEST,
    CosineBlock,
    Directions,
    bound_centres,
    encode,
    new_cosine_block,
    take_rows,
    upper_bound,
)
from clusterbench.kernels.distances.nearest_bounds import DISTANCE_ERROR, Screen
from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.simd import LANES, lanes_less, load, maximum, splat


class Shortlist(NamedTuple):
    """One thread's working memory."""

    block: CosineBlock
    of_points: Directions


@jit
def new_shortlist(screen: Screen) -> Shortlist:
    words = np.empty((LANES, screen.directions.words.shape[1]), np.float32)
    return Shortlist(new_cosine_block(screen.directions), Directions(words, np.empty(LANES)))


@helper
def rank_shortlist(
    shortlist: Shortlist, screen: Screen, filled: np.ndarray, points: np.ndarray, rows: np.ndarray
) -> Any:
    """The very result of `nearest_in_block`, for a block `filled` with `rows` of `points`.

    There must be at least `LANES` centres.
    """
    (block, of_points), of_centres = shortlist, screen.directions
    for lane in range(LANES):
        encode(of_points, lane, points[rows[lane]], screen.origin)
    take_rows(block, of_points, block.every_centre)
    first, second, to_first, to_second = bound_centres(
        block, of_centres, block.every_centre, unranked(np.float64)
    )
    limit = maximum(
        upper_bound(block, of_centres, first, to_first),
        upper_bound(block, of_centres, second, to_second),
    )
    limit, count = limit * splat(1 + DISTANCE_ERROR) + splat((4 * SHORTEST) ** 2), 0
    for centre in block.every_centre:
        block.shortlist[count] = centre
        count += lanes_less(load(block.lowers, centre * LANES), limit) != 0
    ranking = unranked(np.float64)
    for at in range(0, count, 2):
        one, other = block.shortlist[at], block.shortlist[min(at + 1, count - 1)]
        to_one, to_other = distances_to_pair(filled, screen.centres[one], screen.centres[other])
        ranking = rank(ranking, splat(np.float64(one)), to_one)
        if other != one:
            ranking = rank(ranking, splat(np.float64(other)), to_other)
    return ranking
