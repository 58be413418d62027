"""How well clusters agree with known classes."""

import math

import numpy as np

from clusterbench.metrics.clustering import Clustering
from clusterbench.metrics.contingency import Contingency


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


def fowlkes_mallows(table: Contingency) -> float:
    """The geometric mean of the precision and the recall of the pairs that are joined."""
    _, same_cluster, same_class, same_both = table.pairs
    return same_both / math.sqrt(same_cluster * same_class) if same_both else 0.0


def normalised_mutual_information(table: Contingency) -> float:
    """Mutual information over the arithmetic mean of the two entropies."""
    separate = _entropy(table.cluster_sizes) + _entropy(table.class_sizes)
    if separate == 0:
        return 1.0
    return min(max(2 * (separate - _entropy(table.counts)) / separate, 0.0), 1.0)


def adjusted_mutual_information(table: Contingency) -> float:
    """The same, with the mutual information that is expected by chance taken from both."""
    from clusterbench.kernels.metrics.expected_information import expected_mutual_information

    if len(table.cells) == len(table.cluster_sizes) == len(table.class_sizes):
        return 1.0  # The partitions are equal. If chance makes them so, the formula gives 0 / 0.
    separate = _entropy(table.cluster_sizes) + _entropy(table.class_sizes)
    chance = expected_mutual_information(table.cluster_sizes, table.class_sizes)
    return (separate - _entropy(table.counts) - chance) / (separate / 2 - chance)


def noise_f1(clustering: Clustering) -> float:
    """The harmonic mean of the precision and the recall with which the reference noise is found."""
    is_noise = ~clustering.has_class
    n_true = np.count_nonzero(is_noise)
    n_found = np.count_nonzero(is_noise & clustering.noise)
    return 2 * n_found / (n_true + clustering.n_noise) if n_true else math.nan


def _entropy(sizes: np.ndarray) -> float:
    shares = sizes / sizes.sum()
    return -float((shares * np.log(shares)).sum())
