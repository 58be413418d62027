"""The ways to start k-means, by the names that `KMeans(init=...)` takes.

A start is a function of (points, weights or None, k, n_init, generator). It returns an array of
shape (runs, k, features): Lloyd's algorithm is run from each, and the cheapest result is kept. A
deterministic start ignores `n_init` and the generator.
"""

from collections.abc import Callable
from math import log

import numpy as np

from clusterbench.algorithms.ccia import ccia
from clusterbench.algorithms.kd_density import kd_density
from clusterbench.kernels.kmeans.plus_plus import d2_sample
from clusterbench.kernels.kmeans.plus_plus_pooled import pooled_d2_sample
from clusterbench.kernels.runtime.jit import frozen

Start = Callable[[np.ndarray, np.ndarray | None, int, int, np.random.Generator], np.ndarray]

# From these sizes on, it pays to measure the candidates for several centres in one pass.
_POOLED_CENTRES, _POOLED_FEATURES, _POOLED_SIZE = 32, 64, 2**19


def random_rows(
    points: np.ndarray, weights: np.ndarray | None, k: int, n_init: int, rng: np.random.Generator
) -> np.ndarray:
    """k different rows, drawn in proportion to their weights."""
    chances = None if weights is None else weights / weights.sum()
    return points[[rng.choice(len(points), k, replace=False, p=chances) for _ in range(n_init)],]


def kmeans_plus_plus(
    points: np.ndarray, weights: np.ndarray | None, k: int, n_init: int, rng: np.random.Generator
) -> np.ndarray:
    """Arthur and Vassilvitskii's D² sampling: one candidate for each centre."""
    return _d2_starts(points, weights, k, n_init, 1, rng)


def greedy_kmeans_plus_plus(
    points: np.ndarray, weights: np.ndarray | None, k: int, n_init: int, rng: np.random.Generator
) -> np.ndarray:
    """The best of 2 + ln k candidates for each centre, as in scikit-learn."""
    return _d2_starts(points, weights, k, n_init, 2 + int(log(k)), rng)


def _d2_starts(
    points: np.ndarray,
    weights: np.ndarray | None,
    k: int,
    n_init: int,
    trials: int,
    rng: np.random.Generator,
) -> np.ndarray:
    if k >= _POOLED_CENTRES and points.shape[1] >= _POOLED_FEATURES and points.size >= _POOLED_SIZE:
        return points[[pooled_d2_sample(points, weights, k, trials, rng) for _ in range(n_init)],]
    return points[d2_sample(points, weights, rng.random((n_init, k, trials)))]


def _deterministic(start: Callable[[np.ndarray, int], np.ndarray]) -> Start:
    """These know no weights: they see each row of positive weight once."""
    return lambda points, weights, k, *_: start(
        frozen(points if weights is None else points[weights > 0]), k
    )


STARTS: dict[str, Start] = {
    "random": random_rows,
    "k-means++": kmeans_plus_plus,
    "greedy-k-means++": greedy_kmeans_plus_plus,
    "ccia": _deterministic(ccia),
    "kd-tree": _deterministic(kd_density),
}
