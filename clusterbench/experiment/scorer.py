"""Scoring the fits on one data set."""

import math
from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256

from clusterbench.experiment.code.packages import source_digest
from clusterbench.experiment.data import Case
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.store import Store
from clusterbench.metrics import Clustering, Metric
from clusterbench.metrics.clustering import NoiseRule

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
        self._classes = case.data.reference_labels if case.data else None
        self._by_labels: dict[str, dict[str, float]] = {}

    def score(self, outcome: Outcome) -> list[float | None]:
        """The metrics, and then the `COUNTS`."""
        if outcome.status != OK:
            return [*[math.nan] * len(self._metrics), *[None] * len(COUNTS)]
        assert self._case.data and outcome.labels is not None and outcome.seconds is not None
        clustering = Clustering(
            self._case.data.features,
            outcome.labels,
            self._classes,
            outcome.seconds,
            outcome.iterations,
            outcome.outliers,
            self._case.data.is_noise,
            self._noise_rule,
        )
        digest = sha256(outcome.labels.data).hexdigest()
        if (known := self._by_labels.get(digest)) is None:
            known = self._by_labels[digest] = self._score_labels(clustering, digest)
        values = [
            known[one.name] if one.name in known else one.compute(clustering)
            for one in self._metrics
        ]
        return [*values, *(known[name] for name in COUNTS)]

    def _score_labels(self, clustering: Clustering, digest: str) -> dict[str, float]:
        """The store keeps the scores of large data, and quadratic ones, which have a row limit."""
        metrics = [metric for metric in self._metrics if metric.from_labels]
        is_kept = clustering.features.size >= _LARGE or any(one.max_rows for one in metrics)
        known = is_kept and self._store.recall("scores", f"{self._basis} {digest}")
        known = known or {"clusters": len(clustering.kept.sizes), "noise_rows": clustering.n_noise}
        new = {one.name: float(one.compute(clustering)) for one in metrics if one.name not in known}
        if is_kept and new:
            self._store.remember("scores", f"{self._basis} {digest}", known | new)
        return known | new

    @cached_property
    def _basis(self) -> str:
        """A digest of all that scores depend on, apart from the labels."""
        digest = sha256(f"{source_digest('metrics', 'kernels')} {self._case.digest}".encode())
        digest.update(self._noise_rule.encode())
        # The reference's noise is in the classes too, as −1.
        digest.update(b"" if self._classes is None else self._classes.tobytes())
        return digest.hexdigest()[:32]
