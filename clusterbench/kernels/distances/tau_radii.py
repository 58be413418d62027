"""τ-radii: each point's τ-th smallest L1 distance, for every τ up to a largest, without the matrix.

One pass over all pairs gives the mean radius at every τ, and each point's radius at a few values of
τ, the *checkpoints*. A radius grows with τ, so between two checkpoints it has a lower and an upper
bound. Only the few points whose bounds leave a question open are measured again.
"""

from functools import lru_cache

import numpy as np

from clusterbench.kernels.arrays.sorting import sorted_window
from clusterbench.kernels.runtime.jit import frozen, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    empty_vectors,
    load,
    splat,
    store,
)
from clusterbench.kernels.runtime.threads import map_ranges

CHECKPOINTS = 128
# Points are measured two vectors at a time: two sums at once keep the processor busy.
_TILE = 2 * LANES
_TASKS_AT_ONCE = 64


class Radii:
    """The points' radii at the τ last given to `set_tau`. Every answer is exact."""

    def __init__(self, points: np.ndarray, largest_tau: int) -> None:
        points, tiles = self._points, self._tiles = frozen(points), _as_tiles(points)
        # The L1 distances from one row to all. From one τ to the next, the same rows are asked for.
        self.distances = lru_cache(64)(lambda row: _table(points[[row]], tiles)[0, : len(points)])
        self._step = max(8, 2**17 // len(points))
        self._checkpoints = _checkpoints(largest_tau)
        self._at_checkpoints = np.empty((len(self._checkpoints), len(points)))
        sums = np.zeros(largest_tau)
        batch = self._step * _TASKS_AT_ONCE
        for first in range(0, len(points), batch):
            sums += self._record_checkpoints(np.arange(first, min(first + batch, len(points))))
        self._means = sums / len(points)
        self._below = -1

    def __len__(self) -> int:
        return len(self._points)

    def set_tau(self, tau: int) -> None:
        self._tau, self.mean = tau, self._means[tau - 1]
        below = int(self._checkpoints.searchsorted(tau, "right")) - 1
        if self._checkpoints[below] == tau:
            self._low = self._high = self._at_checkpoints[below]
            self._below = -1
            return
        if below != self._below:
            self._below = below
            self._low, self._high = self._at_checkpoints[below : below + 2].copy()
            self._measured: list[tuple[np.ndarray, np.ndarray]] = []
        for rows, window in self._measured:
            self._low[rows] = self._high[rows] = window[:, tau - self._checkpoints[below] - 1]

    def of(self, row: int) -> float:
        if self._low[row] < self._high[row]:
            self._measure_exactly(np.arange(len(self)) == row)
        return self._low[row]

    def smallest(self) -> int:
        """The first row with the smallest radius."""
        return self.smallest_under(np.full(len(self), np.inf)) or 0

    def smallest_under(self, limits: np.ndarray) -> int | None:
        """The same among the rows whose radius is under their limit, if there are any."""
        # The others' lower bounds only favour them, so a row that wins by its exact radius wins.
        while len(rows := np.flatnonzero(self._low < limits)):
            row = int(rows[self._low.take(rows).argmin()])
            if self._low[row] == self._high[row]:
                return row
            self._measure_exactly(self._low < np.minimum(limits, self._high[row]))
        return None

    def largest(self, count: int) -> np.ndarray:
        """The `count` rows with the largest radii, in rising order of row."""
        self._measure_exactly(self._high >= np.sort(self._low)[-max(count, 1)])
        return np.sort(np.argsort(-self._low, kind="stable")[:count])

    def _measure_exactly(self, wanted: np.ndarray) -> None:
        """Close the bounds of the points flagged in `wanted`, at every τ up to a checkpoint."""
        rows = np.flatnonzero(wanted & (self._low < self._high))
        if not len(rows):
            return
        below, above = self._checkpoints[self._below : self._below + 2]
        window = np.empty((len(rows), above - below - 1))

        def measure(start: int, stop: int) -> None:
            window[start:stop] = self._radii(rows[start:stop], below, above - 1)

        map_ranges(measure, len(rows), self._step)
        self._measured.append((rows, window))
        self._low[rows] = self._high[rows] = window[:, self._tau - below - 1]

    def _record_checkpoints(self, rows: np.ndarray) -> np.ndarray:
        """Record the radii of `rows` at the checkpoints, and return their sum at every τ."""

        def measure(start: int, stop: int) -> np.ndarray:
            radii = self._radii(rows[start:stop], 0, self._checkpoints[-1])
            columns = slice(rows[start], rows[stop - 1] + 1)
            self._at_checkpoints[:, columns] = radii[:, self._checkpoints - 1].T
            return radii.sum(axis=0)

        return np.sum(map_ranges(measure, len(rows), self._step), axis=0)

    def _radii(self, rows: np.ndarray, start: int, stop: int) -> np.ndarray:
        """The radii of `rows` at each τ from `start` + 1 to `stop`."""
        return sorted_window(_table(self._points[rows], self._tiles), len(self), start, stop)


def _table(origins: np.ndarray, tiles: np.ndarray) -> np.ndarray:
    """The L1 distances from each of `origins` to the points in `tiles`."""
    table = empty_vectors(len(origins) * 2 * len(tiles)).reshape(len(origins), -1)
    _measure(origins, tiles, table)
    return table


def _checkpoints(largest_tau: int) -> np.ndarray:
    """Closer together at small τ, where radii change fastest."""
    if largest_tau <= CHECKPOINTS:
        return np.arange(1, largest_tau + 1)
    roots = np.linspace(1, np.sqrt(largest_tau), CHECKPOINTS)
    return np.unique(np.rint(roots**2).astype(np.int64))


def _as_tiles(points: np.ndarray) -> np.ndarray:
    """The points by tile, feature and lane. The last tile is filled up with repeats."""
    n, features = points.shape
    count = -(-n // _TILE)
    tiles = empty_vectors(2 * count * features).reshape(count, features, _TILE)
    tiles[:] = np.resize(points, (count, _TILE, features)).transpose(0, 2, 1)
    return tiles


@jit
def _measure(origins: np.ndarray, tiles: np.ndarray, table: np.ndarray) -> None:
    count, features, _ = tiles.shape
    for tile in range(count):
        for origin in range(len(origins)):
            left = right = splat(0.0)
            for feature in range(features):
                value, at = splat(origins[origin, feature]), (tile * features + feature) * _TILE
                left += abs(load(tiles, at) - value)
                right += abs(load(tiles, at + LANES) - value)
            at = (origin * count + tile) * _TILE
            store(table, at, left)
            store(table, at + LANES, right)
