"""A kd-tree whose leaves, but for the last, each hold one vector of points."""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.simd import LANES, lane_max, lane_min, load, maximum, minimum
from clusterbench.kernels.runtime.threads import map_ranges
from clusterbench.kernels.spanning_trees.float32_positions import Frame, frame_of, write_float32

LEAF = 0
# A subtree of at most this many values is one task.
_TASK_VALUES = 2**16


class KdTree(NamedTuple):
    """Nodes are in preorder, so a left child follows its parent. A node holds a run of places."""

    frame: Frame
    # For each place (a position in the tree's order of the points): its row and its point.
    row: np.ndarray
    points: np.ndarray
    points32: np.ndarray
    # For each node. `right` is its right child, or LEAF; `cut` parts the children in `feature`;
    # `box` holds the features' least values above their greatest.
    start: np.ndarray
    stop: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    cut: np.ndarray
    lowest_row: np.ndarray
    box: np.ndarray
    box32: np.ndarray


def build_kdtree(points: np.ndarray) -> KdTree:
    n, features = points.shape
    nodes = 2 * -(-n // LANES) - 1
    start, stop, right, feature, lowest_row = np.zeros((5, nodes), np.int32)
    columns = points.T.copy()
    tree = KdTree(
        frame_of(points, np.array([columns.min(axis=1), columns.max(axis=1)])),
        np.arange(n, dtype=np.int32),
        np.empty(points.shape),
        np.empty(points.shape, np.float32),
        start,
        stop,
        right,
        feature,
        np.empty(nodes),
        lowest_row,
        np.empty((nodes, 2, features)),
        np.empty((nodes, 2, features), np.float32),
    )
    stop[0] = n
    keys, order = np.empty(n), np.empty(n, np.uint32)

    def split(at: int, _: int) -> list[int]:
        """Finish a small subtree. Of a large one split only the top, and return its children."""
        node = waiting[at]
        size = int(stop[node] - start[node])
        if size <= max(LANES, _TASK_VALUES // features):
            _split_nodes(tree, columns, keys, order, node, node + 2 * -(-size // LANES) - 1)
            return []
        _split_nodes(tree, columns, keys, order, node, node + 1)
        return [node + 1, int(right[node])]

    waiting = [0]
    while waiting:
        waiting = [child for children in map_ranges(split, len(waiting), 1) for child in children]
    return tree


@jit
def _split_nodes(
    tree: KdTree, columns: np.ndarray, keys: np.ndarray, order: np.ndarray, first: int, last: int
) -> None:
    for node in range(first, last):
        start, stop = np.int64(tree.start[node]), np.int64(tree.stop[node])
        rows, box, widest = tree.row[start:stop], tree.box[node], 0
        lowest = rows[0]
        for row in rows:
            lowest = min(lowest, row)
        tree.lowest_row[node] = lowest
        for feature in range(len(columns)):
            box[0, feature], box[1, feature] = _extent(columns[feature, start:stop])
            if box[1, feature] - box[0, feature] > box[1, widest] - box[0, widest]:
                widest = feature
        for side in range(2):
            write_float32(tree.frame, box[side], tree.box32[node, side])
        leaves = (len(rows) + LANES - 1) // LANES
        if leaves == 1:
            for place in range(np.uint32(start), np.uint32(stop)):
                for feature in range(len(columns)):
                    tree.points[place, feature] = columns[feature, place]
                write_float32(tree.frame, tree.points[place], tree.points32[place])
            continue

        # Cut the widest side near its middle, at a whole leaf, but never very unevenly.
        # Copies of one point are cut by row, and a search always takes their lower half first.
        low, high = box[0, widest], box[1, widest]
        key, source, values = keys[start:stop], order[start:stop], columns[widest, start:stop]
        below = 0
        for at in range(len(rows)):
            key[at], source[at] = values[at] if low < high else rows[at], at
            below += values[at] < (low + high) / 2
        least = max(1, leaves // 16 if low < high and leaves > 3 else leaves // 2)
        left = min(max((below + LANES // 2) // LANES, least), leaves - least)
        # Even values would be parted at the middle, and then by a pivot just past the target.
        short = left * LANES - below
        past = (high - low) * (2 * short + (3 if short > 0 else -3)) / len(rows)
        cut = _select(key, source, left * LANES, (low + high) / 2, (low + high) / 2 + past)
        _reorder(rows, source, key)
        for feature in range(len(columns)):
            _reorder(columns[feature, start:stop], source, key)

        right = node + 2 * left
        tree.right[node], tree.feature[node] = right, widest
        tree.cut[node] = cut if low < high else np.inf
        tree.start[node + 1], tree.stop[right] = start, stop
        tree.stop[node + 1] = tree.start[right] = start + left * LANES


@helper
def _extent(values: np.ndarray) -> tuple[float, float]:
    if len(values) < LANES:
        least = most = values[0]
        for value in values:
            least, most = min(least, value), max(most, value)
        return least, most
    low = high = load(values, len(values) - LANES)
    for at in range(0, len(values) - LANES, LANES):
        low, high = minimum(low, load(values, at)), maximum(high, load(values, at))
    return lane_min(low), lane_max(high)


@helper
def _select(key: np.ndarray, source: np.ndarray, count: int, pivot: float, then: float) -> float:
    """Quickselect: bring the `count` least keys to the front, and return a value that parts them.

    After the two that are given, pivots are scattered by a hash, so that no orderly input is slow.
    """
    start, stop = np.int64(0), len(key)
    while True:
        middle = _partition(key, source, start, stop, pivot)
        if middle == start:  # The pivot is the least: set all its copies aside.
            middle = _partition(key, source, start, stop, np.nextafter(pivot, np.inf))
            if middle >= count:
                return pivot
        if middle == count:
            return pivot
        start, stop = (middle, stop) if middle < count else (start, middle)
        if np.isnan(then):
            then = key[start + (start + stop) * 2654435761 // 128 % (stop - start)]
        pivot, then = then, np.nan


@helper
def _partition(key: np.ndarray, source: np.ndarray, start: int, stop: int, pivot: float) -> Any:
    """Lomuto's, without a branch: every key is swapped, and only those below the pivot stay."""
    front = np.uint64(start)
    for at in range(np.uint64(start), np.uint64(stop)):
        value = key[at]
        key[at], key[front] = key[front], value
        source[at], source[front] = source[front], source[at]
        front += np.uint64(value < pivot)
    return np.int64(front)


@helper
def _reorder(values: np.ndarray, source: np.ndarray, spare: np.ndarray) -> None:
    for at in range(len(values)):
        spare[at] = values[source[at]]
    for at in range(len(values)):
        values[at] = spare[at]
