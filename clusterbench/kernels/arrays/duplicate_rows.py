"""Which rows are copies of earlier ones."""

import numpy as np

from clusterbench.kernels.runtime.jit import frozen, helper, jit

_EMPTY = -1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def first_copies(points: np.ndarray) -> np.ndarray:
    """For each row, the lowest row that equals it."""
    first = np.empty(len(points), np.int32)
    _look_up(frozen(points), np.full(2 << len(points).bit_length(), _EMPTY, np.int32), first)
    return first


@jit
def _look_up(points: np.ndarray, table: np.ndarray, first: np.ndarray) -> None:
    """A hash table of rows, with linear probing."""
    for row in range(len(points)):
        mixed = np.uint64(0)
        for feature in range(points.shape[1]):
            mixed ^= np.float64(points[row, feature] + 0.0).view(np.uint64)  # -0 becomes 0.
            mixed = (mixed ^ mixed >> np.uint64(32)) * _GOLDEN_RATIO
        slot = np.int64((mixed >> np.uint64(32)) * np.uint64(len(table)) >> np.uint64(32))
        while table[slot] != _EMPTY and not _equal(points, table[slot], row):
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] == _EMPTY:
            table[slot] = row
        first[row] = table[slot]


@helper
def _equal(points: np.ndarray, one: int, other: int) -> bool:
    same = True
    for feature in range(points.shape[1]):
        same &= points[one, feature] == points[other, feature]
    return same
