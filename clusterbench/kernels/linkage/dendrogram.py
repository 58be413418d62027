"""The tree that an agglomerative method builds, and the loop that keeps Ctrl-C heard meanwhile."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import jit

# A kernel returns to Python after it has read about this many numbers.
_READS_PER_CALL = 2**27


class Dendrogram(NamedTuple):
    """Nodes are numbered as in SciPy: the n rows come first, and merge i makes node n + i."""

    children: np.ndarray  # The two nodes of each merge.
    heights: np.ndarray  # Of each node; never below its children's.
    n_merges: np.ndarray  # One element, so that kernels can change it.

    def lowest_merges(self, count: int) -> np.ndarray:
        """Among merges of one height the earlier come first, so children precede their parents."""
        return self.heights[-len(self.children) :].argsort(kind="stable")[:count]


def empty_dendrogram(n: int) -> Dendrogram:
    return Dendrogram(np.empty((n - 1, 2), np.intp), np.zeros(2 * n - 1), np.zeros(1, np.intp))


def grow(
    tree: Dendrogram, n_merges: int, advance: Callable[[int], None], reads_per_step: int
) -> None:
    """Call `advance(steps)` until the tree has `n_merges`. Ctrl-C is heard between the calls."""
    while tree.n_merges[0] < n_merges:
        advance(1 + _READS_PER_CALL // reads_per_step)


@jit
def add_merge(tree: Dendrogram, one: int, other: int, height: float) -> int:
    """Record a merge, and return its node."""
    merge = tree.n_merges[0]
    node = len(tree.children) + 1 + merge
    tree.children[merge, 0], tree.children[merge, 1] = one, other
    tree.heights[node] = max(height, tree.heights[one], tree.heights[other])
    tree.n_merges[0] += 1
    return node
