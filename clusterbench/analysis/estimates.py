"""Measured quantities with their sampling error, as evidence for or against a claim.

Errors come from the jackknife over seeds, or over draws where the data is drawn several times.
Two algorithms lose the same seed or draw together, so that paired runs count as paired.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterbench.analysis.summary import Case, Summaries, margin
from clusterbench.experiment.scored_runs import OK, ScoredRuns


class NoEvidence(Exception):
    """The runs cannot say. The message tells why."""


class Estimate(NamedTuple):
    value: float
    error: float
    """The standard error; 0 for deterministic results."""
    samples: int

    @property
    def margin(self) -> float:
        return margin(self.error, self.samples)


def average(parts: Sequence[Estimate], other_samples: int | None) -> Estimate:
    """The mean of independent estimates.

    With `other_samples`, the error is that of the gap to someone else's mean of so many samples.
    """
    variance = sum(
        part.error**2 * (1 + (part.samples / other_samples if other_samples else 0))
        for part in parts
    )
    samples = min((part.samples for part in parts if part.error), default=1)
    value = sum(part.value for part in parts) / len(parts)
    return Estimate(value, math.sqrt(variance) / len(parts), samples)


class Evidence:
    """One statistic of one metric, for any case and algorithm."""

    def __init__(
        self, results: ScoredRuns, summaries: Summaries, metric: str, statistic: str
    ) -> None:
        self._runs, self.summaries = results.runs, summaries
        self._groups = {group.name: group.algorithms for group in results.best_of}
        self._metric, self._statistic = metric, statistic
        self._rows = self._runs.groupby(["dataset", "algorithm"], sort=False).indices
        self._samples = cache(self._find_samples)

    def value(self, case: Case, algorithm: str) -> Estimate:
        return _estimate(*self._jackknife(case, algorithm))

    def ratio(self, case: Case, algorithm: str, to: str) -> Estimate:
        if self.value(case, to).value == 0:
            raise NoEvidence(f"no ratio to {to}, which has 0 on {case[0]}")
        return self._combine(operator.truediv, case, algorithm, to)

    def difference(self, case: Case, algorithm: str, to: str) -> Estimate:
        return self._combine(operator.sub, case, algorithm, to)

    def _combine(self, how: Callable[[Any, Any], Any], case: Case, a: str, b: str) -> Estimate:
        first, second = self._jackknife(case, a), self._jackknife(case, b)
        with np.errstate(divide="ignore", invalid="ignore"):
            return _estimate(*map(how, first, second))

    def _jackknife(self, case: Case, algorithm: str) -> tuple[float, np.ndarray]:
        """The statistic of all the samples, and of all but each one."""
        values = self._samples(case, algorithm)
        n, mean = len(values), values.mean()
        if self._statistic == "mean":
            return mean, values if n == 1 else mean + (mean - values) / (n - 1)
        if n == 1:
            return 0.0, np.zeros(1)
        if n == 2:
            raise NoEvidence("a claim about an sd needs three seeds at least")
        squares = (values - mean) ** 2
        without = np.maximum(squares.sum() - squares * n / (n - 1), 0) / (n - 2)
        return math.sqrt(squares.sum() / (n - 1)), np.sqrt(without)

    def _find_samples(self, case: Case, algorithm: str) -> np.ndarray:
        if algorithm in self._groups:
            members = [self._samples(case, member) for member in self._groups[algorithm]]
            if self._metric == "time":
                return np.sum(np.broadcast_arrays(*members), axis=0)
            winners = self.summaries[*case, algorithm, self._metric].winners
            if not winners:
                raise NoEvidence(f"{self._metric} has no best value")
            return self._samples(case, winners[0])

        name, k = case
        runs = self._runs.iloc[self._rows[name, algorithm]]
        runs = runs if k is None else runs[runs["k"] == k]
        self._require_complete(runs, name, algorithm)
        if runs["data_seed"].notna().all():
            return runs.groupby("data_seed")[self._metric].mean().to_numpy(float)
        if len(runs) == 1 and runs["seed"].notna().all():
            raise NoEvidence(f"one seed of {algorithm} gives no sampling error")
        return runs[self._metric].to_numpy(float)

    def _require_complete(self, runs: pd.DataFrame, dataset: str, algorithm: str) -> None:
        if (runs["status"] == "unavailable").any():
            raise NoEvidence(f"{dataset} was unavailable")
        if (runs["status"] != OK).any():
            raise NoEvidence(f"{algorithm} lacks some runs on {dataset}")
        if not np.isfinite(runs[self._metric].to_numpy(float)).all():
            raise NoEvidence(f"{algorithm} has no finite {self._metric} on {dataset}")
        if self._metric == "time" and not (runs["serial"].all() and self._timed_alike(dataset)):
            raise NoEvidence("needs serial times from one machine: run with --fresh, without -j")

    def _timed_alike(self, dataset: str) -> bool:
        runs = self._runs[(self._runs["dataset"] == dataset) & (self._runs["status"] == OK)]
        return runs["timing"].nunique() == 1


def _estimate(value: float, without_each: np.ndarray) -> Estimate:
    n = len(without_each)
    return Estimate(float(value), math.sqrt((n - 1) * without_each.var()), n)
