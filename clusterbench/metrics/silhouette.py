"""The mean silhouette (Rousseeuw 1987), over all pairs of rows, a block of rows at a time."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from clusterbench.errors import InputError
from clusterbench.kernels.arrays.median import middle
from clusterbench.metrics.clustering import Clustering
from clusterbench.metrics.geometry import BLOCK_VALUES, blocks

MAX_ROWS = 100_000
_STRIPS_AT_ONCE = 4
_ROWS_WORTH_THREADS = 2000
_TRUSTED_FRACTION = 1 / 256
"""A matrix product gives a row's distances to within about 1e-8 of its distance from the origin.
Mean distances under this fraction of the latter are computed again, from differences."""


def mean_silhouette(clustering: Clustering) -> float:
    if (n := len(clustering.labels)) > MAX_ROWS:
        raise InputError(f"the silhouette is limited to {MAX_ROWS:,} rows; this has {n:,}")
    codes, sizes = clustering.clusters
    if not 1 < len(sizes) < n:
        return math.nan
    order = np.argsort(codes, kind="stable")
    points, codes = clustering.points[order], codes[order]
    centred = points - middle(points)
    squares = np.einsum("ij,ij->i", centred, centred)
    own, other = _from_products(centred, squares, codes, sizes)

    has_company = sizes[codes] > 1  # A row alone in its cluster scores zero.
    too_close = np.minimum(own, other) < _TRUSTED_FRACTION * np.sqrt(squares)
    doubtful = np.flatnonzero(too_close & has_company)
    for block in blocks(len(doubtful), n, at_least=16):
        rows = doubtful[block]
        own[rows], other[rows] = _from_differences(points[rows], codes[rows], points, sizes)

    larger = np.maximum(own, other)
    scored = has_company & (larger > 0)
    return float(((other - own)[scored] / larger[scored]).sum() / n)


def _from_products(
    points: np.ndarray, squares: np.ndarray, codes: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's mean distance to its own cluster, and to the nearest other one.

    The rows are in cluster order. A strip of them meets only itself and the later rows, and each
    distance serves both of its ends.
    """
    n, ends = len(points), np.cumsum(sizes)
    own, other = np.empty(n), np.full(n, math.inf)
    carried = np.zeros(n)  # Summed distances to the part of a cluster that earlier strips held.
    for strip, from_strip, from_later in _strip_sums(points, squares, codes, ends):
        first, last, later = codes[strip][0], codes[strip][-1], slice(strip.stop, n)
        from_strip[:, 0] += carried[strip]
        own[strip], nearest = _own_and_nearest(from_strip, codes[strip] - first, sizes[first:])
        other[strip] = np.minimum(other[strip], nearest)

        from_later[0] += carried[later]
        whole = len(from_later) - int(ends[last] > strip.stop)  # The last cluster may go on.
        carried[later] = from_later[whole:].sum(axis=0)
        means = from_later[:whole] / sizes[first : first + whole, None]
        other[later] = np.minimum(other[later], means.min(axis=0, initial=math.inf))
    return own, other


def _strip_sums(
    points: np.ndarray, squares: np.ndarray, codes: np.ndarray, ends: np.ndarray
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Each strip in turn, with two tables of summed distances: from its rows (down) to the clusters
    of it and the later rows (across), and from the later rows (across) to its clusters (down).
    """
    n, width = points.shape
    right = np.column_stack([points, np.ones(n), squares])
    height = max(BLOCK_VALUES // n, min(max(2 * width, 32), 256))

    def sums(base: int, begin: int, end: int) -> tuple[slice, np.ndarray, np.ndarray]:
        start, stop = base + begin, base + end
        strip, first, last = slice(start, stop), codes[start], codes[stop - 1]
        left = np.column_stack([-2 * points[strip], squares[strip], np.ones(stop - start)])
        distances = left @ right[start:].T  # ‖x − y‖²
        np.sqrt(np.abs(distances, out=distances), out=distances)
        np.fill_diagonal(distances, 0)
        from_strip = np.add.reduceat(distances, np.append(0, ends[first:-1] - start), axis=1)
        members = codes[strip] == np.arange(first, last + 1)[:, None]
        return strip, from_strip, members.astype(np.float64) @ distances[:, stop - start :]

    if n < _ROWS_WORTH_THREADS:
        yield from (sums(0, start, min(start + height, n)) for start in range(0, n, height))
        return
    from threadpoolctl import threadpool_limits

    from clusterbench.kernels.runtime.threads import map_ranges

    # Our threads share the square roots and the sums too, which BLAS's own would leave to one.
    with threadpool_limits(1, "blas"):
        for base in range(0, n, _STRIPS_AT_ONCE * height):
            rows = min(_STRIPS_AT_ONCE * height, n - base)
            yield from map_ranges(partial(sums, base), rows, height)


def _from_differences(
    rows: np.ndarray, codes: np.ndarray, points: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same two distances for a few rows, to full precision."""
    from scipy.spatial.distance import cdist

    sums = np.add.reduceat(cdist(rows, points), np.cumsum(sizes) - sizes, axis=1)
    return _own_and_nearest(sums, codes, sizes)


def _own_and_nearest(
    sums: np.ndarray, codes: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The two mean distances, from each row's summed distances to each cluster."""
    own_cells = np.arange(len(sums)), codes
    own = sums[own_cells] / np.maximum(sizes[codes] - 1, 1)
    sums[own_cells] = math.inf
    return own, (sums / sizes).min(axis=1)
