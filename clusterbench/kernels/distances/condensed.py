"""All the distances between points, in the order and with the very bits of SciPy's `pdist`."""

import numpy as np

from clusterbench.kernels.distances.euclidean import squared_lengths
from clusterbench.kernels.runtime.jit import frozen, jit
from clusterbench.kernels.runtime.simd import LANES, sqrt, store
from clusterbench.kernels.runtime.threads import map_ranges


def condensed_distances(points: np.ndarray) -> np.ndarray:
    points, (n, features) = frozen(points), points.shape
    rows = np.arange(n + -n % LANES).reshape(-1, LANES)
    blocks = frozen(points.take(rows, axis=0, mode="clip").transpose(0, 2, 1))
    distances = np.empty(n * (n - 1) // 2)
    step = 16 + 2**22 // (n * features)
    map_ranges(lambda start, stop: _measure(points, blocks, start, stop, distances), n, step)
    return distances


@jit
def _measure(
    points: np.ndarray, blocks: np.ndarray, start: int, stop: int, distances: np.ndarray
) -> None:
    """From each of these rows to the later ones."""
    n, lanes = len(points), np.empty(LANES)
    for row in range(start, stop):
        offset = row * (2 * n - row - 3) // 2 - 1
        for first in range(row - row % LANES, n, LANES):
            found = sqrt(squared_lengths(blocks[first // LANES], points[row]))
            if row < first <= n - LANES:
                store(distances, offset + first, found)
                continue
            store(lanes, 0, found)
            for other in range(max(first, row + 1), min(first + LANES, n)):
                distances[offset + other] = lanes[other - first]
