"""Nearest neighbours by comparing all pairs, for many features, where a kd-tree prunes little.

Float32 lengths come from |a|² + |b|² − 2a·b, which takes half the steps but is less precise, and
several leaves share each pass through memory.
"""

from typing import Any

import numpy as np

from clusterbench.kernels.distances.blocks import fill_block, name_rows
from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    empty_vectors,
    lanes_less,
    load,
    multiply_add,
    splat,
    store,
)
from clusterbench.kernels.spanning_trees.kdtree import KdTree
from clusterbench.kernels.spanning_trees.kdtree_walk import Walk, allowance, append_if_under
from clusterbench.kernels.spanning_trees.neighbour_lists import (
    Found,
    Lists,
    clear,
    measure,
    tighten_bound,
    write_out,
)

_LEAVES_AT_ONCE = 4


@jit
def scan_leaves(
    tree: KdTree, norms: np.ndarray, walk: Walk, lists: Lists, found: Found, start: int, stop: int
) -> int:
    """Return the place reached: `stop`, or the first leaf for which these lengths are too coarse.

    `norms` are the squared lengths of the float32 positions.
    """
    n, features = tree.points.shape
    blocks, tables = _float32_vectors(features), _float32_vectors(n + 5)
    for first in range(start, stop, _LEAVES_AT_ONCE * LANES):
        for leaf in range(_LEAVES_AT_ONCE):
            name_rows(walk.queries, first + leaf * LANES, stop)
            fill_block(blocks[leaf], tree.points32, walk.queries)
        for place in range(0, n, 6):
            for leaf in range(_LEAVES_AT_ONCE):
                for at, product in enumerate(
                    _products_with_six(blocks[leaf], tree.points32, place)
                ):
                    store(tables[leaf], (place + at) * LANES, product)
        for leaf in range(min(_LEAVES_AT_ONCE, (stop - first + LANES - 1) // LANES)):
            name_rows(walk.queries, first + leaf * LANES, stop)
            if not _scan_table(tree, norms, walk, lists, blocks[leaf], tables[leaf]):
                return first + leaf * LANES
            write_out(lists, walk, found)
    return stop


@jit
def _float32_vectors(count: int) -> np.ndarray:
    room = empty_vectors(_LEAVES_AT_ONCE * count // 2).view(np.float32)
    return room.reshape(_LEAVES_AT_ONCE, -1)


@helper
def _products_with_six(block: np.ndarray, points: np.ndarray, first: int) -> Any:
    """Six sums keep the processor busy, and still fit its registers. The last point may repeat."""
    last = len(points) - 1
    a, b = points[first], points[min(first + 1, last)]
    c, d = points[min(first + 2, last)], points[min(first + 3, last)]
    e, f = points[min(first + 4, last)], points[min(first + 5, last)]
    by_a = by_b = by_c = by_d = by_e = by_f = splat(np.float32(0))
    for feature in range(len(a)):
        values = load(block, feature * LANES)
        by_a = multiply_add(values, splat(a[feature]), by_a)
        by_b = multiply_add(values, splat(b[feature]), by_b)
        by_c = multiply_add(values, splat(c[feature]), by_c)
        by_d = multiply_add(values, splat(d[feature]), by_d)
        by_e = multiply_add(values, splat(e[feature]), by_e)
        by_f = multiply_add(values, splat(f[feature]), by_f)
    return by_a, by_b, by_c, by_d, by_e, by_f


@helper
def _scan_table(
    tree: KdTree, norms: np.ndarray, walk: Walk, lists: Lists, block: np.ndarray, table: np.ndarray
) -> bool:
    """Find one leaf's neighbours from its products with all points, unless too many pass."""
    clear(lists)
    for lane in range(LANES):
        walk.block32[lane] = norms[walk.queries[lane]]
    own_norms, (gain, loss) = load(walk.block32, 0), allowance(tree.frame, block)
    # With t = stretch − 1, rounding moves a squared length by under t × (itself + 4 × own norm).
    # As in `allowance`, that counts twice.
    gain *= splat(np.float32(tree.frame.stretch**3))
    loss = gain * multiply_add(splat(np.float32(8 * (tree.frame.stretch - 1))), own_norms, loss)

    limit, count = splat(np.float32(np.inf)), np.uint64(0)
    for place in range(len(norms)):
        sum_of_norms = own_norms + splat(norms[place])
        squared32 = multiply_add(splat(np.float32(-2)), load(table, place * LANES), sum_of_norms)
        if lanes_less(squared32, limit):
            if count == len(walk.listed):
                return False
            count = append_if_under(limit, walk.listed, walk.to_listed, count, place, squared32)
            limit = multiply_add(
                tighten_bound(lists, walk, count - np.uint64(1), count), gain, loss
            )
    measure(lists, tree, walk, count, limit)
    return True
