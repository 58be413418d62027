"""The hierarchy that a spanning tree gives, without the splits that shed only a few rows."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.spanning_trees.edges import Edges

ROOT = 0


class CondensedTree(NamedTuple):
    """A density is 1 / distance. Clusters are numbered from the ROOT, parents before children."""

    # For each cluster: its parent (the root names itself), and its density and size at birth.
    parent: np.ndarray
    birth: np.ndarray
    size: np.ndarray
    # For each row: the last cluster that holds it, and the density at which it leaves.
    last_cluster: np.ndarray
    leaves_at: np.ndarray


def condense(edges: Edges, density: np.ndarray, min_size: int) -> CondensedTree:
    """Remove the `edges` from the last to the first, each at its `density`."""
    n = len(density) + 1
    children, size = np.empty((n - 1, 2), np.uint32), np.ones(2 * n - 1, np.int32)
    _single_linkage(edges, np.arange(2 * n - 1, dtype=np.uint32), children, size)
    most = 2 * (n // min_size) + 1
    tree = CondensedTree(
        parent=np.full(most, ROOT),
        birth=np.zeros(most),
        size=np.full(most, n),
        last_cluster=np.full(2 * n - 1, ROOT, np.int32),
        leaves_at=np.zeros(2 * n - 1),
    )
    count = _descend(children, size, density, min_size, tree)
    return CondensedTree(*(part[:count] for part in tree[:3]), *(part[:n] for part in tree[3:]))


@jit
def _single_linkage(edges: Edges, top: np.ndarray, children: np.ndarray, size: np.ndarray) -> None:
    """Nodes are numbered as in SciPy: the n rows come first, and edge i makes node n + i."""
    for edge in range(len(children)):
        node = len(children) + 1 + edge
        one, other = (
            _find(top, np.uint32(edges.one[edge])),
            _find(top, np.uint32(edges.other[edge])),
        )
        children[edge, 0], children[edge, 1] = one, other
        top[one] = top[other] = node
        size[node] = size[one] + size[other]


@helper
def _find(top: np.ndarray, node: int) -> int:
    """Union-find, with path halving."""
    while top[node] != node:
        top[node] = top[top[node]]
        node = top[node]
    return node


@jit
def _descend(
    children: np.ndarray, size: np.ndarray, density: np.ndarray, min_size: int, tree: CondensedTree
) -> int:
    """Give every node a `last_cluster` and a `leaves_at`, and count the clusters."""
    count, root = 1, len(size) - 1
    for edge in range(len(children) - 1, -1, -1):
        node = len(children) + 1 + edge
        has_left = size[node] < min_size and node != root
        splits = min(size[children[edge, 0]], size[children[edge, 1]]) >= min_size
        for child in children[edge]:
            tree.leaves_at[child] = tree.leaves_at[node] if has_left else density[edge]
            tree.last_cluster[child] = count if splits else tree.last_cluster[node]
            if splits:
                tree.parent[count], tree.birth[count] = tree.last_cluster[node], density[edge]
                tree.size[count] = size[child]
                count += 1
    return count
