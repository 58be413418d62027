"""The graph that links mutual nearest neighbours, and the normalised cut of a partition on it."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import jit
from clusterbench.kernels.spanning_trees.neighbours import Neighbours


class Graph(NamedTuple):
    # For each link: its two rows, and its strength. That is the inverse of their mutual
    # reachability distance, for each copy that both have.
    one: np.ndarray
    other: np.ndarray
    strength: np.ndarray
    # For each row: one more than its links, times its copies. So an outlier counts for little.
    volume: np.ndarray


def mutual_graph(neighbours: Neighbours, core: np.ndarray, copies: np.ndarray) -> Graph:
    """Link rows that are among each other's neighbours. `core` holds squared core distances."""
    reach = np.ascontiguousarray(neighbours.squared[:, -1])
    return Graph(*_link(neighbours.rows, neighbours.squared, reach, core, copies))


@jit
def _link(
    near: np.ndarray, to_near: np.ndarray, reach: np.ndarray, core: np.ndarray, copies: np.ndarray
) -> tuple[np.ndarray, ...]:
    ends, strengths = np.empty((2, near.size), np.int32), np.empty(near.size)
    volume, count = copies.astype(np.float64), 0
    for row in range(len(near)):
        for other, squared in zip(near[row], to_near[row]):  # noqa: B905 (numba has no `strict`)
            if other < row and squared <= reach[other]:
                ends[0, count], ends[1, count] = row, other
                reachability = np.sqrt(max(squared, core[row], core[other]))
                strengths[count] = min(copies[row], copies[other]) / reachability
                volume[row] += copies[row]
                volume[other] += copies[other]
                count += 1
    return ends[0, :count], ends[1, :count], strengths[:count], volume


@jit
def normalised_cut(graph: Graph, labels: np.ndarray, k: int, least: float) -> float:
    """The sum over clusters of the strength of the links that leave it, divided by its volume.

    That strength counts as at least `least`. An empty cluster makes the sum infinite.
    """
    cut, volume = np.zeros(k), np.zeros(k)
    for link in range(len(graph.one)):
        one, other = labels[graph.one[link]], labels[graph.other[link]]
        if one != other:
            cut[one] += graph.strength[link]
            cut[other] += graph.strength[link]
    for row in range(len(labels)):
        volume[labels[row]] += graph.volume[row]
    return (np.maximum(cut, least) / volume).sum()
