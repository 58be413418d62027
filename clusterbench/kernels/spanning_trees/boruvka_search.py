"""A vector of points walk a kd-tree together, each to find its lightest edge out of its component.

The walk goes by float32 lengths, and only lists the points that pass some lane's limit. Those that
still do at the end are measured. If the list fills up, or the limits are mostly slack, float32 is
too coarse here: from then on each leaf is measured at once, and nodes must pass an exact test.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import distances_to_four, fill_block
from clusterbench.kernels.distances.euclidean import squared_lengths
from clusterbench.kernels.runtime.jit import helper, intrinsic
from clusterbench.kernels.runtime.simd import (
    LANES,
    broadcast,
    cast,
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
from clusterbench.kernels.spanning_trees.boruvka_state import Search
from clusterbench.kernels.spanning_trees.edges import NONE, keep_nearer
from clusterbench.kernels.spanning_trees.float32_positions import SLACK_SHARE, Frame
from clusterbench.kernels.spanning_trees.kdtree import LEAF

# The tree is no deeper than log(2**31) / log(32 / 31), as each cut takes off a 32nd at least.
MAX_DEPTH = 700
MAX_LISTED = 256
# (a + b)² ≤ a² × (1 + m) + b² × (1 + 1 / m) for any m, so a limit needs no square root.
_MARGIN = 2.0**-7


class Walk(NamedTuple):
    # For each lane: its place, its component, and its position, in float64 and float32.
    queries: np.ndarray
    own: np.ndarray
    block: np.ndarray
    block32: np.ndarray
    # The nodes that wait and the places that are listed, each with a vector of float32 lengths.
    stack: np.ndarray
    to_stack: np.ndarray
    listed: np.ndarray
    to_listed: np.ndarray


@helper
def lightest_edges(search: Search, walk: Walk, best: Any, leader: int) -> Any:
    """Each lane's lightest edge out, if one is no longer than `best`.

    Return its squared length, the place at its end or infinity, and the work done. The walk takes
    the `leader` point's side of each cut first.
    """
    tree, scale = search.tree, splat(search.frame.scale)
    fill_block(walk.block, search.points, walk.queries)
    fill_block(walk.block32, search.points32, walk.queries)
    gain, loss = _allowance(search.frame, walk.block32)
    limit = multiply_add(cast(best * scale * scale, np.float32), gain, loss)

    # The mixed nodes that hold the leader are hardly ever skipped, so they are not tested.
    node, depth, steps = np.uint32(0), np.uint64(0), 0
    while search.shared[node] == NONE and tree.right[node] != LEAF:
        left, right = np.uint32(node + 1), np.uint32(tree.right[node])
        node, far = (right, left) if leader >= tree.start[right] else (left, right)
        depth = _push(search, walk, limit, far, depth)
        steps += 2
    depth = _push(search, walk, limit, node, depth)

    best_row = nearest = splat(np.inf)
    count, too_coarse = np.uint64(0), False
    while depth or count:
        if not depth or count >= (1 if too_coarse else MAX_LISTED):
            best, best_row, nearest = _measure(search, walk, count, limit, best, best_row, nearest)
            count, too_coarse = np.uint64(0), True
            continue
        depth -= np.uint64(1)
        node = walk.stack[depth]
        if not lanes_less(load(walk.to_stack, depth * LANES), limit):
            continue
        if too_coarse and not _could_win(search, walk, node, best, best_row):
            continue
        if tree.right[node] != LEAF:
            left, right = np.uint32(node + 1), np.uint32(tree.right[node])
            right_first = search.points[leader, np.uint32(tree.feature[node])] > tree.cut[node]
            depth = _push(search, walk, limit, left if right_first else right, depth)
            depth = _push(search, walk, limit, right if right_first else left, depth)
            steps += 4
            continue
        steps += LANES
        for first in range(np.int64(tree.start[node]), np.int64(tree.stop[node]), 4):
            for at, squared32 in enumerate(distances_to_four(walk.block32, search.points32, first)):
                place = np.uint32(min(first + at, len(search.points32) - 1))
                squared32 = _unless_own(load(walk.own, 0), search.component[place], squared32)
                walk.listed[count] = place
                store(walk.to_listed, count * LANES, squared32)
                count += np.uint64(lanes_less(squared32, limit) != 0)
                limit = minimum(multiply_add(squared32, gain, loss), limit)
        too_coarse |= not lanes_less(loss + loss, limit)
    return best, nearest, steps


@helper
def _allowance(frame: Frame, block32: np.ndarray) -> Any:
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
def _push(search: Search, walk: Walk, limit: Any, node: int, depth: Any) -> Any:
    """Put a node on the stack if it passes, without a branch that would be mispredicted."""
    to_box = _squared_to_box(walk.block32, search.box32[node])
    to_box = _unless_own(load(walk.own, 0), search.shared[node], to_box)
    walk.stack[depth] = node
    store(walk.to_stack, depth * LANES, to_box)
    return depth + np.uint64(lanes_less(to_box, limit) != 0)


@helper
def _could_win(search: Search, walk: Walk, node: int, best: Any, best_row: Any) -> Any:
    """No edge into a node comes before (the distance to its box, its lowest row)."""
    to_box = _squared_to_box(walk.block, search.tree.box[node])
    to_box = _unless_own(load(walk.own, 0), search.shared[node], to_box)
    tied = where_equal(to_box, best, splat(np.float64(search.tree.lowest_row[node])), splat(np.nan))
    return lanes_less(to_box, best) | lanes_less(tied, best_row)


@helper
def _measure(
    search: Search, walk: Walk, count: Any, limit: Any, best: Any, best_row: Any, nearest: Any
) -> Any:
    kept = np.uint64(0)
    for at in range(count):
        walk.listed[kept] = walk.listed[at]
        kept += np.uint64(lanes_less(load(walk.to_listed, at * LANES), limit) != 0)
    for at in range(kept):
        place = walk.listed[at]
        squared = squared_lengths(walk.block, search.points[place])
        squared = _unless_own(load(walk.own, 0), search.component[place], squared)
        row = splat(np.float64(search.tree.row[place]))
        best, best_row = keep_nearer(best, best_row, squared, row)
        nearest = where_equal(best_row, row, splat(np.float64(place)), nearest)
    return best, best_row, nearest


@helper
def _squared_to_box(block: np.ndarray, box: np.ndarray) -> Any:
    """Summed as `squared_lengths` is, so even rounded it is never above one into the box."""
    total = splat(block.dtype.type(0))
    for feature in range(box.shape[1]):
        values = load(block, feature * LANES)
        step = values - minimum(maximum(values, splat(box[0, feature])), splat(box[1, feature]))
        total += step * step
    return total


@intrinsic
def _unless_own(typing: Any, own: Any, component: Any, squared: Any) -> Any:
    """`squared`, but NaN in the lanes whose `own` component this is. Components are integers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        same = builder.icmp_signed("==", args[0], broadcast(builder, args[1]))
        return builder.select(same, args[2].type(np.nan), args[2])

    return squared(own, own.dtype, squared), emit
