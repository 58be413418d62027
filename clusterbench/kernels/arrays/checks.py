"""Quick looks at a table, for validation."""

import numpy as np

from clusterbench.kernels.arrays.duplicate_rows import first_copies
from clusterbench.kernels.runtime.jit import frozen_floats, helper, jit
from clusterbench.kernels.runtime.threads import map_ranges

# Comparing rows in pairs takes time as the square of those found, so more than this are hashed.
_FEW_ROWS = 10_000


def all_within(values: np.ndarray, limit: float) -> bool:
    """Whether every value is a number of at most `limit` in size."""
    flat = frozen_floats(values).reshape(-1)
    return all(map_ranges(lambda start, stop: _within(flat[start:stop], limit), len(flat), 2**19))


def count_distinct(points: np.ndarray, enough: int, resolution: float) -> int:
    """Count the rows that differ by more than `resolution` in some column, but stop at `enough`."""
    # Floats that are not near zero differ by more than the resolution, or not at all.
    if enough > _FEW_ROWS and not points[abs(points) < 2**54 * resolution].any():
        return min(enough, int(np.count_nonzero(first_copies(points) == np.arange(len(points)))))
    return _count_distinct(frozen_floats(points), np.empty(enough, np.int64), resolution)


@jit
def _within(values: np.ndarray, limit: float) -> bool:
    return within(values, limit)


@helper
def within(values: np.ndarray, limit: float) -> bool:
    inside = 0
    for at in range(len(values)):
        inside += abs(values[at]) <= limit
    return inside == len(values)


@jit
def _count_distinct(points: np.ndarray, found: np.ndarray, resolution: float) -> int:
    count = 0
    for row in range(len(points)):
        for earlier in range(count):
            for feature in range(points.shape[1]):
                if abs(points[row, feature] - points[found[earlier], feature]) > resolution:
                    break
            else:
                break  # No feature differs: a copy.
        else:
            found[count] = row
            count += 1
            if count == len(found):
                break
    return count
