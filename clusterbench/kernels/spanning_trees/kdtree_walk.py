"""What the searches of a kd-tree have in common: a vector of points walk it together.

A walk goes by float32 lengths, and only lists the points that pass some lane's limit. Those that
still do at the end are measured. If the list fills up, or the limits are mostly slack, float32 is
too coarse here: from then on each leaf is measured at once, and nodes must pass an exact test.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    empty_vectors,
    lanes_less,
    load,
    maximum,
    minimum,
    multiply_add,
    splat,
    sqrt,
    store,
    where_equal,
)
from clusterbench.kernels.spanning_trees.float32_positions import SLACK_SHARE, Frame

# The tree is no deeper than log(2**31) / log(32 / 31), as each cut takes off a 32nd at least.
_MAX_DEPTH = 700
# (a + b)² ≤ a² × (1 + m) + b² × (1 + 1 / m) for any m, so a limit needs no square root.
_MARGIN = 2.0**-7


class Walk(NamedTuple):
    # For each lane: its place, and its position in float64 and float32.
    queries: np.ndarray
    block: np.ndarray
    block32: np.ndarray
    # The nodes that wait and the places that are listed, each with a vector of float32 lengths.
    stack: np.ndarray
    to_stack: np.ndarray
    listed: np.ndarray
    to_listed: np.ndarray


@jit
def new_walk(features: int, most_listed: int) -> Walk:
    return Walk(
        queries=np.empty(LANES, np.uint32),
        block=empty_vectors(features),
        block32=empty_vectors(features).view(np.float32),
        stack=np.empty(_MAX_DEPTH, np.uint32),
        to_stack=empty_vectors(np.int64(_MAX_DEPTH)).view(np.float32),
        listed=np.empty(most_listed + LANES, np.uint32),
        to_listed=empty_vectors(most_listed + LANES).view(np.float32),
    )


@helper
def allowance(frame: Frame, block32: np.ndarray) -> Any:
    """An edge no longer than another is, in float32, under its squared length × gain + loss.

    The other's length may be in float32 too, so the stretch and the slack count twice.
    """
    squared_size, twice = splat(np.float32(0)), frame.stretch**2
    for feature in range(len(frame.centre)):
        values = load(block32, feature * LANES)
        squared_size = multiply_add(values, values, squared_size)
    slack = sqrt(squared_size) * splat(np.float32(SLACK_SHARE)) + splat(np.float32(frame.underflow))
    loss = slack * slack * splat(np.float32(4 * twice * (2 + 1 / _MARGIN)))
    return splat(np.float32(twice**2 * (1 + _MARGIN))), loss


@helper
def append_if_under(
    limit: Any, items: np.ndarray, to_items: np.ndarray, count: Any, item: int, squared32: Any
) -> Any:
    """Add to the stack or the list, without a branch that would be mispredicted."""
    items[count] = item
    store(to_items, count * LANES, squared32)
    return count + np.uint64(lanes_less(squared32, limit) != 0)


@helper
def squared_to_box(block: np.ndarray, box: np.ndarray) -> Any:
    """Summed as `squared_lengths` is, so even rounded it is never above one into the box."""
    total = splat(block.dtype.type(0))
    for feature in range(box.shape[1]):
        values = load(block, feature * LANES)
        step = values - minimum(maximum(values, splat(box[0, feature])), splat(box[1, feature]))
        total += step * step
    return total


@helper
def could_win(to_box: Any, lowest_row: int, best: Any, best_row: Any) -> Any:
    """No edge into a node comes before (the exact distance to its box, its lowest row)."""
    tied = where_equal(to_box, best, splat(np.float64(lowest_row)), splat(np.nan))
    return lanes_less(to_box, best) | lanes_less(tied, best_row)
