"""The user's own metrics: finding their functions, and computing each in a process of its own."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from joblib import cpu_count

from clusterbench.errors import InputError
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.config.metric_entry import MetricSpec
from clusterbench.experiment.execution.process import Process, ProcessLostError
from clusterbench.experiment.store import Store
from clusterbench.metrics import Clustering, Metric
from clusterbench.metrics.clustering import NoiseRule


@dataclass(frozen=True, kw_only=True)
class OwnMetric(Metric):
    """A function of the classes and the labels if it `needs_classes`, else of X and the labels."""

    code: Code


class MetricError(Exception):
    """Its text gives the cause and, if there is one, the place in the user's code."""


def own_metric(spec: MetricSpec, code: Code, noise_rule: NoiseRule) -> OwnMetric:
    interface = code.interface
    if not interface.is_function or len(interface.parameters) < 2 or len(interface.required) > 2:
        raise InputError(
            f"a metric is a function f(classes, labels) or f(X, labels), "
            f"not {code.class_name}({', '.join(interface.parameters)})"
        )
    return OwnMetric(
        spec.name,
        spec.name,
        _never_here,
        higher_is_better=None if spec.best == "neither" else spec.best == "highest",
        needs_classes=interface.parameters[0] != "X",
        noise="as given" if noise_rule == "group" else "by rule",
        code=code,
    )


def _never_here(_: Clustering) -> float:
    raise RuntimeError("a user's metric is computed by `OwnScores`, in a process of its own")


class OwnScores:
    """A failure is never stored, so the next command tries again."""

    def __init__(
        self, store: Store, timeout: float | None, digest: Callable[[str, Code], str]
    ) -> None:
        """`digest` is `Cache.digest`, by which the files that a metric reads count as inputs."""
        self._store, self._timeout, self._digest = store, timeout, digest
        self._processes: dict[Code, Process] = defaultdict(lambda: Process(cpu_count()))
        self._reads: dict[Code, dict[str, str]] = defaultdict(dict)
        """All that each has read so far: it may have kept what it read for an earlier score."""

    def compute(self, metric: OwnMetric, clustering: Clustering, data_digest: str) -> float:
        first, labels = clustering.features, clustering.labels_by_rule.astype(np.intp)
        if metric.needs_classes:
            if not (rows := clustering.has_class).any():
                return math.nan
            first, labels = np.asarray(clustering.classes)[rows], labels[rows]
            data_digest = sha256(first.data).hexdigest()
        code = metric.code
        key = sha256(f"{code.digest} {data_digest}".encode() + labels.tobytes()).hexdigest()[:32]
        if kept := self._store.recall("own scores", key):
            score, reads = kept
            if all(self._digest(name, code) == reads[name] for name in reads):
                return float(score)
        score = self._call(code, first, labels)
        self._store.remember("own scores", key, [score, self._reads[code]])
        return score

    def close(self) -> None:
        for process in self._processes.values():
            process.close()

    def _call(self, code: Code, first: np.ndarray, labels: np.ndarray) -> float:
        self._processes[code].send("score", code, first, labels)
        try:
            answer, reads = self._processes[code].receive(self._timeout)
        except ProcessLostError as loss:
            self._processes.pop(code).close()
            raise MetricError(str(loss)) from None
        if reads:
            self._reads[code] = {**reads.new, **self._reads[code]}
            for name in reads.new:
                self._digest(name, code)
        if isinstance(answer, str):
            raise MetricError(answer)
        return answer
