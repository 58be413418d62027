"""How well clusters agree with known classes."""

import math

import numpy as np

from clusterbench.metrics.clustering import Clustering
from clusterbench.metrics.contingency import Contingency

_MAX_DENSE_CELLS = 1 << 18


def accuracy(clustering: Clustering) -> float:
    """The share of rows in the best one-to-one matching of clusters to classes. Noise is wrong."""
    n = int(np.count_nonzero(clustering.has_class))
    return _best_matching(clustering.kept_contingency) / n if n else math.nan


def _best_matching(table: Contingency) -> int:
    from scipy.optimize import linear_sum_assignment

    shape = len(table.cluster_sizes), len(table.class_sizes)
    if shape[0] * shape[1] > _MAX_DENSE_CELLS:
        return _best_sparse_matching(table)
    dense = np.zeros(shape)
    dense.put(table.cells, table.counts)
    return int(dense[linear_sum_assignment(dense, maximize=True)].sum())


def _best_sparse_matching(table: Contingency) -> int:
    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    clusters, classes = np.divmod(table.cells, len(table.class_sizes))
    graph = csr_array((table.counts + 1.0, (clusters.astype(np.int32), classes.astype(np.int32))))
    graph = graph.T if graph.shape[0] > graph.shape[1] else graph
    # The solver must match every row, so each gets a spare column that stands for "unmatched".
    # All weights are one too high, since a weight of zero would be no edge.
    graph = hstack([graph, eye_array(graph.shape[0])], format="csr")
    return (
        int(graph[min_weight_full_bipartite_matching(graph, maximize=True)].sum()) - graph.shape[0]
    )


def mirkin(table: Contingency) -> float:
    """The share of pairs of rows that one partition joins and the other separates."""
    total, same_cluster, same_class, same_both = table.pairs
    return (same_cluster + same_class - 2 * same_both) / (total or 1)


def rand(table: Contingency) -> float:
    return 1 - mirkin(table)


def adjusted_rand(table: Contingency) -> float:
    """Hubert and Arabie 1985, multiplied out so that only the last division rounds."""
    total, same_cluster, same_class, same_both = table.pairs
    chance = 2 * same_cluster * same_class
    best = total * (same_cluster + same_class)
    return 1.0 if best == chance else (2 * total * same_both - chance) / (best - chance)


def normalised_mutual_information(table: Contingency) -> float:
    """Mutual information over the arithmetic mean of the two entropies."""
    separate = _entropy(table.cluster_sizes) + _entropy(table.class_sizes)
    if separate == 0:
        return 1.0
    return min(max(2 * (separate - _entropy(table.counts)) / separate, 0.0), 1.0)


def _entropy(sizes: np.ndarray) -> float:
    shares = sizes / sizes.sum()
    return -float((shares * np.log(shares)).sum())
