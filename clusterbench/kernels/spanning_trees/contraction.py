"""The bookkeeping of one level of the graph pyramid: the tree by node, and merged nodes."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import frozen, jit
from clusterbench.kernels.spanning_trees.edges import NONE, Edges


class Adjacency(NamedTuple):
    """A tree by node. The edges at node v are those from `start[v]` up to `start[v + 1]`."""

    # For each node. `shortest` is the squared length of its shortest edge.
    degree: np.ndarray
    shortest: np.ndarray
    start: np.ndarray
    # For each edge, once from either end: the other end, and the squared length.
    neighbour: np.ndarray
    squared: np.ndarray


def adjacency(edges: Edges) -> Adjacency:
    n = len(edges.squared) + 1
    tree = Adjacency(
        degree=np.zeros(n, np.int32),
        shortest=np.full(n, np.inf),
        start=np.empty(n + 1, np.int32),
        neighbour=np.empty(2 * n - 2, np.int32),
        squared=np.empty(2 * n - 2),
    )
    _group_by_node(edges, tree)
    return tree


@jit
def _group_by_node(edges: Edges, tree: Adjacency) -> None:
    """A counting sort. Each node's edges are filled in backwards, from their end to `start`."""
    for edge in range(len(edges.squared)):
        tree.degree[edges.one[edge]] += 1
        tree.degree[edges.other[edge]] += 1
    end = 0
    for node, degree in enumerate(tree.degree):
        tree.start[node] = end = end + degree
    tree.start[-1] = end
    for edge, squared in enumerate(edges.squared):
        one, other = edges.one[edge], edges.other[edge]
        for node, neighbour in ((one, other), (other, one)):
            tree.start[node] = at = tree.start[node] - 1
            tree.neighbour[at], tree.squared[at] = neighbour, squared
            tree.shortest[node] = min(tree.shortest[node], squared)


@jit
def renumber(taken_by: np.ndarray) -> np.ndarray:
    """Each node's parent on the next level. Those are numbered in the order of their first members.

    Nodes that merge have one of their number in `taken_by`, and the others have NONE.
    """
    parent, count = np.empty(len(taken_by), np.int32), 0
    parent[:] = NONE
    for node in range(len(parent)):
        leader = node if taken_by[node] == NONE else taken_by[node]
        if parent[leader] == NONE:
            parent[leader] = count
            count += 1
        parent[node] = parent[leader]
    return parent


def merge_nodes(
    positions: np.ndarray, masses: np.ndarray, parent: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The next level's positions and masses: mass-weighted means, and sums."""
    totals = np.bincount(parent, masses)
    means = np.zeros((len(totals), positions.shape[1]))
    _average(frozen(positions), masses, parent, totals, means)
    return means, totals


@jit
def _average(
    positions: np.ndarray,
    masses: np.ndarray,
    parent: np.ndarray,
    totals: np.ndarray,
    means: np.ndarray,
) -> None:
    """Sum the offsets from each lowest member, so that copies of a point keep it to the bit."""
    lowest, count = np.empty(len(means), np.int32), 0
    for node in range(len(parent)):
        merged = parent[node]
        if merged == count:
            lowest[count] = node
            count += 1
        for feature in range(means.shape[1]):
            offset = positions[node, feature] - positions[lowest[merged], feature]
            means[merged, feature] += masses[node] * offset
    for merged in range(len(means)):
        for feature in range(means.shape[1]):
            offset = means[merged, feature] / totals[merged]
            means[merged, feature] = positions[lowest[merged], feature] + offset
