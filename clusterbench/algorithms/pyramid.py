"""Graph-pyramid clustering."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from clusterbench.algorithms.validation import check_choice, check_n_clusters, check_points
from clusterbench.errors import InputError
from clusterbench.kernels.edges import Edges
from clusterbench.kernels.merging import choose_merges, degrees_and_shortest, merge_nodes
from clusterbench.kernels.repair import MergingTree

MERGE_RULES = ("nearest", "fallback")
# With more features than this a kd-tree may prune nothing, and time grows as rows² × features.
FEW_FEATURES = 12
MOST_PAIR_STEPS = 4 * 10**12


class GraphPyramid(ClusterMixin, BaseEstimator):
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

    def _validate_params(self) -> None:
        check_choice("merge rule", self.merge, MERGE_RULES)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        positions = check_points(self, X)
        _check_size(*positions.shape)
        k = check_n_clusters(self.n_clusters, positions)

        masses = np.ones(len(positions))
        node_of_row = np.arange(len(positions), dtype=np.int32)
        tree, levels = MergingTree(), 0
        parent = node_of_row
        while len(positions) > k:
            # Section 1.1: the minimum spanning tree of this level's nodes.
            edges = tree.update(positions, parent)
            # Sections 1.2 and 1.3: visit the nodes by priority; each merges with its nearest.
            parent = choose_merges(edges, _by_priority(edges), k, self.merge == "fallback")
            # Equation 4: a merged node has the summed mass and the mass-weighted mean position.
            positions, masses = merge_nodes(positions, masses, parent)
            node_of_row = parent.take(node_of_row)
            levels += 1

        self.labels_, self.cluster_centers_, self.n_iter_ = node_of_row, positions.copy(), levels
        return self


def _by_priority(tree: Edges) -> np.ndarray:
    """Higher degree first, then shorter shortest edge."""
    degree, shortest = degrees_and_shortest(tree)
    order = _stable_order(shortest)
    rank = (degree.max() - degree).astype(np.min_scalar_type(degree.max()))
    return order.take(rank.take(order).argsort(kind="stable"))


def _stable_order(lengths: np.ndarray) -> np.ndarray:
    """A stable argsort is quick only on what is nearly sorted. A plain sort gets it there, with
    each length's place written over its last bits.
    """
    last_bits = 2 ** len(lengths).bit_length() - 1
    order = np.sort(lengths.view(np.int64) & ~last_bits | np.arange(len(lengths))) & last_bits
    return order.take(lengths.take(order).argsort(kind="stable"))


def _check_size(rows: int, features: int) -> None:
    most_rows = int((MOST_PAIR_STEPS / features) ** 0.5)
    if features > FEW_FEATURES and rows > most_rows:
        raise InputError(
            f"the graph pyramid takes at most {most_rows:,} rows of {features:,} features, not "
            f"{rows:,}, as it must compare every pair of them; cluster a sample, or reduce the "
            f"data to {FEW_FEATURES} features or fewer"
        )
