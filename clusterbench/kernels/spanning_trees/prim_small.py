"""Prim's algorithm for so few points that a screen would take longer to set up than it saves."""

import numpy as np

from clusterbench.kernels.distances.euclidean import squared_lengths
from clusterbench.kernels.runtime.jit import jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    empty_vectors,
    lane_min,
    load,
    maximum,
    minimum,
    multiply_add,
    splat,
    store,
    where_equal,
)
from clusterbench.kernels.spanning_trees.edges import Edges, empty_edges, keep_nearer

# A block holds the points' features, and then these vectors. Each point has its row, and its first
# edge into the tree: the squared length, and the lower end × _BASE + the higher end.
_ROW, _SQUARED, _RANK = range(-3 * LANES, 0, LANES)
_BASE = 2**24


def small_tree(points: np.ndarray) -> Edges:
    edges = empty_edges(len(points) - 1)
    _grow(points, *edges)
    return edges


@jit
def _grow(points: np.ndarray, squared: np.ndarray, one: np.ndarray, other: np.ndarray) -> None:
    """The last row starts the tree. The points outside it are packed into the first slots."""
    n, features = points.shape
    width, blocks = (features + 3) * LANES, (n + LANES - 1) // LANES
    room, slot_of = empty_vectors(blocks * (features + 3)), np.empty(n, np.int64)
    for slot in range(blocks * LANES):
        at, row = slot // LANES * width + slot % LANES, min(slot, n - 1)
        for feature in range(features):
            room[at + feature * LANES] = points[row, feature]
        room[at + width + _ROW], slot_of[row] = row, row
        # NaN is never the least, and no edge replaces it.
        room[at + width + _SQUARED] = room[at + width + _RANK] = np.inf if row < n - 1 else np.nan
    joined = n - 1
    for last in range(n - 2, -1, -1):
        least = least_rank = splat(np.inf)
        source = splat(np.float64(joined))
        for end in range(width, (last // LANES + 2) * width, width):
            rows, held = load(room, end + _ROW), load(room, end + _SQUARED)
            rank = multiply_add(minimum(rows, source), splat(float(_BASE)), maximum(rows, source))
            to_joined = squared_lengths(room[end - width : end], points[joined])
            held, rank = keep_nearer(held, load(room, end + _RANK), to_joined, rank)
            store(room, end + _SQUARED, held)
            store(room, end + _RANK, rank)
            least, least_rank = keep_nearer(least, least_rank, held, rank)
        squared[last] = lane_min(least)
        first = lane_min(where_equal(least, splat(squared[last]), least_rank, splat(np.inf)))
        one[last], other[last] = lower, higher = divmod(np.int64(first), _BASE)
        slot_of[joined] = n
        joined = lower if slot_of[lower] < n else higher
        # The last point takes over the slot.
        slot = slot_of[joined]
        into, out_of = slot // LANES * width + slot % LANES, last // LANES * width + last % LANES
        for at in range(0, width, LANES):
            room[np.uint64(into + at)] = room[np.uint64(out_of + at)]
        slot_of[np.int64(room[into + width + _ROW])] = slot
        room[out_of + width + _SQUARED] = np.nan
