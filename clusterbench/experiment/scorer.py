"""Scoring the fits on one data set."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from clusterbench.experiment.code.packages import source_digest
from clusterbench.experiment.data import Case
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.own_metric import MetricError, OwnMetric, OwnScores
from clusterbench.experiment.scored_runs import metric_failed
from clusterbench.experiment.store import Store
from clusterbench.metrics import Clustering, Metric
from clusterbench.metrics.clustering import NOISE, NoiseRule

COUNTS = ["clusters", "noise_rows"]
_LARGE = 20_000
"""From this many values, scoring takes several times as long as a look in the store."""


class FitScores(NamedTuple):
    values: dict[str, float]
    """By name, the metrics and the `COUNTS` that could be had."""
    failures: str = ""
    """Why the user's own metrics that are missing failed."""


class Scorer:
    """Scores the fits on one case. Seeds often end in the same labels, which are scored once."""

    def __init__(
        self,
        case: Case,
        metrics: Mapping[str, Metric],
        noise_rule: NoiseRule,
        store: Store,
        own_scores: OwnScores,
    ) -> None:
        self._case, self._noise_rule, self._store = case, noise_rule, store
        self._metrics, self._own_scores = list(metrics.values()), own_scores
        self._references = case.data.references if case.data else []
        self._reference_ks = [int(reference.max()) + 1 for reference in self._references]
        self._known: dict[str, FitScores] = {}

    def score(self, outcome: Outcome, k: int | None) -> FitScores:
        """`k` is None if the algorithm takes none."""
        if outcome.status != OK:
            return FitScores({})
        assert self._case.data and outcome.labels is not None
        clustering = Clustering(
            self._case.data.features,
            outcome.labels,
            seconds=math.nan if outcome.seconds is None else outcome.seconds,
            memory=outcome.memory,
            iterations=outcome.iterations,
            outliers=outcome.outliers,
            noise_rule=self._noise_rule,
        )
        references = self._references_at(k)
        key = f"{sha256(outcome.labels.data).hexdigest()} {references}"
        if key not in self._known:
            against = [
                replace(clustering, classes=classes, reference_noise=classes == NOISE)
                for classes in (self._references[index] for index in references)
            ]
            own, failures = self._score_own(clustering, against)
            self._known[key] = FitScores(
                self._score_builtin(clustering, against, key) | own, failures
            )
        values, failures = self._known[key]
        facts = {one.name: one.compute(clustering) for one in self._metrics if not one.from_labels}
        return FitScores(values | facts, failures)

    def _references_at(self, k: int | None) -> list[int]:
        """The indices of the references that have this k, or of all if none has."""
        matching = [index for index, own in enumerate(self._reference_ks) if own == k]
        return matching or list(range(len(self._references)))

    def _score_builtin(
        self, clustering: Clustering, against: list[Clustering], key: str
    ) -> dict[str, float]:
        """The store keeps the scores of large data, and quadratic ones, which have a row limit."""
        metrics = [
            one for one in self._metrics if one.from_labels and not isinstance(one, OwnMetric)
        ]
        is_kept = clustering.features.size >= _LARGE or any(one.max_rows for one in metrics)
        known = is_kept and self._store.recall("scores", f"{self._basis} {key}")
        known = known or {"clusters": len(clustering.kept.sizes), "noise_rows": clustering.n_noise}
        new = {
            one.name: one.best(map(one.compute, against if one.needs_classes else [clustering]))
            for one in metrics
            if one.name not in known
        }
        if is_kept and new:
            self._store.remember("scores", f"{self._basis} {key}", known | new)
        # The record may also hold a metric whose name a user's function has taken since.
        return {name: (known | new)[name] for name in [*COUNTS, *(one.name for one in metrics)]}

    def _score_own(self, clustering: Clustering, against: list[Clustering]) -> FitScores:
        values, failures = {}, []
        for metric in self._metrics:
            if isinstance(metric, OwnMetric):
                try:
                    values[metric.name] = metric.best(
                        self._own_scores.compute(metric, one, self._case.digest)
                        for one in (against if metric.needs_classes else [clustering])
                    )
                except MetricError as cause:
                    failures.append(f"{metric_failed(metric.name)}: {cause}")
        return FitScores(values, "; ".join(failures))

    @cached_property
    def _basis(self) -> str:
        """A digest of all that scores depend on, apart from the labels."""
        digest = sha256(f"{source_digest('metrics', 'kernels')} {self._case.digest}".encode())
        digest.update(self._noise_rule.encode())
        for reference in self._references:
            digest.update(reference.tobytes())
        return digest.hexdigest()[:32]
