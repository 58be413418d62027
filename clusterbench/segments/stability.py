"""Whether the same clusters are found again in a random half of the rows.

This is Hennig's clusterwise stability (2007, doi:10.1016/j.csda.2006.11.025), with subsets.
"""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.stats.contingency import crosstab

from clusterbench.errors import InputError
from clusterbench.messages import progress
from clusterbench.metrics.clustering import NOISE
from clusterbench.segments.prepared import Prepared
from clusterbench.segments.sample import MOST_CLUSTERS, ROWS_PER_CLUSTER, draw_sample

RESAMPLES, MOST_ROWS_IN_RESAMPLE = 40, 2500
STABLE, DOUBTFUL = 0.85, 0.6

Fit = Callable[[np.ndarray], np.ndarray]
"""From points to their labels."""


@dataclass(frozen=True)
class Stability:
    clusters: dict[int, float]
    """By label, the mean Jaccard similarity with the most similar cluster of each resample.

    A cluster is left out if no resample held two of its rows.
    """
    k: int
    resamples: int
    rows: int
    """In each resample."""

    @property
    def overall(self) -> float:
        return fmean(self.clusters.values())

    @property
    def weakest(self) -> float:
        return min(self.clusters.values())


def measure_stability(prepared: Prepared, labels: np.ndarray, fit: Fit) -> Stability | None:
    """None for one cluster, for very many, or if the rows are too few for `fit` once halved."""
    k = len(np.unique(labels[labels != NOISE]))
    if not 2 <= k <= MOST_CLUSTERS:
        return None
    sample = draw_sample(prepared, k)
    with progress("Measuring stability", RESAMPLES) as advance:

        def counted(points: np.ndarray) -> np.ndarray:
            advance(1)
            return fit(points)

        return resample(sample.points, labels[sample.rows], k, counted)


def resample(points: np.ndarray, labels: np.ndarray, k: int, fit: Fit) -> Stability | None:
    size = min(len(points) // 2, max(MOST_ROWS_IN_RESAMPLE, ROWS_PER_CLUSTER * k // 2))
    rng = np.random.default_rng(0)  # Every k, seed and algorithm is tried on the same resamples.
    found: dict[int, list[float]] = {}
    fitted = 0
    for _ in range(RESAMPLES):
        rows = rng.choice(len(points), size, replace=False)
        try:
            again = fit(points[rows])
        except InputError:  # Such as fewer different rows than k.
            continue
        fitted += 1
        for label, similarity in _best_jaccard(labels[rows], again).items():
            found.setdefault(label, []).append(similarity)
    means = {label: fmean(found[label]) for label in sorted(found)}
    return Stability(means, k, fitted, size) if means else None


def _best_jaccard(labels: np.ndarray, again: np.ndarray) -> dict[int, float]:
    (names, others), shared = crosstab(labels, again)
    sizes = shared.sum(axis=1)
    jaccard = shared / (sizes[:, None] + shared.sum(axis=0) - shared)
    best = jaccard.max(axis=1, where=others != NOISE, initial=0)
    return {int(names[at]): best[at] for at in np.flatnonzero((names != NOISE) & (sizes > 1))}
