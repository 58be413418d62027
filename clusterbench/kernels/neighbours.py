"""Bookkeeping for methods that split and remove clusters, from each point's two nearest centres."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.jit import frozen, helper, jit
from clusterbench.kernels.nearest import Nearest
from clusterbench.kernels.sums import as_weights, weight_of


class Survey(NamedTuple):
    costs: np.ndarray
    """Each cluster's sum of squared distances to its centre."""
    losses: np.ndarray
    """How much more its points would cost at their second-nearest centres."""
    neighbours: np.ndarray
    """`neighbours[j, i]` is true if some point of j has i second-nearest."""


def empty_survey(k: int) -> Survey:
    return Survey(np.empty(k), np.empty(k), np.empty((k, k), np.bool_))


def survey(nearest: Nearest, k: int, weights: np.ndarray | None) -> Survey:
    found = empty_survey(k)
    _survey(nearest, as_weights(weights), found)
    return found


def strong_neighbours(neighbours: np.ndarray, of: int) -> np.ndarray:
    """The clusters that are neighbours of one, and have it as a neighbour."""
    return neighbours[of] & neighbours[:, of]


@helper
def are_strong(neighbours: np.ndarray, one: int, other: int) -> bool:
    return neighbours[one, other] and neighbours[other, one]


def affected_rows(nearest: Nearest, centres: np.ndarray) -> np.ndarray:
    """The points whose nearest or second-nearest centre is among those flagged in `centres`."""
    rows = np.empty(len(nearest.first), np.int64)
    return rows[: _find_affected(nearest, frozen(centres, np.bool_), rows)]


@jit
def _survey(nearest: Nearest, weights: np.ndarray, found: Survey) -> None:
    fill_survey(nearest, weights, found)


@helper
def fill_survey(nearest: Nearest, weights: np.ndarray, found: Survey) -> None:
    for one in range(len(found.costs)):
        found.costs[one] = found.losses[one] = 0.0
        for other in range(len(found.costs)):
            found.neighbours[one, other] = False
    for row in range(len(nearest.first)):
        weight, cluster = weight_of(weights, row), np.uint32(nearest.first[row])
        found.costs[cluster] += weight * nearest.to_first[row]
        found.losses[cluster] += weight * (nearest.to_second[row] - nearest.to_first[row])
        if weight > 0:
            found.neighbours[cluster, np.uint32(nearest.second[row])] = True


@jit
def _find_affected(nearest: Nearest, flags: np.ndarray, rows: np.ndarray) -> np.uint64:
    count = np.uint64(0)
    for row in range(len(rows)):
        rows[count] = row
        first, second = np.uint32(nearest.first[row]), np.uint32(nearest.second[row])
        count += np.uint64(flags[first] | flags[second])
    return count
