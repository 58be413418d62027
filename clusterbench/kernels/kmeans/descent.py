"""Hartigan and Wong's descent from any centres, for a search that makes hundreds of them.

A round ranks the clusters for every row in float32, and then sweeps the close calls in float64, as
in `hartigan`. The ranks only propose transfers. So where float32 cannot tell rows apart, a descent
ends early, but it still gives its true cost.
"""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.arrays.lanes import in_blocks
from clusterbench.kernels.arrays.weights import as_weights, weight_of
from clusterbench.kernels.distances.blocks import distances_to_four, rank, unranked
from clusterbench.kernels.distances.euclidean import quick_squared_distance
from clusterbench.kernels.kmeans.hartigan import sweep
from clusterbench.kernels.kmeans.lloyd import KMeansResult
from clusterbench.kernels.runtime.jit import frozen, jit
from clusterbench.kernels.runtime.simd import LANES, splat, store
from clusterbench.kernels.runtime.threads import map_ranges

# A descent ends with a round that saves under this share of the cost.
SETTLED = 1e-5
_MOST_ROUNDS, _MOST_SWEEPS = 100, 10
# Savings dwindle, so all later rounds together seldom save this many times as much as the last.
_HOPE = 3
# Only the rows that are within this factor of paying are swept.
_CLOSE = 1.2
# The largest float32 coordinate. Its square leaves room for sums above, and for small gaps below.
_EXTENT = 2.0**40
_STEPS_WORTH_A_THREAD = 2**24


class Table(NamedTuple):
    points: np.ndarray
    weights: np.ndarray | None
    mean_weight: float
    blocks: np.ndarray  # The points less `origin`, times `scale`, in float32.
    origin: np.ndarray
    scale: float


def new_table(points: np.ndarray, weights: np.ndarray | None) -> Table:
    origin = np.median(points[:: 1 + len(points) // 1000], axis=0)  # Outliers would drag a mean.
    shifted = points - origin
    scale = _EXTENT / (max(shifted.max(), -shifted.min()) or 1.0)
    shifted *= scale
    mean_weight = 1.0 if weights is None else weights.mean()
    blocks = in_blocks(shifted.astype(np.float32))
    return Table(frozen(points), weights, mean_weight, blocks, origin, scale)


def regroup(table: Table, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One pass of Lloyd's algorithm: the labels, and the clusters' means and masses."""
    labels = _ranks(table, centres, np.ones(len(centres)))[0, : len(table.points)].astype(np.int32)
    means, masses = _means(table.points, as_weights(table.weights), labels, len(centres))
    return labels, means, masses


def descend(table: Table, centres: np.ndarray, to_beat: float = np.inf) -> KMeansResult:
    """Transfer rows until that saves next to nothing, or the cost `to_beat` is out of reach.

    The result's centres are its clusters' means, but a row's own need not be its nearest.
    """
    points, weights = table.points, as_weights(table.weights)
    labels, means, masses = regroup(table, centres)
    cost, rounds = _cost(points, weights, labels, means), 0
    while rounds < _MOST_ROUNDS:
        # A row costs less in a light cluster, whose mean it draws nearer.
        ranks = _ranks(table, means, masses / (masses + table.mean_weight))
        saved = _transfer_close_calls(points, weights, ranks, labels, masses, means)
        cost, rounds = cost - saved, rounds + 1
        if saved <= SETTLED * cost or cost - _HOPE * saved > to_beat:
            break
    return KMeansResult(labels, means, rounds, cost)


def _ranks(table: Table, centres: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """The four columns of `Nearest`, by each centre's squared distance times its factor."""
    blocks, (k, features) = table.blocks, centres.shape
    rough = ((centres - table.origin) * table.scale).astype(np.float32)
    ranks = np.empty((4, len(blocks) * LANES), np.float32)
    tasks = 1 + len(table.points) * k * (features + 4) // _STEPS_WORTH_A_THREAD
    map_ranges(
        lambda start, stop: _rank_blocks(blocks, rough, factors, start, stop, ranks),
        len(blocks),
        1 + len(blocks) // tasks,
    )
    return ranks


@jit
def _rank_blocks(
    blocks: np.ndarray,
    centres: np.ndarray,
    factors: np.ndarray,
    start: int,
    stop: int,
    ranks: np.ndarray,
) -> None:
    factors = factors.astype(np.float32)
    for block in range(start, stop):
        ranking = unranked(np.float32)
        for first in range(0, len(centres), 4):
            for member, squared in enumerate(distances_to_four(blocks[block], centres, first)):
                cluster = first + member
                if cluster < len(centres):
                    price = squared * splat(factors[cluster])
                    ranking = rank(ranking, splat(np.float32(cluster)), price)
        for part, vector in enumerate(ranking):
            store(ranks[part], block * LANES, vector)


@jit
def _means(
    points: np.ndarray, weights: np.ndarray, labels: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """An empty cluster is put at the first point, where float32 is sure to hold it."""
    means, masses = np.zeros((k, points.shape[1])), np.zeros(k)
    for row in range(len(points)):
        cluster, weight = np.uint32(labels[row]), weight_of(weights, row)
        masses[cluster] += weight
        for feature in range(points.shape[1]):
            means[cluster, feature] += weight * points[row, feature]
    for at, mass in enumerate(masses):
        for feature in range(points.shape[1]):
            means[at, feature] = means[at, feature] / mass if mass else points[0, feature]
    return means, masses


@jit
def _cost(points: np.ndarray, weights: np.ndarray, labels: np.ndarray, means: np.ndarray) -> float:
    cost = 0.0
    for row in range(len(points)):
        squared = quick_squared_distance(points[row], means[np.uint32(labels[row])])
        cost += weight_of(weights, row) * squared
    return cost


@jit
def _transfer_close_calls(
    points: np.ndarray,
    weights: np.ndarray,
    ranks: np.ndarray,
    labels: np.ndarray,
    masses: np.ndarray,
    means: np.ndarray,
) -> float:
    """Sweep until a sweep saves under a tenth of the best, and return the cost saved."""
    rows, rivals, count = np.empty(len(points), np.int64), np.empty_like(labels), 0
    for row in range(len(points)):
        mass, weight = masses[np.uint32(labels[row])], weight_of(weights, row)
        own_is_first = ranks[0, row] == labels[row]
        rivals[row] = ranks[np.uint32(own_is_first), row]
        # The ranks price a row's own cluster as one to join. This prices it as one to leave.
        is_close = ranks[3, row] * (mass - weight) < _CLOSE * ranks[2, row] * (mass + weight)
        rows[np.uint64(count)] = row
        count += is_close | (not own_is_first)
    total = most = 0.0
    for _ in range(_MOST_SWEEPS):
        saved = sweep(points, weights, rows[:count], labels, rivals, masses, means)
        total, most = total + saved, max(most, saved)
        if saved <= most / 10:
            break
    return total
