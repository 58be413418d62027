"""Elkan's bounds, kept for blocks of points, which let a pass skip most centres.

On many features a point is nearly as close to its second centre as to its first, so Hamerly's one
bound skips few points. Most centres are still far from any given point, and Elkan (Using the
triangle inequality to accelerate k-means, 2003) keeps a lower bound for each to rule them out.

Here `LANES` rows in a row share those bounds, as they are measured together anyway. Each point has
a *radius*, within which its nearest centre lay. A centre's *margin* is how far it lies, at least,
outside the radii of all the block's points. The margin shrinks when the centre moves or a radius
grows, and the centre is measured again only once the margin is gone.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import prefetch_span, unranked
from clusterbench.kernels.distances.cosine_bounds import (
    SHORTEST,
    CosineBlock,
    Directions,
    bound_centres,
    settle,
    take_rows,
    upper_bound,
)
from clusterbench.kernels.distances.nearest_bounds import (
    DISTANCE_ERROR,
    MANY_FEATURES,
    Screen,
    cosine_distances,
)
from clusterbench.kernels.runtime.jit import helper
from clusterbench.kernels.runtime.simd import (
    LANES,
    lane_max,
    lane_min,
    lanes_less,
    load,
    lowest_lane,
    minimum,
    splat,
    sqrt,
    store,
)

# Below these, a block's own centres are too many of them, or measuring is cheaper than ruling out.
_FEWEST_CENTRES, _FEWEST_COORDINATES = 3 * LANES, 2**15
_MOST_MARGINS = 2**27  # 1 GiB.


class Margins(NamedTuple):
    """No pass updates the margins for the centres' moves: each is kept as the `travelled` at which
    it will be gone.
    """

    travelled: np.ndarray  # For each centre, the sum of its shifts.
    gone_at: np.ndarray  # By block and centre.
    radii: np.ndarray  # By block and lane.


def new_margins(blocks: int, k: int, features: int) -> Margins:
    """With no blocks if the margins would not pay, or would hold more numbers than the points."""
    fits = k <= LANES * features and blocks * k <= _MOST_MARGINS
    pays = (
        k >= _FEWEST_CENTRES and features >= MANY_FEATURES and k * features >= _FEWEST_COORDINATES
    )
    blocks = blocks if fits and pays else 0
    width = -(-k // LANES) * LANES
    return Margins(np.zeros(width), np.empty((blocks, width)), np.zeros((blocks, LANES)))


@helper
def forget_margins(margins: Margins, number: int, k: int) -> None:
    for centre in range(len(margins.travelled)):
        margins.gone_at[number, centre] = 0.0 if centre < k else np.inf


@helper
def list_margins(margins: Margins, number: int, above: float, most: float, into: np.ndarray) -> int:
    """List the centres whose margins for a block are within a range, and count them."""
    count = 0
    for at in range(0, len(margins.travelled), LANES):
        margin = load(margins.gone_at[number], at) - load(margins.travelled, at)
        lanes = lanes_less(splat(above), margin) & ~lanes_less(splat(most), margin)
        while lanes:
            into[np.uint64(count)] = at + lowest_lane(lanes)
            lanes &= lanes - 1
            count += 1
    return count


@helper
def screen_within_margins(
    margins: Margins,
    number: int,
    screen: Screen,
    block: CosineBlock,
    points: np.ndarray,
    directions: Directions,
    rows: np.ndarray,
    due: int,
) -> Any:
    """`screen_block` for block `number`, whose shortlist has the `due` centres with no margin."""
    take_rows(block, directions, rows)
    prefetch_span(directions.words, rows[0] + LANES, LANES)
    prefetch_span(margins.gone_at, number + 1, 1)
    listed, of_centres = block.shortlist, screen.directions
    ranking = bound_centres(block, of_centres, listed[:due], unranked(np.float64))
    radii = sqrt(upper_bound(block, of_centres, ranking[0], ranking[2]))
    radii = radii * splat(1 + DISTANCE_ERROR) + splat(4 * SHORTEST)
    growth = lane_max(radii * splat(1 + DISTANCE_ERROR) - load(margins.radii[number], 0))
    store(margins.radii[number], 0, radii)

    count = due + list_margins(margins, number, 0.0, growth, listed[due:])
    ranking = bound_centres(block, of_centres, listed[due:count], ranking)
    found = settle(block, points, rows, screen.centres, of_centres, listed[:count], ranking)
    nearest, upper, lower = cosine_distances(found)
    narrowest = _shrink_unlisted(margins, number, listed[:count], growth)
    _renew_listed(margins, number, listed[:count], block.lowers)
    return nearest, upper, minimum(lower, (radii + splat(narrowest)) * splat(1 - DISTANCE_ERROR))


@helper
def _shrink_unlisted(margins: Margins, number: int, listed: np.ndarray, growth: float) -> float:
    """Take the radii's growth off the margins of the other centres, and give the narrowest."""
    gone_at, narrowest = margins.gone_at[number], splat(np.inf)
    for centre in listed:
        gone_at[centre] = np.inf
    for at in range(0, len(gone_at), LANES):
        shrunk = (load(gone_at, at) - splat(growth)) * splat(1 - DISTANCE_ERROR)
        store(gone_at, at, shrunk)
        narrowest = minimum(narrowest, shrunk - load(margins.travelled, at))
    return lane_min(narrowest)


@helper
def _renew_listed(margins: Margins, number: int, listed: np.ndarray, lowers: np.ndarray) -> None:
    """An excess of squared distance is worth least on the widest radius, so one root will do."""
    radii = load(margins.radii[number], 0)
    widest = lane_max(radii)
    for centre in listed:
        excess = max(lane_min(load(lowers, centre * LANES) - radii * radii), 0.0)
        margin = np.sqrt(widest * widest + excess) * (1 - DISTANCE_ERROR) - widest - 4 * SHORTEST
        gone_at = (margins.travelled[centre] + margin) * (1 - DISTANCE_ERROR)
        margins.gone_at[number, centre] = gone_at if margin > 0 else 0.0
