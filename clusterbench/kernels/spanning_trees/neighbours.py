"""Each row's exact nearest neighbours. The points of a leaf walk the kd-tree together."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterbench.kernels.distances.blocks import distances_to_four, fill_block, name_rows
from clusterbench.kernels.runtime.jit import frozen, helper, jit
from clusterbench.kernels.runtime.simd import LANES, lanes_less, load, multiply_add, splat
from clusterbench.kernels.runtime.threads import map_ranges
from clusterbench.kernels.spanning_trees.kdtree import LEAF, KdTree, build_kdtree
from clusterbench.kernels.spanning_trees.kdtree_walk import (
    Walk,
    allowance,
    append_if_under,
    could_win,
    new_walk,
    squared_to_box,
)
from clusterbench.kernels.spanning_trees.neighbour_lists import (
    Found,
    Lists,
    clear,
    measure,
    new_lists,
    tighten_bound,
    write_out,
)
from clusterbench.kernels.spanning_trees.neighbour_scan import scan_leaves

# A task takes at most about this many vector steps, even if the tree prunes nothing.
_TASK_STEPS = 2**30
# A scan of all points beats a walk that reaches this share of them, given enough of both points
# and features. With still more features, its rounding errors have no useful bound.
_SCANNED_SHARE, _FEW_POINTS, _SCANNED_FEATURES = 1 / 2, 1000, range(32, 10**6)


@dataclass(frozen=True)
class Neighbours:
    """Each point's nearest others, nearest first. They are kept in the kd-tree's order."""

    tree: KdTree
    found: Found

    def squared_to(self, rank: int) -> np.ndarray:
        """For each row, the squared distance to one of its neighbours. The nearest has rank 1."""
        return self.found.to_near[:, rank - 1].take(self.found.place)


def nearest_neighbours(points: np.ndarray, count: int) -> Neighbours:
    """`count` is from 1 to n − 1. Among equally near rows the lower come first.

    With many features, thousands of copies of a row take long, as all their distances tie.
    """
    tree, (n, features) = build_kdtree(frozen(points)), points.shape
    found = Found(np.empty(n, np.int32), np.empty((n, count), np.int32), np.empty((n, count)))
    found.place[tree.row] = np.arange(n, dtype=np.int32)
    may_scan = features in _SCANNED_FEATURES and n > _FEW_POINTS
    norms = np.einsum("ij,ij->i", tree.points32, tree.points32) if may_scan else None

    def search(start: int, stop: int) -> None:
        """The first leaf shows whether the tree prunes enough in these parts."""
        walk, lists = new_walk(features, 256 * count + 2048), new_lists(count)
        if may_scan:
            compared = _walk_leaves(tree, walk, lists, found, start, min(start + LANES, stop))
            start += LANES
            if compared > n * _SCANNED_SHARE:
                start = scan_leaves(tree, norms, walk, lists, found, start, stop)
        _walk_leaves(tree, walk, lists, found, start, stop)

    leaf_steps = points.size + 64 * count * (features + 32)
    leaves = min(_TASK_STEPS // leaf_steps, max(n // LANES // 16, 16))
    map_ranges(search, n, LANES * max(leaves, 1))
    return Neighbours(tree, found)


@jit
def _walk_leaves(
    tree: KdTree, walk: Walk, lists: Lists, found: Found, start: int, stop: int
) -> int:
    """Return how many points they were compared with."""
    compared = 0
    for first in range(start, stop, LANES):
        name_rows(walk.queries, first, stop)
        compared += _walk_leaf(tree, walk, lists)
        write_out(lists, walk, found)
    return compared


@helper
def _walk_leaf(tree: KdTree, walk: Walk, lists: Lists) -> int:
    clear(lists)
    fill_block(walk.block, tree.points, walk.queries)
    fill_block(walk.block32, tree.points32, walk.queries)
    gain, loss = allowance(tree.frame, walk.block32)
    limit, leader = splat(np.float32(np.inf)), walk.queries[LANES // 2]

    node, depth = np.uint32(0), np.uint64(0)
    while tree.right[node] != LEAF:
        left, right = np.uint32(node + 1), np.uint32(tree.right[node])
        node, far = (right, left) if leader >= tree.start[right] else (left, right)
        depth = _push(tree, walk, limit, far, depth)
    depth = _push(tree, walk, limit, node, depth)

    best = best_row = splat(np.inf)
    count, compared, too_coarse = np.uint64(0), 0, False
    while depth or count:
        if not depth or count >= (1 if too_coarse else len(walk.listed) - LANES):
            best, best_row = measure(lists, tree, walk, count, limit)
            count, too_coarse = np.uint64(0), True
            continue
        depth -= np.uint64(1)
        node = walk.stack[depth]
        if not lanes_less(load(walk.to_stack, depth * LANES), limit):
            continue
        if too_coarse:
            to_box = squared_to_box(walk.block, tree.box[node])
            if not could_win(to_box, tree.lowest_row[node], best, best_row):
                continue
        if tree.right[node] != LEAF:
            left, right = np.uint32(node + 1), np.uint32(tree.right[node])
            right_first = tree.points[leader, np.uint32(tree.feature[node])] > tree.cut[node]
            depth = _push(tree, walk, limit, left if right_first else right, depth)
            depth = _push(tree, walk, limit, right if right_first else left, depth)
            continue
        compared += LANES
        before, stop = count, np.int64(tree.stop[node])
        for first in range(np.int64(tree.start[node]), stop, 4):
            for at, squared32 in enumerate(distances_to_four(walk.block32, tree.points32, first)):
                if first + at < stop:
                    count = append_if_under(
                        limit, walk.listed, walk.to_listed, count, first + at, squared32
                    )
        limit = multiply_add(tighten_bound(lists, walk, before, count), gain, loss)
        too_coarse |= not lanes_less(loss + loss, limit)
    return compared


@helper
def _push(tree: KdTree, walk: Walk, limit: Any, node: int, depth: Any) -> Any:
    to_box = squared_to_box(walk.block32, tree.box32[node])
    return append_if_under(limit, walk.stack, walk.to_stack, depth, node, to_box)
