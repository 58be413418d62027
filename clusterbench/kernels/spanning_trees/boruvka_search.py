"""A vector of points walk a kd-tree, each to find its lightest edge out of its component."""

from typing import Any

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
    where_equal,
)
from clusterbench.kernels.spanning_trees.boruvka_state import Search
from clusterbench.kernels.spanning_trees.edges import NONE, keep_nearer
from clusterbench.kernels.spanning_trees.kdtree import LEAF
from clusterbench.kernels.spanning_trees.kdtree_walk import (
    Walk,
    allowance,
    append_if_under,
    could_win,
    squared_to_box,
)
from clusterbench.kernels.spanning_trees.reachability import Cores, weights

MAX_LISTED = 256


@helper
def lightest_edges(search: Search, walk: Walk, own: Any, core: Any, best: Any, leader: int) -> Any:
    """Each lane's lightest edge out of its `own` component, if one is no heavier than `best`.

    Return its weight, the place at its end or infinity, and the work done. The walk takes the
    `leader` point's side of each cut first.
    """
    tree, scale = search.tree, splat(search.tree.frame.scale)
    fill_block(walk.block, tree.points, walk.queries)
    fill_block(walk.block32, tree.points32, walk.queries)
    gain, loss = allowance(tree.frame, walk.block32)
    limit = multiply_add(cast(best * scale * scale, np.float32), gain, loss)
    core32 = cast(core * scale * scale, np.float32)

    # The mixed nodes that hold the leader are hardly ever skipped, so they are not tested.
    node, depth, steps = np.uint32(0), np.uint64(0), 0
    while search.shared[node] == NONE and tree.right[node] != LEAF:
        left, right = np.uint32(node + 1), np.uint32(tree.right[node])
        node, far = (right, left) if leader >= tree.start[right] else (left, right)
        depth = _push(search, search.cores, walk, own, limit, far, depth)
        steps += 2
    depth = _push(search, search.cores, walk, own, limit, node, depth)

    found = best, splat(np.inf), splat(np.inf)
    count, too_coarse = np.uint64(0), False
    while depth or count:
        if not depth or count >= (1 if too_coarse else MAX_LISTED):
            found = _measure(search, search.cores, walk, own, core, count, limit, found)
            count, too_coarse = np.uint64(0), True
            continue
        depth -= np.uint64(1)
        node = walk.stack[depth]
        if not lanes_less(load(walk.to_stack, depth * LANES), limit):
            continue
        if too_coarse:
            to_box = squared_to_box(walk.block, tree.box[node])
            to_box = _unless_own(own, search.shared[node], to_box)
            if not could_win(to_box, tree.lowest_row[node], found[0], found[1]):
                continue
        if tree.right[node] != LEAF:
            left, right = np.uint32(node + 1), np.uint32(tree.right[node])
            right_first = tree.points[leader, np.uint32(tree.feature[node])] > tree.cut[node]
            near, far = (right, left) if right_first else (left, right)
            depth = _push(search, search.cores, walk, own, limit, far, depth)
            depth = _push(search, search.cores, walk, own, limit, near, depth)
            steps += 4
            continue
        steps += LANES
        for first in range(np.int64(tree.start[node]), np.int64(tree.stop[node]), 4):
            for at, squared32 in enumerate(distances_to_four(walk.block32, tree.points32, first)):
                place = np.uint32(min(first + at, len(tree.points32) - 1))
                squared32 = _raised32(squared32, core32, search.cores, place)
                squared32 = _unless_own(own, search.component[place], squared32)
                count = append_if_under(limit, walk.listed, walk.to_listed, count, place, squared32)
                limit = minimum(multiply_add(squared32, gain, loss), limit)
        too_coarse |= not lanes_less(loss + loss, limit)
    return found[0], found[2], steps


@helper
def _raised32(squared32: Any, core32: Any, cores: Cores | None, place: int) -> Any:
    """The weights of the edges to a place, as nearly as the limits need them."""
    if cores is None:
        return squared32
    return maximum(squared32, maximum(core32, splat(cores.squared32[place])))


@helper
def _push(
    search: Search, cores: Cores | None, walk: Walk, own: Any, limit: Any, node: int, depth: Any
) -> Any:
    to_box = squared_to_box(walk.block32, search.tree.box32[node])
    if cores is not None:
        to_box = maximum(to_box, splat(cores.least32[node]))
    to_box = _unless_own(own, search.shared[node], to_box)
    return append_if_under(limit, walk.stack, walk.to_stack, depth, node, to_box)


@helper
def _measure(
    search: Search,
    cores: Cores | None,
    walk: Walk,
    own: Any,
    core: Any,
    count: Any,
    limit: Any,
    found: Any,
) -> Any:
    """Update what is `found`: each lane's least weight, and the row and the place at its end."""
    best, best_row, nearest = found
    kept = np.uint64(0)
    for at in range(count):
        walk.listed[kept] = walk.listed[at]
        kept += np.uint64(lanes_less(load(walk.to_listed, at * LANES), limit) != 0)
    for at in range(kept):
        place = walk.listed[at]
        squared = squared_lengths(walk.block, search.tree.points[place])
        if cores is not None:
            squared = weights(squared, maximum(core, splat(cores.squared[place])))
        squared = _unless_own(own, search.component[place], squared)
        row = splat(np.float64(search.tree.row[place]))
        best, best_row = keep_nearer(best, best_row, squared, row)
        nearest = where_equal(best_row, row, splat(np.float64(place)), nearest)
    return best, best_row, nearest


@intrinsic
def _unless_own(typing: Any, own: Any, component: Any, squared: Any) -> Any:
    """`squared`, but NaN in the lanes whose `own` component this is. Components are integers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        same = builder.icmp_signed("==", args[0], broadcast(builder, args[1]))
        return builder.select(same, args[2].type(np.nan), args[2])

    return squared(own, own.dtype, squared), emit
