"""Average and complete linkage by the nearest-neighbour chain, on one copy of all the distances.

SciPy's `linkage` does the same, and settles ties alike, but it works on a second copy and cannot be
interrupted. `ward.py` explains the chain.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from clusterbench.kernels.distances.condensed import condensed_distances
from clusterbench.kernels.linkage.dendrogram import Dendrogram, add_merge, empty_dendrogram, grow
from clusterbench.kernels.runtime.jit import helper, jit

# A distance in a column of the matrix takes about as long to fetch as this many in a row.
_COLUMN_COST = 16


class _Matrix(NamedTuple):
    """A merged cluster takes over the later of its two parts' rows."""

    distances: np.ndarray  # Condensed, as by `pdist`.
    sizes: np.ndarray  # By row.
    nodes: np.ndarray  # By row.
    rows: np.ndarray  # Those still in use come first, in rising order.


def matrix_linkage(points: np.ndarray, *, average: bool) -> Dendrogram:
    """All n − 1 merges, not in order."""
    n = len(points)
    tree = empty_dendrogram(n)
    matrix = _Matrix(condensed_distances(points), np.ones(n), np.arange(n), np.arange(n))
    chain, length = np.empty(n, np.intp), np.zeros(1, np.intp)
    advance = partial(_follow_chain, matrix, chain, length, tree, average)
    grow(tree, n - 1, advance, _COLUMN_COST * n)
    return tree


@jit
def _follow_chain(
    matrix: _Matrix,
    chain: np.ndarray,
    length: np.ndarray,
    tree: Dendrogram,
    average: bool,
    steps: int,
) -> None:
    for _ in range(steps):
        rows = matrix.rows[: len(matrix.rows) - tree.n_merges[0]]
        if len(rows) == 1:
            return
        if length[0] == 0:
            chain[0], length[0] = rows[0], 1
        tip = chain[length[0] - 1]
        previous = chain[length[0] - 2] if length[0] > 1 else tip
        neighbour, distance = _nearest(matrix, rows, tip, previous)
        if neighbour != previous:
            chain[length[0]] = neighbour
            length[0] += 1
            continue
        length[0] -= 2
        a, b = min(tip, previous), max(tip, previous)
        matrix.nodes[b] = add_merge(tree, matrix.nodes[a], matrix.nodes[b], distance)
        _merge_rows(matrix, rows, a, b, average)


@helper
def _nearest(matrix: _Matrix, rows: np.ndarray, tip: int, previous: int) -> tuple[int, float]:
    """A tie goes to `previous`, which ends the chain, and otherwise to the first row."""
    found = previous
    least = np.inf if previous == tip else matrix.distances[_place(matrix, tip, previous)]
    for row in rows:
        if row != tip and matrix.distances[_place(matrix, tip, row)] < least:
            found, least = row, matrix.distances[_place(matrix, tip, row)]
    return found, least


@helper
def _merge_rows(matrix: _Matrix, rows: np.ndarray, a: int, b: int, average: bool) -> None:
    """Lance and Williams's update: row b becomes the union, and row a leaves `rows`."""
    distances, size_a, size_b = matrix.distances, matrix.sizes[a], matrix.sizes[b]
    for row in rows:
        if row in (a, b):
            continue
        to_a, to_b = distances[_place(matrix, row, a)], distances[_place(matrix, row, b)]
        mean = (size_a * to_a + size_b * to_b) / (size_a + size_b)
        # Rounding must not bring the union nearer than both parts, or the chain could loop.
        mean = max(mean, min(to_a, to_b))
        distances[_place(matrix, row, b)] = mean if average else max(to_a, to_b)
    matrix.sizes[b] += size_a
    for position in range(len(rows) - 1):
        if rows[position] >= a:
            rows[position] = rows[position + 1]


@helper
def _place(matrix: _Matrix, one: int, other: int) -> int:
    low, high = min(one, other), max(one, other)
    return low * (2 * len(matrix.rows) - low - 3) // 2 + high - 1
