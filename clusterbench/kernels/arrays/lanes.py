"""Points laid out for vectors: one point a lane, and one vector a feature."""

import numpy as np

from clusterbench.kernels.runtime.simd import LANES


def in_blocks(points: np.ndarray) -> np.ndarray:
    """A copy as blocks × features × `LANES`. The last block's spare lanes repeat the last point."""
    rows = np.arange(len(points) + -len(points) % LANES).reshape(-1, LANES)
    return np.ascontiguousarray(points.take(rows, axis=0, mode="clip").transpose(0, 2, 1))


def padded(values: np.ndarray) -> np.ndarray:
    """A copy with a zero for each of those spare lanes."""
    return np.concatenate([values, np.zeros(-len(values) % LANES, values.dtype)])
