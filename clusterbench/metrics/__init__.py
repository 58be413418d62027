"""The metrics, each with its name, its direction, how it is compared and its format."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from clusterbench.metrics import agreement, compactness, matching, silhouette
from clusterbench.metrics.centroid_index import centroid_index
from clusterbench.metrics.clustering import Clustering
from clusterbench.metrics.contingency import Contingency

__all__ = ["METRICS", "Clustering", "Metric"]

NoiseReading = Literal["by rule", "wrong", "nearest", "as given"]


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    compute: Callable[[Clustering], float]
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


def _time(clustering: Clustering) -> float:
    return clustering.seconds


def _iterations(clustering: Clustering) -> float:
    return math.nan if clustering.iterations is None else float(clustering.iterations)


def _outliers(clustering: Clustering) -> float:
    return float(clustering.n_noise if clustering.outliers is None else clustering.outliers)


def _memory(clustering: Clustering) -> float:
    return math.nan if clustering.memory is None else float(clustering.memory)


def _external(
    name: str,
    title: str,
    score: Callable[[Clustering], float],
    noise: NoiseReading | None,
    higher_is_better: bool = True,
    decimals: int = 4,
) -> Metric:
    def compute(clustering: Clustering) -> float:
        return score(clustering) if clustering.has_class.any() else math.nan

    return Metric(
        name, title, compute, higher_is_better, needs_classes=True, noise=noise, decimals=decimals
    )


def _of_table(
    name: str, title: str, index: Callable[[Contingency], float], higher_is_better: bool = True
) -> Metric:
    return _external(name, title, lambda one: index(one.contingency), "by rule", higher_is_better)


METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in [
        Metric(
            "cost",
            "Cost",
            compactness.cost,
            higher_is_better=False,
            is_relative=True,
            noise="nearest",
        ),
        Metric(
            "time",
            "Time",
            _time,
            higher_is_better=False,
            is_relative=True,
            unit="s",
            from_labels=False,
            varies_by_machine=True,
        ),
        Metric(
            "memory",
            "Memory",
            _memory,
            higher_is_better=False,
            is_relative=True,
            unit="B",
            from_labels=False,
            varies_by_machine=True,
        ),
        Metric(
            "iterations",
            "Iterations",
            _iterations,
            higher_is_better=False,
            is_relative=True,
            decimals=2,
            from_labels=False,
        ),
        Metric(
            "ch",
            "CH",
            compactness.calinski_harabasz,
            higher_is_better=True,
            is_relative=True,
            noise="nearest",
        ),
        _external("accuracy", "Accuracy", matching.accuracy, "wrong"),
        _external("nca", "NCA", matching.normalised_clustering_accuracy, "wrong"),
        _external("purity", "Purity", matching.purity, "wrong"),
        _of_table("ari", "ARI", agreement.adjusted_rand),
        _of_table("ri", "RI", agreement.rand),
        _of_table("mirkin", "Mirkin", agreement.mirkin, higher_is_better=False),
        _of_table("nmi", "NMI", agreement.normalised_mutual_information),
        _of_table("ami", "AMI", agreement.adjusted_mutual_information),
        _of_table("fowlkes_mallows", "Fowlkes–Mallows", agreement.fowlkes_mallows),
        _external(
            "centroid_index",
            "Centroid index",
            centroid_index,
            "nearest",
            higher_is_better=False,
            decimals=2,
        ),
        _external("noise_f1", "Noise F1", agreement.noise_f1, noise=None),
        Metric(
            "silhouette",
            "Silhouette",
            silhouette.silhouette,
            higher_is_better=True,
            noise="nearest",
            decimals=4,
            max_rows=silhouette.MAX_ROWS,
        ),
        Metric(
            "davies_bouldin",
            "Davies–Bouldin",
            compactness.davies_bouldin,
            higher_is_better=False,
            noise="nearest",
            decimals=4,
        ),
        Metric(
            "outliers", "Outliers", _outliers, higher_is_better=None, decimals=2, from_labels=False
        ),
    ]
}
