"""Each row's exact nearest neighbours. The points of a leaf walk the kd-tree together."""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import distances_to_four, fill_block, name_rows
from clusterbench.kernels.distances.euclidean import squared_distance
from clusterbench.kernels.runtime.jit import frozen, helper, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    empty_vectors,
    lanes_less,
    load,
    lowest_lane,
    maximum,
    minimum,
    multiply_add,
    splat,
    store,
)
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

# A task takes at most about this many vector steps, even if the tree prunes nothing.
_TASK_STEPS = 2**30


class Neighbours(NamedTuple):
    """For each row, the nearest other rows and the squared distances to them, nearest first."""

    rows: np.ndarray
    squared: np.ndarray
    tree: KdTree


def nearest_neighbours(points: np.ndarray, count: int) -> Neighbours:
    """`count` is from 1 to n − 1. Among equally near rows the lower come first."""
    n = len(points)
    found = Neighbours(
        np.empty((n, count), np.int32), np.empty((n, count)), build_kdtree(frozen(points))
    )
    leaves = min(_TASK_STEPS // (points.size + 16 * count**2), max(n // LANES // 32, 16))
    map_ranges(lambda start, stop: _search_range(found, start, stop), n, LANES * max(leaves, 1))
    return found


@jit
def _search_range(found: Neighbours, start: int, stop: int) -> None:
    tree, count = found.tree, found.rows.shape[1]
    walk = new_walk(tree.points.shape[1], 128 * (count + 2))
    least32 = empty_vectors(count + 1).view(np.float32)[: (count + 1) * LANES]
    squared, rows = np.empty((count, LANES)), np.empty((count, LANES))
    for first in range(start, stop, LANES):
        name_rows(walk.queries, first, stop)
        _search_leaf(tree, walk, least32, squared, rows)
        for lane in range(LANES):
            row = tree.row[walk.queries[lane]]
            for rank in range(count):
                found.squared[row, rank] = squared[rank, lane]
                found.rows[row, rank] = rows[rank, lane]


@helper
def _search_leaf(
    tree: KdTree, walk: Walk, least32: np.ndarray, squared: np.ndarray, rows: np.ndarray
) -> None:
    """`least32` holds each lane's least float32 lengths so far, that to itself included."""
    fill_block(walk.block, tree.points, walk.queries)
    fill_block(walk.block32, tree.points32, walk.queries)
    gain, loss = allowance(tree.frame, walk.block32)
    limit, leader = splat(np.float32(np.inf)), walk.queries[LANES // 2]
    for at in range(0, len(least32), LANES):
        store(least32, at, limit)
    for at in range(0, squared.size, LANES):
        store(squared, at, splat(np.inf))
        store(rows, at, splat(np.inf))

    node, depth = np.uint32(0), np.uint64(0)
    while tree.right[node] != LEAF:
        left, right = np.uint32(node + 1), np.uint32(tree.right[node])
        node, far = (right, left) if leader >= tree.start[right] else (left, right)
        depth = _push(tree, walk, limit, far, depth)
    depth = _push(tree, walk, limit, node, depth)

    best = best_row = splat(np.inf)
    count, too_coarse = np.uint64(0), False
    while depth or count:
        if not depth or count >= (1 if too_coarse else len(walk.listed) - LANES):
            best, best_row = _measure(tree, walk, count, limit, squared, rows)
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
        before, stop = count, np.int64(tree.stop[node])
        for first in range(np.int64(tree.start[node]), stop, 4):
            for at, squared32 in enumerate(distances_to_four(walk.block32, tree.points32, first)):
                if first + at < stop:
                    count = append_if_under(
                        limit, walk.listed, walk.to_listed, count, first + at, squared32
                    )
        for entry in range(before, count):
            _keep_least(least32, load(walk.to_listed, entry * LANES))
        limit = multiply_add(load(least32, len(least32) - LANES), gain, loss)
        too_coarse |= not lanes_less(loss + loss, limit)


@helper
def _push(tree: KdTree, walk: Walk, limit: Any, node: int, depth: Any) -> Any:
    to_box = squared_to_box(walk.block32, tree.box32[node])
    return append_if_under(limit, walk.stack, walk.to_stack, depth, node, to_box)


@helper
def _keep_least(least: np.ndarray, values: Any) -> None:
    """A step of insertion sort in every lane at once. The greatest value drops out."""
    for at in range(0, len(least), LANES):
        held = load(least, at)
        store(least, at, minimum(held, values))
        values = maximum(held, values)


@helper
def _measure(
    tree: KdTree, walk: Walk, count: Any, limit: Any, squared: np.ndarray, rows: np.ndarray
) -> Any:
    """Take the listed points into the lanes that they still pass. Return each lane's last."""
    for entry in range(count):
        place, lanes = walk.listed[entry], lanes_less(load(walk.to_listed, entry * LANES), limit)
        while lanes:
            lane = np.uint64(lowest_lane(lanes))
            lanes &= lanes - 1
            if walk.queries[lane] != place:
                length = squared_distance(tree.points[walk.queries[lane]], tree.points[place])
                _insert(squared[:, lane], rows[:, lane], length, np.float64(tree.row[place]))
    return load(squared, squared.size - LANES), load(rows, rows.size - LANES)


@helper
def _insert(squared: np.ndarray, rows: np.ndarray, length: float, row: float) -> None:
    one, at = np.uint64(1), np.uint64(len(squared) - 1)
    if (length, row) < (squared[at], rows[at]):
        while at and (length, row) < (squared[at - one], rows[at - one]):
            squared[at], rows[at] = squared[at - one], rows[at - one]
            at -= one
        squared[at], rows[at] = length, row
