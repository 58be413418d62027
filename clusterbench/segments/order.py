"""An order of the rows and the features that follows from their values alone.

Algorithms draw their starts by position, so otherwise sorting a file would change its clusters.
"""

import numpy as np

_BLOCK_CELLS = 50_000


def fixed_order(points: np.ndarray, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Of the rows, and of the features. `names` decide between features with the same values."""
    sums = sum(_scrambled(block).sum(axis=0) for block in _blocks(points))
    features = np.lexsort((names, sums))
    return np.argsort(row_keys(points, features)), features


def reordered(points: np.ndarray, rows: np.ndarray, features: np.ndarray) -> np.ndarray:
    points = points.take(rows, axis=0)
    for block in _blocks(points):
        block[:] = block[:, features]
    return points


def row_keys(points: np.ndarray, features: np.ndarray | None = None) -> np.ndarray:
    """A hash of each row, with its features in this order."""
    factors = _scrambled(np.arange(1.0, points.shape[1] + 1)) | np.uint64(1)
    if features is not None:
        factors = factors[np.argsort(features)]
    return np.concatenate([_scrambled(block) @ factors for block in _blocks(points)])


def _blocks(points: np.ndarray) -> list[np.ndarray]:
    step = 1 + _BLOCK_CELLS // points.shape[1]
    return [points[start : start + step] for start in range(0, len(points), step)]


def _scrambled(values: np.ndarray) -> np.ndarray:
    bits = (values + 0.0).view(np.uint64)  # Adding makes a copy, and turns -0 into 0.
    bits ^= bits >> 32
    bits *= np.uint64(0x9E3779B97F4A7C15)
    bits ^= bits >> 29
    return bits
