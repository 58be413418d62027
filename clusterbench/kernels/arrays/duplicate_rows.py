"""Which rows are copies of earlier ones."""

import numpy as np

from clusterbench.kernels.runtime.jit import frozen, helper, jit
from clusterbench.kernels.runtime.threads import map_ranges

_EMPTY = -1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def first_copies(points: np.ndarray) -> np.ndarray:
    """For each row, the lowest row that equals it."""
    points, n = frozen(points), len(points)
    hashes, first = np.empty(n, np.uint32), np.empty(n, np.int32)
    map_ranges(lambda a, b: _hash(points[a:b], hashes[a:b]), n, 1 + 2**19 // points.shape[1])
    _look_up(points, hashes, np.full(2 << n.bit_length(), _EMPTY, np.int32), first)
    return first


@jit
def _hash(points: np.ndarray, hashes: np.ndarray) -> None:
    for row in range(len(points)):
        mixed = np.uint64(0)
        for feature in range(points.shape[1]):
            mixed ^= np.float64(points[row, feature] + 0.0).view(np.uint64)  # -0 becomes 0.
            mixed = (mixed ^ mixed >> np.uint64(32)) * _GOLDEN_RATIO
        hashes[row] = mixed >> np.uint64(32)


@jit
def _look_up(points: np.ndarray, hashes: np.ndarray, table: np.ndarray, first: np.ndarray) -> None:
    """A hash table of rows, with linear probing."""
    for row in range(len(points)):
        slot = np.int64(np.uint64(hashes[row]) * np.uint64(len(table)) >> np.uint64(32))
        while table[slot] != _EMPTY:
            held = table[slot]
            if hashes[held] == hashes[row] and _equal(points[held], points[row]):
                break
            slot = (slot + 1) & (len(table) - 1)
        else:
            table[slot] = row
        first[row] = table[slot]


@helper
def _equal(one: np.ndarray, other: np.ndarray) -> bool:
    same = True
    for feature in range(len(one)):
        same &= one[feature] == other[feature]
    return same
