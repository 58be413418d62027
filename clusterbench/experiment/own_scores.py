"""Computing the user's own metrics, each in its own process, and keeping their scores."""

import math
import random
import reprlib
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from typing import Any

import numpy as np
from joblib import cpu_count

from clusterbench.experiment.code.code import Code, describe_error
from clusterbench.experiment.code.reads import current_digest
from clusterbench.experiment.execution.process import Process, ProcessLostError
from clusterbench.experiment.execution.protocol import Call
from clusterbench.experiment.own_metric import OwnMetric
from clusterbench.experiment.store import Store
from clusterbench.metrics import Clustering


class MetricError(Exception):
    """Its text gives the cause and, if there is one, the place in the user's code."""


class OwnScores:
    """A failure is never stored, so the next command tries again."""

    def __init__(self, store: Store, timeout: float | None) -> None:
        self._store, self._timeout = store, timeout
        self._processes: dict[Code, _MetricProcess] = {}
        self._current_digest = cache(current_digest)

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
            if all(self._current_digest(name, code) == reads[name] for name in reads):
                return float(score)
        process = self._processes[code] = self._processes.get(code) or _MetricProcess(code)
        try:
            score = process.score(first, labels, self._timeout)
        except TimeoutError:
            self._processes.pop(code).close()
            raise MetricError(f"stopped after the timeout of {self._timeout:g} s") from None
        except ProcessLostError as cause:
            self._processes.pop(code).close()
            raise MetricError(f"the process that ran it {cause}") from None
        self._store.remember("own scores", key, [score, process.reads])
        return score

    def close(self) -> None:
        for process in self._processes.values():
            process.close()


class _MetricProcess:
    def __init__(self, code: Code) -> None:
        self.reads: dict[str, str] = {}
        """All that it has read so far: it may have kept what it read for an earlier score."""
        self._code, self._process, self._is_loaded = code, Process(cpu_count()), False

    def score(self, first: np.ndarray, labels: np.ndarray, timeout: float | None) -> float:
        if not self._is_loaded:  # Starting and importing do not count against the timeout.
            self._is_loaded = self._call(callable, (), timeout=None)
        own_paths = [source.path for source in self._code.sources.values()]
        answer = self._call(_checked_score, (first, labels, own_paths), timeout)
        if isinstance(answer, str):
            raise MetricError(answer)
        return float(answer)

    def close(self) -> None:
        self._process.close()

    def _call(self, function: Callable[..., Any], arguments: Any, timeout: float | None) -> Any:
        self._process.send(Call(function, self._code, arguments))
        answer, reads = self._process.receive(timeout)
        if reads:
            self.reads = {**reads.new, **self.reads}
        return answer


def _checked_score(
    function: Callable[..., Any], first: np.ndarray, labels: np.ndarray, own_paths: list[str]
) -> float | str:
    """Runs in the metric's process. Text says what went wrong."""
    # A metric that samples from the global generators is then reproducible.
    random.seed(0)
    np.random.seed(0)
    try:
        returned = function(first.copy(), labels)
        if np.ndim(returned) or np.asarray(returned).dtype.kind not in "biuf":
            shown = " ".join(reprlib.repr(returned).split())
            return f"it should return one number, but gave {shown}"
        return float(returned)
    except BaseException as error:
        return describe_error(error, own_paths)
