"""The metrics, each with its name, its direction, how it is compared and its format."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from clusterbench.metrics import agreement, compactness, matching
from clusterbench.metrics.clustering import Clustering
from clusterbench.metrics.contingency import Contingency
from clusterbench.metrics.silhouette import MAX_ROWS, mean_silhouette

__all__ = ["METRICS", "Clustering", "Metric"]

NoiseReading = Literal["by rule", "wrong", "nearest", "as given"]
Score = Callable[[Clustering], float]


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    compute: Score
    """Gives NaN where the metric is undefined."""
    higher_is_better: bool | None
    """None if no value is best."""
    needs_classes: bool = False
    is_relative: bool = False
    """Whether its size depends on the data's, so that across data sets only proportions compare."""
    noise: NoiseReading | None = None
    """How it reads rows labelled as noise: by the clustering's `noise_rule`, as wrong, as part of
    the nearest cluster, or as a user's function will. None if it does not score the clusters."""
    unit: str = ""
    decimals: int | None = None
    """None asks for significant digits."""
    max_rows: int | None = None
    from_labels: bool = True
    """Whether equal labels on the same data give equal values, so that a score can be reused."""
    varies_by_machine: bool = False
    """Whether it differs from run to run, so that a check against earlier results ignores it."""

    def best(self, values: Iterable[float]) -> float:
        """The best of those that are defined; NaN if none is."""
        defined = (float(value) for value in values if not math.isnan(value))
        return (max if self.higher_is_better else min)(defined, default=math.nan)


def _geometric(name: str, title: str, compute: Score, higher_is_better: bool, **how: Any) -> Metric:
    """A score of the clusters' places in space."""
    return Metric(name, title, compute, higher_is_better, noise="nearest", **how)


def _effort(name: str, title: str, fact: str, **how: Any) -> Metric:
    """What the fit took. `fact` names the field of a `Clustering` that holds it."""

    def compute(clustering: Clustering) -> float:
        return math.nan if (value := getattr(clustering, fact)) is None else float(value)

    return Metric(name, title, compute, False, is_relative=True, from_labels=False, **how)


def _external(name: str, title: str, score: Score, noise: NoiseReading | None) -> Metric:
    """A score against the classes."""

    def compute(clustering: Clustering) -> float:
        return score(clustering) if clustering.has_class.any() else math.nan

    return Metric(name, title, compute, True, needs_classes=True, noise=noise, decimals=4)


def _of_table(name: str, title: str, index: Callable[[Contingency], float]) -> Metric:
    return _external(name, title, lambda one: index(one.contingency), "by rule")


def _outliers(clustering: Clustering) -> float:
    return float(clustering.n_noise if clustering.outliers is None else clustering.outliers)


_ALL = [
    _geometric("cost", "Cost", compactness.cost, higher_is_better=False, is_relative=True),
    _effort("time", "Time", "seconds", unit="s", varies_by_machine=True),
    _effort("memory", "Memory", "memory", unit="B", varies_by_machine=True),
    _effort("iterations", "Iterations", "iterations", decimals=2),
    _geometric("ch", "CH", compactness.calinski_harabasz, higher_is_better=True, is_relative=True),
    _external("accuracy", "Accuracy", matching.accuracy, "wrong"),
    _external("nca", "NCA", matching.normalised_clustering_accuracy, "wrong"),
    _external("purity", "Purity", matching.purity, "wrong"),
    _of_table("ari", "ARI", agreement.adjusted_rand),
    _of_table("ri", "RI", agreement.rand),
    replace(_of_table("mirkin", "Mirkin", agreement.mirkin), higher_is_better=False),
    _of_table("nmi", "NMI", agreement.normalised_mutual_information),
    _of_table("ami", "AMI", agreement.adjusted_mutual_information),
    _of_table("fowlkes_mallows", "Fowlkes–Mallows", agreement.fowlkes_mallows),
    replace(
        _external("centroid_index", "Centroid index", compactness.centroid_index, "nearest"),
        higher_is_better=False,
        decimals=2,
    ),
    _external("noise_f1", "Noise F1", agreement.noise_f1, noise=None),
    _geometric("silhouette", "Silhouette", mean_silhouette, True, decimals=4, max_rows=MAX_ROWS),
    _geometric("davies_bouldin", "Davies–Bouldin", compactness.davies_bouldin, False, decimals=4),
    Metric("outliers", "Outliers", _outliers, higher_is_better=None, decimals=2, from_labels=False),
]
METRICS: dict[str, Metric] = {metric.name: metric for metric in _ALL}
