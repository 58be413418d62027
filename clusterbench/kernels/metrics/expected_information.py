"""The mutual information that two partitions have by chance (Vinh, Epps and Bailey 2010)."""

import math

import numpy as np

from clusterbench.kernels.runtime.jit import frozen, helper, jit

_NEGLIGIBLE = 1e-18
"""An overlap this much less likely than the likeliest changes no digit of the sum."""


def expected_mutual_information(cluster_sizes: np.ndarray, class_sizes: np.ndarray) -> float:
    """In nats, over all the ways to deal the rows into groups of these sizes."""
    return float(_sum_over_cells(frozen(np.sort(cluster_sizes)), frozen(np.sort(class_sizes))))


@jit
def _sum_over_cells(cluster_sizes: np.ndarray, class_sizes: np.ndarray) -> float:
    """Groups of equal size give equal terms, and n rows allow at most √(2n) distinct sizes."""
    n = cluster_sizes.sum()
    total = of_cluster = of_cell = 0.0
    for i, a in enumerate(cluster_sizes):
        if i == 0 or a != cluster_sizes[i - 1]:
            of_cluster = 0.0
            for j, b in enumerate(class_sizes):
                if j == 0 or b != class_sizes[j - 1]:
                    of_cell = _expected_term(a, b, n)
                of_cluster += of_cell
        total += of_cluster
    return total / n


@helper
def _expected_term(a: float, b: float, n: float) -> float:
    """The mean of x log(nx / ab), where x is the hypergeometric overlap of a rows with b of n.

    Each probability follows from its neighbour's, outwards from the mode, so no factorial is
    needed. They are known only up to a factor, which the last division removes.
    """
    mode, mean = np.floor((a + 1) * (b + 1) / (n + 2)), a * b / n
    total = weights = 0.0
    x, weight = mode, 1.0
    while weight > _NEGLIGIBLE:
        total += weight * x * math.log(max(x, 1) / mean)
        weights += weight
        weight *= (a - x) * (b - x) / ((x + 1) * (n - a - b + x + 1))
        x += 1
    x, weight = mode, 1.0
    while weight > _NEGLIGIBLE:
        weight *= x * (n - a - b + x) / ((a - x + 1) * (b - x + 1))
        x -= 1
        total += weight * x * math.log(max(x, 1) / mean)
        weights += weight
    return total / weights
