"""Scoring the fits on one data set."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from hashlib import sha256

from clusterbench.experiment.code.packages import source_digest
from clusterbench.experiment.data import Case
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.store import Store
from clusterbench.metrics import Clustering, Metric
from clusterbench.metrics.clustering import NOISE, NoiseRule

COUNTS = ["clusters", "noise_rows"]
_LARGE = 20_000
"""From this many values, scoring takes several times as long as a look in the store."""


class Scorer:
    """Scores the fits on one case. Seeds often end in the same labels, which are scored once."""

    def __init__(
        self, case: Case, metrics: Mapping[str, Metric], noise_rule: NoiseRule, store: Store
    ) -> None:
        self._case, self._noise_rule, self._store = case, noise_rule, store
        self._metrics = list(metrics.values())
        self._references = case.data.references if case.data else []
        self._reference_ks = [int(reference.max()) + 1 for reference in self._references]
        self._known: dict[str, dict[str, float]] = {}

    def score(self, outcome: Outcome, k: int | None) -> list[float | None]:
        """The metrics, and then the `COUNTS`. `k` is None if the algorithm takes none."""
        if outcome.status != OK:
            return [*[math.nan] * len(self._metrics), *[None] * len(COUNTS)]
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
        if (known := self._known.get(key)) is None:
            known = self._known[key] = self._score_labels(clustering, references, key)
        values = [
            known[one.name] if one.name in known else one.compute(clustering)
            for one in self._metrics
        ]
        return [*values, *(known[name] for name in COUNTS)]

    def _references_at(self, k: int | None) -> list[int]:
        """The indices of the references that have this k, or of all if none has."""
        matching = [index for index, own in enumerate(self._reference_ks) if own == k]
        return matching or list(range(len(self._references)))

    def _score_labels(
        self, clustering: Clustering, references: list[int], key: str
    ) -> dict[str, float]:
        """The store keeps the scores of large data, and quadratic ones, which have a row limit."""
        metrics = [metric for metric in self._metrics if metric.from_labels]
        is_kept = clustering.features.size >= _LARGE or any(one.max_rows for one in metrics)
        known = is_kept and self._store.recall("scores", f"{self._basis} {key}")
        known = known or {"clusters": len(clustering.kept.sizes), "noise_rows": clustering.n_noise}
        against = [
            replace(clustering, classes=classes, reference_noise=classes == NOISE)
            for classes in (self._references[index] for index in references)
        ]
        new = {
            one.name: one.best(map(one.compute, against if one.needs_classes else [clustering]))
            for one in metrics
            if one.name not in known
        }
        if is_kept and new:
            self._store.remember("scores", f"{self._basis} {key}", known | new)
        return known | new

    @cached_property
    def _basis(self) -> str:
        """A digest of all that scores depend on, apart from the labels."""
        digest = sha256(f"{source_digest('metrics', 'kernels')} {self._case.digest}".encode())
        digest.update(self._noise_rule.encode())
        for reference in self._references:
            digest.update(reference.tobytes())
        return digest.hexdigest()[:32]
