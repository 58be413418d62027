"""Clusters' means and costs, right under any offset."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clusterbench.kernels.arrays.median import middle
from clusterbench.metrics.contingency import Groups

BLOCK_VALUES = 1 << 16
"""Work is cut into blocks of about this many numbers, which stay in the processor's cache."""
COMPILED_VALUES = 1 << 19
"""Work on this many numbers goes to a kernel. Less is not worth importing and compiling one."""


def blocks(rows: int, width: int, at_least: int = 1) -> Iterator[slice]:
    step = max(BLOCK_VALUES // width, at_least)
    return (slice(start, start + step) for start in range(0, rows, step))


class Moments(NamedTuple):
    """A mean is held as a member of its cluster plus a shift, as their sum could round badly."""

    anchors: np.ndarray
    shifts: np.ndarray
    cost: float

    def means_from(self, origin: np.ndarray) -> np.ndarray:
        return (self.anchors - origin) + self.shifts


def moments(points: np.ndarray, clusters: Groups) -> Moments:
    codes, sizes = clusters
    (n, width), k = points.shape, len(sizes)
    members = np.empty(k, np.intp)
    members[codes] = np.arange(n)
    anchors = points.take(members, axis=0).astype(np.float64, copy=False)
    sums, squares = np.zeros((k, width)), 0.0
    if points.size >= COMPILED_VALUES:
        from clusterbench.kernels.metrics.gaps_to_means import measure_gaps

        sums, by_row = measure_gaps(points, codes, anchors, np.zeros((k, width)))
        squares = by_row.sum()
    else:
        for rows in blocks(n, width, at_least=k):
            gaps = anchors.take(codes[rows], axis=0)
            np.subtract(points[rows], gaps, out=gaps)
            sums += _sum_by_cluster(gaps, codes[rows], k)
            squares += np.einsum("ij,ij->", gaps, gaps)
    shifts = sums / sizes[:, None]
    # Moving from anchors to means cancels little: an anchor's own squared distance is part of the
    # cost, so `squares` is at most n + 1 times the cost, wherever the data lies.
    return Moments(anchors, shifts, float(squares - np.einsum("ij,ij->", sums, shifts)))


def squared_radii(points: np.ndarray, codes: np.ndarray, clusters: Moments) -> np.ndarray:
    """Each row's squared distance to its cluster's mean."""
    if points.size >= COMPILED_VALUES:
        from clusterbench.kernels.metrics.gaps_to_means import measure_gaps

        return measure_gaps(points, codes, clusters.anchors, clusters.shifts)[1]
    gaps = points - clusters.anchors.take(codes, axis=0) - clusters.shifts.take(codes, axis=0)
    return np.einsum("ij,ij->i", gaps, gaps)


def _sum_by_cluster(values: np.ndarray, codes: np.ndarray, k: int) -> np.ndarray:
    width = values.shape[1]
    cells = (codes * width)[:, None] + np.arange(width)
    return np.bincount(cells.ravel(), values.ravel(), k * width).reshape(k, width)


def nearest_mean(points: np.ndarray, clusters: Moments) -> np.ndarray:
    origin = middle(clusters.anchors)
    return nearest(points, clusters.means_from(origin), origin)


def nearest(points: np.ndarray, means: np.ndarray, origin: np.ndarray | float = 0) -> np.ndarray:
    """For each point, the index of the nearest of the `means`, which are measured from `origin`."""
    from scipy.spatial.distance import cdist

    parts = (points[rows] - origin for rows in blocks(len(points), len(means)))
    return np.concatenate([cdist(part, means, "sqeuclidean").argmin(axis=1) for part in parts])
