"""Average and complete linkage by the nearest-neighbour chain, on one copy of all the distances.

SciPy's `linkage` does the same, and settles ties alike, but it works on a second copy and cannot be
interrupted. `ward.py` explains the chain.
"""

import numpy as np
from scipy.spatial.distance import cdist

from clusterbench.kernels.linkage.dendrogram import Dendrogram, add_merge, empty_dendrogram
from clusterbench.kernels.runtime.jit import helper, jit


def matrix_linkage(points: np.ndarray, *, average: bool) -> Dendrogram:
    """All n − 1 merges, not in order. A merged cluster takes over the later of its parts' rows."""
    n, distances = len(points), _condensed_distances(points)
    tree, rows, nodes, sizes = empty_dendrogram(n), np.arange(n), np.arange(n), np.ones(n)
    chain: list[int] = []
    while len(rows) > 1:
        chain = chain or [rows[0]]
        tip = chain[-1]
        previous = chain[-2] if len(chain) > 1 else tip
        neighbour, distance = _nearest(distances, n, rows, tip, previous)
        if neighbour != previous:
            chain.append(neighbour)
            continue
        a, b = sorted([chain.pop(), chain.pop()])
        nodes[b] = add_merge(tree, nodes[a], nodes[b], distance)
        rows = rows[rows != a]
        _merge_rows(distances, sizes, rows, a, b, average)
    return tree


def _condensed_distances(points: np.ndarray) -> np.ndarray:
    """SciPy's `pdist`, but a row at a time, so that Ctrl-C is heard."""
    distances, start = np.empty(len(points) * (len(points) - 1) // 2), 0
    for row in range(len(points) - 1):
        to_later = cdist(points[row : row + 1], points[row + 1 :])[0]
        distances[start : start + len(to_later)] = to_later
        start += len(to_later)
    return distances


@jit
def _nearest(
    distances: np.ndarray, n: int, rows: np.ndarray, tip: int, previous: int
) -> tuple[int, float]:
    """A tie goes to `previous`, which ends the chain, and otherwise to the first row."""
    found = previous
    least = np.inf if previous == tip else distances[_place(n, tip, previous)]
    for row in rows:
        if row != tip and distances[_place(n, tip, row)] < least:
            found, least = row, distances[_place(n, tip, row)]
    return found, least


@jit
def _merge_rows(
    distances: np.ndarray, sizes: np.ndarray, rows: np.ndarray, a: int, b: int, average: bool
) -> None:
    """Lance and Williams's update: row b becomes the union."""
    n, size_a, size_b = len(sizes), sizes[a], sizes[b]
    for row in rows:
        if row == b:
            continue
        to_a, to_b = distances[_place(n, row, a)], distances[_place(n, row, b)]
        mean = (size_a * to_a + size_b * to_b) / (size_a + size_b)
        # Rounding must not bring the union nearer than both parts, or the chain could loop.
        mean = max(mean, min(to_a, to_b))
        distances[_place(n, row, b)] = mean if average else max(to_a, to_b)
    sizes[b] += size_a


@helper
def _place(n: int, one: int, other: int) -> int:
    low, high = min(one, other), max(one, other)
    return low * (2 * n - low - 3) // 2 + high - 1
