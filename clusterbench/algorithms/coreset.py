"""A weighted sample that stands in for a large table, at about the same cost for any centres.

This is sensitivity sampling: Bachem, Lucic and Krause, Practical coreset constructions for machine
learning, 2017. arXiv:1703.06476
"""

import numpy as np

from clusterbench.algorithms.starts import greedy_kmeans_plus_plus
from clusterbench.kernels.distances.nearest import nearest_two


def coreset(
    points: np.ndarray, weights: np.ndarray | None, k: int, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Up to about `size` rows, and their weights.

    Rows are judged against k rough centres. Half of the places go by cost, and half are shared
    equally among the rough clusters, so that neither outliers nor small clusters are missed.
    """
    pilot = rng.choice(len(points), size // 4, p=None if weights is None else _shares(weights))
    rough = greedy_kmeans_plus_plus(points[pilot], None, k, 1, rng)[0]
    labels, _, squared, _ = nearest_two(points, rough)
    weights = np.ones(len(points)) if weights is None else weights
    masses = np.bincount(labels, weights, k)
    within = weights / np.where(masses > 0, masses, 1.0)[labels]
    chances = np.minimum(size / 2 * (_shares(weights * squared) + _shares(within)), 1.0)
    rows = np.flatnonzero(rng.random(len(points)) < chances)
    return points[rows], weights[rows] / chances[rows]


def _shares(values: np.ndarray) -> np.ndarray:
    return values / (values.sum() or 1.0)
