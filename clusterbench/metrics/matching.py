"""Scores that pair clusters with classes. Rows that the method labels as noise are wrong."""

import math

import numpy as np

from clusterbench.metrics.clustering import Clustering
from clusterbench.metrics.contingency import Contingency

_MAX_DENSE_CELLS = 1 << 18


def accuracy(clustering: Clustering) -> float:
    """The share of rows in the best one-to-one matching of clusters to classes."""
    table = clustering.kept_contingency
    return _best_matching(table, table.counts) / int(table.class_sizes.sum())


def normalised_clustering_accuracy(clustering: Clustering) -> float:
    """Gagolewski 2025: the classes' mean recall in the best matching, rescaled from 1/k to 0."""
    table = clustering.kept_contingency
    k = len(table.class_sizes)
    recalls = table.counts / table.class_sizes[table.cells % k]
    return (_best_matching(table, recalls) - 1) / (k - 1) if k > 1 else math.nan


def purity(clustering: Clustering) -> float:
    """The share of rows that are in the largest class of their cluster."""
    table = clustering.kept_contingency
    largest = np.zeros(len(table.cluster_sizes), table.counts.dtype)
    np.maximum.at(largest, table.cells // len(table.class_sizes), table.counts)
    return int(largest.sum()) / int(table.class_sizes.sum())


def _best_matching(table: Contingency, weights: np.ndarray) -> float:
    """The greatest sum of the cells' weights, with at most one from each cluster and class."""
    from scipy.optimize import linear_sum_assignment

    shape = len(table.cluster_sizes), len(table.class_sizes)
    if shape[0] * shape[1] > _MAX_DENSE_CELLS:
        return _best_sparse_matching(table, weights)
    dense = np.zeros(shape)
    dense.put(table.cells, weights)
    return float(dense[linear_sum_assignment(dense, maximize=True)].sum())


def _best_sparse_matching(table: Contingency, weights: np.ndarray) -> float:
    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    clusters, classes = np.divmod(table.cells, len(table.class_sizes))
    # The solver can go round in circles on weights whose sums are rounded, so they are made whole.
    unit = 2.0 ** (math.frexp(weights.sum())[1] - 48)
    whole = np.rint(weights / unit)
    graph = csr_array((whole + 1, (clusters.astype(np.int32), classes.astype(np.int32))))
    graph = graph.T if graph.shape[0] > graph.shape[1] else graph
    # The solver must match every row, so each gets a spare column that stands for "unmatched".
    # All weights are one too high, since a weight of zero would be no edge.
    graph = hstack([graph, eye_array(graph.shape[0])], format="csr")
    matched = graph[min_weight_full_bipartite_matching(graph, maximize=True)]
    return float(matched.sum() - graph.shape[0]) * unit
