"""Graph-pyramid clustering."""

from typing import Any, Self

import numpy as np

from clusterbench.algorithms.base import Clusterer
from clusterbench.algorithms.size_limits import check_tree_size
from clusterbench.algorithms.validation import check_choice, check_n_clusters, check_points
from clusterbench.kernels.arrays.sorting import argsort_by_two
from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.spanning_trees.contraction import (
    Adjacency,
    adjacency,
    merge_nodes,
    renumber,
)
from clusterbench.kernels.spanning_trees.edges import NONE
from clusterbench.kernels.spanning_trees.incremental_mst import MergingTree

MERGE_RULES = ("nearest", "fallback")


class GraphPyramid(Clusterer):
    """Merge neighbours in a minimum spanning tree, level by level, until k nodes remain.

    Lü Xiaobo, Ma Yan, Zhang Xiangfen, Li Shunbao and Zhang Yuping. A clustering algorithm based on
    graph pyramid (in Chinese). Computer Applications and Software, 2018(2), 256–260.

    Parameters
    ----------
    n_clusters : int
    merge : "nearest" or "fallback"
        What a node does when its nearest tree neighbour has already merged at this level: wait for
        the next level, which is the paper's rule read literally, or take its nearest unmerged one.

    Attributes
    ----------
    labels_ : the cluster of each row; clusters are numbered in the order of their first rows.
    cluster_centers_ : the nodes at the top, which are the clusters' means. A row need not be
        nearest to its own, so there is no `predict`.
    n_iter_ : the number of levels above the rows.

    Notes
    -----
    The paper leaves ties open. Here the nodes of a level are numbered in the order of their first
    rows, and the lower number wins: among equally long edges, among nodes of equal priority, and
    among the partners of a tied merge that is cut short at k. So the order of the rows matters
    only where distances tie.

    With more than 12 features, rows² × features may be at most 4e12: 250,000 rows of 64 features.
    """

    def __init__(self, n_clusters: int = 8, merge: str = "nearest") -> None:
        self.n_clusters = n_clusters
        self.merge = merge

    def check_params(self) -> None:
        super().check_params()
        check_choice("merge rule", self.merge, MERGE_RULES)

    def fit(self, X: Any, y: Any = None) -> Self:
        self.check_params()
        positions = check_points(self, X)
        check_tree_size(len(positions), positions.shape[1], "the graph pyramid")
        k = check_n_clusters(self.n_clusters, positions)

        masses = np.ones(len(positions))
        node_of_row = np.arange(len(positions), dtype=np.int32)
        mst, levels = MergingTree(), 0
        parent = node_of_row  # Each node's number on the next level; at first, its own.
        while len(positions) > k:
            # Section 1.1: the minimum spanning tree of this level's nodes.
            tree = adjacency(mst.update(positions, parent))
            # Section 1.2: higher degree first, and among equal degrees the shorter shortest edge.
            # Equations 1 to 3 are lost; this order follows the two principles that they express.
            by_priority = argsort_by_two(tree.degree.max() - tree.degree, tree.shortest)
            # Section 1.3: in that order, each node merges with its nearest neighbours.
            parent = renumber(choose_merges(tree, by_priority, k, self.merge == "fallback"))
            # Equation 4: a merged node has the summed mass and the mass-weighted mean position.
            positions, masses = merge_nodes(positions, masses, parent)
            node_of_row = parent.take(node_of_row)
            levels += 1

        self.labels_, self.cluster_centers_, self.n_iter_ = node_of_row, positions.copy(), levels
        return self


@jit
def choose_merges(tree: Adjacency, order: np.ndarray, k: int, fall_back: bool) -> np.ndarray:
    """Visit the nodes in `order`. Returns for each node the visited one that took it, or NONE."""
    taken_by, remaining = np.empty(len(order), np.int32), len(order)
    taken_by[:] = NONE
    for node in order:
        # A node merges at most once a level.
        if taken_by[node] != NONE:
            continue
        # It takes its nearest neighbour, or all that tie as nearest, unless they have merged.
        nearest = _to_nearest_unmerged(tree, node, taken_by) if fall_back else tree.shortest[node]
        for edge in range(tree.start[node], tree.start[node + 1]):
            if tree.squared[edge] == nearest and taken_by[tree.neighbour[edge]] == NONE:
                taken_by[tree.neighbour[edge]] = taken_by[node] = node
                remaining -= 1
        # The visit ends as soon as k nodes remain.
        if remaining <= k:
            _give_back(taken_by, node, k - remaining)
            break
    return taken_by


@helper
def _to_nearest_unmerged(tree: Adjacency, node: int, taken_by: np.ndarray) -> float:
    nearest = np.inf
    for edge in range(tree.start[node], tree.start[node + 1]):
        if taken_by[tree.neighbour[edge]] == NONE:
            nearest = min(nearest, tree.squared[edge])
    return nearest


@helper
def _give_back(taken_by: np.ndarray, node: int, count: int) -> None:
    """Not in the paper: a tied merge that went under k releases its highest-numbered partners."""
    for partner in range(len(taken_by) - 1, -1, -1):
        if count and taken_by[partner] == node and partner != node:
            taken_by[partner] = NONE
            count -= 1
