"""The graph that links mutual nearest neighbours, and the normalised cut of a partition on it."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import jit
from clusterbench.kernels.spanning_trees.neighbours import Neighbours


class Graph(NamedTuple):
    # For each link: its two rows, and its strength.
    one: np.ndarray
    other: np.ndarray
    strength: np.ndarray
    # For each row: one more than its links, times its copies. So an outlier counts for little.
    volume: np.ndarray


def mutual_graph(neighbours: Neighbours, core: np.ndarray, copies: np.ndarray) -> Graph:
    """Link rows that are among each other's neighbours. `core` holds squared core distances.

    A link is as strong as the inverse of its rows' mutual reachability distance, for each copy that
    both have. It fades with the lower of the places that they have in each other's lists.
    """
    rows, (place, near, to_near) = neighbours.tree.row, neighbours.found
    one, other, strength, volume = _link(rows, near, to_near, core.take(rows), copies.take(rows))
    return Graph(one, other, strength, volume.take(place))


@jit
def _link(
    rows: np.ndarray, near: np.ndarray, to_near: np.ndarray, core: np.ndarray, copies: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The arrays are in the kd-tree's order, where neighbours lie close. `rows` names the ends."""
    ends, strengths = np.empty((2, near.size), np.int32), np.empty(near.size)
    volume, n_links, count = copies.astype(np.float64), 0, near.shape[1]
    for one in range(len(near)):
        for rank in range(count):
            other, squared = near[one, rank], to_near[one, rank]
            if rows[other] > rows[one] or squared > to_near[other, count - 1]:
                continue
            nearer_to_one = nearer_to_other = 0  # Counted, so that equally near rows fade alike.
            for each in range(count):
                nearer_to_one += to_near[one, each] < squared
                nearer_to_other += to_near[other, each] < squared
            fading = 1 - max(nearer_to_one, nearer_to_other) / count
            reachability = np.sqrt(max(squared, core[one], core[other]))
            ends[0, n_links], ends[1, n_links] = rows[one], rows[other]
            strengths[n_links] = fading * min(copies[one], copies[other]) / reachability
            volume[one] += copies[one]
            volume[other] += copies[other]
            n_links += 1
    return ends[0, :n_links], ends[1, :n_links], strengths[:n_links], volume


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
