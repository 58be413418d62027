"""The nearest neighbours of a vector of points, while a search is under way: a list for each lane.

A *bound* in float32 says which points are worth measuring. Those go into the lanes' lists, which
are then sorted all at once.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.euclidean import squared_distance
from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    empty_vectors,
    lanes_less,
    load,
    lowest_lane,
    maximum,
    minimum,
    splat,
    store,
    where_equal,
)
from clusterbench.kernels.spanning_trees.edges import keep_nearer
from clusterbench.kernels.spanning_trees.kdtree import KdTree
from clusterbench.kernels.spanning_trees.kdtree_walk import Walk

# Insertion sort keeps no more than this many lengths in a run.
_RUN = 24


class Found(NamedTuple):
    # For each row: its place.
    place: np.ndarray
    # For each place: its neighbours' places, and the squared distances to them.
    near: np.ndarray
    to_near: np.ndarray


class Lists(NamedTuple):
    wanted: int
    # Float32 lengths are dealt to these runs in turn, and each keeps its least, in order. Together
    # they hold more than are wanted, as a point also finds itself.
    runs: np.ndarray
    # The lists, a vector for each rank, and the offset at which each lane's ends.
    squared: np.ndarray
    rows: np.ndarray
    ends: np.ndarray


@jit
def new_lists(wanted: int) -> Lists:
    runs, room = wanted // _RUN + 1, 2 * wanted + LANES
    size = runs * (wanted // runs + 1)
    vectors = empty_vectors(size).view(np.float32)[: size * LANES].reshape(runs, -1)
    return Lists(
        wanted, vectors, empty_vectors(room), empty_vectors(room), np.empty(LANES, np.uint64)
    )


@helper
def clear(lists: Lists) -> None:
    for at in range(0, lists.runs.size, LANES):
        store(lists.runs, at, splat(np.float32(np.inf)))
    for lane in range(LANES):
        lists.ends[lane] = lane


@helper
def tighten_bound(lists: Lists, walk: Walk, first: Any, count: Any) -> Any:
    """Take in the newly listed lengths. Return one within which each lane has enough points."""
    runs, last = lists.runs, lists.runs.shape[1] - LANES
    turn = np.uint32(first) % np.uint32(len(runs))
    for entry in range(first, count):
        run, new, before = (
            runs[turn],
            load(walk.to_listed, entry * LANES),
            splat(np.float32(-np.inf)),
        )
        for at in range(0, len(run), LANES):
            held = load(run, at)
            store(run, at, maximum(before, minimum(held, new)))
            before = held
        turn = np.uint32(turn + 1 if turn + 1 < len(runs) else 0)
    bound = load(runs, last)
    for other in range(1, len(runs)):
        bound = maximum(bound, load(runs[other], last))
    return bound


@helper
def measure(lists: Lists, tree: KdTree, walk: Walk, count: Any, limit: Any) -> Any:
    """Take the listed points into the lanes that they still pass. Return each lane's farthest."""
    entry, last = np.uint64(0), (lists.wanted - 1) * LANES
    while entry < count:
        fullest = np.uint64(0)
        while entry < count and fullest < len(lists.rows):
            place = walk.listed[entry]
            point, row = tree.points[place], np.float64(tree.row[place])
            lanes = lanes_less(load(walk.to_listed, entry * LANES), limit)
            while lanes:
                lane = np.uint64(lowest_lane(lanes))
                lanes &= lanes - 1
                query, end = walk.queries[lane], lists.ends[lane]
                lists.squared[end] = squared_distance(tree.points[query], point)
                lists.rows[end] = row
                lists.ends[lane] = end = end + np.uint64(LANES * (query != place))
                fullest = max(fullest, end)
            entry += np.uint64(1)
        _sort_and_trim(lists)
    return load(lists.squared, last), load(lists.rows, last)


@helper
def write_out(lists: Lists, walk: Walk, found: Found) -> None:
    for lane in range(LANES):
        for rank in range(lists.wanted):
            query, at = walk.queries[lane], np.uint64(rank * LANES + lane)
            found.near[query, rank] = found.place[np.uint32(lists.rows[at])]
            found.to_near[query, rank] = lists.squared[at]


@helper
def _sort_and_trim(lists: Lists) -> None:
    length: Any = lists.wanted
    for end in lists.ends:
        length = max(length, np.int64(end) // LANES)
    for lane in range(LANES):
        for at in range(np.int64(lists.ends[lane]), length * LANES, LANES):
            lists.squared[at] = lists.rows[at] = np.inf
        lists.ends[lane] = lists.wanted * LANES + lane
    # Batcher's merge exchange (Knuth's Algorithm 5.2.2M, with his letters). Its steps do not depend
    # on the values, so all lanes take them together.
    top = 1
    while 2 * top < length:
        top *= 2
    p = top
    while p:
        q, r, d = top, 0, p
        while d:
            for start in range(r, length - d, 2 * p):
                for i in range(start, min(start + p, length - d)):
                    _put_in_order(lists, i * LANES, (i + d) * LANES)
            d, q, r = q - p, q // 2, p
        p //= 2


@helper
def _put_in_order(lists: Lists, low: int, high: int) -> None:
    one, other = load(lists.squared, low), load(lists.squared, high)
    one_row, other_row = load(lists.rows, low), load(lists.rows, high)
    nearer, nearer_row = keep_nearer(one, one_row, other, other_row)
    store(lists.squared, low, nearer)
    store(lists.squared, high, maximum(one, other))
    store(lists.rows, low, nearer_row)
    store(lists.rows, high, where_equal(nearer_row, one_row, other_row, one_row))
