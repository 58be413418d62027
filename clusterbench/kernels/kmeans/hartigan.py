"""Hartigan's transfers of single points (Hartigan and Wong, Algorithm AS 136, 1979).

Moving a point also moves both means: one away from it, and one towards it. So it can pay to hand a
point to its second-nearest centre, which Lloyd's algorithm never does.
"""

import numpy as np

from clusterbench.kernels.arrays.weights import as_weights, weight_of
from clusterbench.kernels.distances.euclidean import quick_squared_distance
from clusterbench.kernels.distances.nearest import Nearest, nearest_two
from clusterbench.kernels.runtime.jit import frozen, helper, jit

_MOST_SWEEPS = 30
# Only the points that start within this factor of paying are swept.
_CLOSE = 1.1
# A ratio above this is one, but for rounding.
_NEARLY_ONE = 1 - 1e-9


def transfer(
    points: np.ndarray, weights: np.ndarray | None, means: np.ndarray
) -> tuple[np.ndarray, float]:
    """From a fixed point of Lloyd's algorithm: the means after transfers, and the cost saved."""
    nearest = nearest_two(points, means)
    masses = np.bincount(nearest.first, weights, len(means)).astype(np.float64)
    points, weights, means = frozen(points), as_weights(weights), means.copy()
    rows = _close_calls(weights, nearest, masses)
    total = 0.0
    for _ in range(_MOST_SWEEPS):
        saved = sweep(points, weights, rows, nearest.first, nearest.second, masses, means)
        if not saved:
            break
        total += saved
    return means, total


@helper
def _factors(weight: float, source: float, target: float) -> tuple[float, float]:
    """What a unit of weight saves by leaving and costs by joining, over its squared distances.

    A cluster's last point saves nothing, and so stays.
    """
    leaving = source / (source - weight) if weight < source * _NEARLY_ONE else 0.0
    return leaving, target / (target + weight)


@jit
def _close_calls(weights: np.ndarray, nearest: Nearest, masses: np.ndarray) -> np.ndarray:
    rows, count = np.empty(len(nearest.first), np.int64), 0
    for row in range(len(rows)):
        source, target = masses[nearest.first[row]], masses[nearest.second[row]]
        leaving, joining = _factors(weight_of(weights, row), source, target)
        rows[count] = row
        count += joining * nearest.to_second[row] < _CLOSE * leaving * nearest.to_first[row]
    return rows[:count]


@jit
def sweep(
    points: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    rivals: np.ndarray,
    masses: np.ndarray,
    means: np.ndarray,
) -> float:
    """Move each of `rows` to its rival cluster if that pays, and return the cost saved."""
    total = 0.0
    for row in rows:
        point, weight = points[row], weight_of(weights, row)
        source, target = np.uint32(labels[row]), np.uint32(rivals[row])
        leaving, joining = _factors(weight, masses[source], masses[target])
        saved = weight * leaving * quick_squared_distance(point, means[source])
        spent = weight * joining * quick_squared_distance(point, means[target])
        if spent < saved * _NEARLY_ONE:
            masses[source] -= weight
            masses[target] += weight
            push, pull = weight / masses[source], weight / masses[target]
            for feature in range(len(point)):
                means[source, feature] -= push * (point[feature] - means[source, feature])
                means[target, feature] += pull * (point[feature] - means[target, feature])
            labels[row], rivals[row] = target, source
            total += saved - spent
    return total
