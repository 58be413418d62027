"""The leaves of a kd-tree that halves its nodes by a stable sort on the widest feature."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import frozen, jit
from clusterbench.kernels.runtime.threads import map_ranges


class Leaves(NamedTuple):
    """Leaves are numbered from left to right."""

    of_row: np.ndarray
    widths: np.ndarray


def median_leaves(points: np.ndarray, leaf_size: int) -> Leaves:
    """Split at ⌊n/2⌋ until no leaf has more than `leaf_size` points, a level at a time."""
    points, n = frozen(points), len(points)
    order, edges = np.arange(n), np.array([0, n])
    while True:
        sizes, widths = np.diff(edges), _box_widths(points, order, edges)
        if sizes.max() <= leaf_size:
            break
        splits = sizes > leaf_size
        starts, sizes = edges[:-1][splits], sizes[splits]
        _sort_nodes(points, order, starts, sizes, widths.argmax(axis=1)[splits])
        edges = np.sort(np.concatenate([edges, starts + sizes // 2]))
    of_row = np.empty(n, np.int32)
    of_row[order] = np.arange(len(sizes)).repeat(sizes)
    return Leaves(of_row, widths)


def _sort_nodes(
    points: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    features: np.ndarray,
) -> None:
    """A level's nodes differ in size by at most one, so they sort as the rows of one table."""
    steps = np.arange(sizes.max())

    def sort(first: int, last: int) -> None:
        real = steps < sizes[first:last, np.newaxis]
        places = starts[first:last, np.newaxis] + steps
        rows = order.take(places, mode="clip")
        keys = np.where(real, points[rows, features[first:last, np.newaxis]], np.inf)
        order[places[real]] = np.take_along_axis(rows, keys.argsort(kind="stable"), axis=1)[real]

    map_ranges(sort, len(starts), 1 + 2**13 // len(steps))


def _box_widths(points: np.ndarray, order: np.ndarray, edges: np.ndarray) -> np.ndarray:
    nodes = len(edges) - 1
    low, high = np.full((2, nodes, points.shape[1]), np.inf)
    high *= -1
    map_ranges(
        lambda a, b: _stretch_boxes(points, order, edges[a : b + 1], low[a:b], high[a:b]),
        nodes,
        1 + nodes * 2**19 // points.size,
    )
    return high - low


@jit
def _stretch_boxes(
    points: np.ndarray, order: np.ndarray, edges: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    for node in range(len(low)):
        for at in range(edges[node], edges[node + 1]):
            row = order[at]
            for feature in range(points.shape[1]):
                low[node, feature] = min(low[node, feature], points[row, feature])
                high[node, feature] = max(high[node, feature], points[row, feature])
