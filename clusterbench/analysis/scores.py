"""The means that tests across data sets compare.

A data set counts once. Its seeds and draws are averaged into a mean; where k is swept, the
algorithms are compared at each k and the comparisons are averaged; likewise where the same data is
listed again with another preparation, and for the data sets of a sweep.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterbench.analysis.summary import Summaries, cases_of
from clusterbench.experiment.scored_runs import DataInfo, ScoredRuns


@dataclass(frozen=True)
class Scores:
    losses: pd.DataFrame
    """A row for each data set and k, indexed by the data set, and a column for each algorithm
    that has any value. Lower is better, whatever the metric."""
    is_relative: bool
    """Whether the metric's size depends on the data's, so that only proportions compare."""

    def differences(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """By how much losses `a` exceed `b`, with rounding errors as zero."""
        with np.errstate(invalid="ignore"):
            difference = np.where(a == b, 0.0, a - b)
            if self.is_relative:
                relative = difference / (np.abs(a) + np.abs(b))
                difference = np.where(np.isnan(relative), np.sign(difference), relative)
        return rounded(difference)


def scores_of(
    results: ScoredRuns,
    summaries: Summaries,
    metric: str,
    datasets: Sequence[str],
    algorithms: Sequence[str],
) -> Scores:
    cases, originals = cases_of(summaries, datasets), repeats(results)
    means = pd.DataFrame(
        [[summaries[*case, name, metric].mean for name in algorithms] for case in cases],
        index=[originals.get(name, name) for name, _ in cases],
        columns=list(algorithms),
    ).dropna(axis="columns", how="all")
    losses = -means if results.metrics[metric].higher_is_better else means
    is_scored = means.notna().any(axis="columns")
    # A tuned method with no valid setting comes last: to leave the data set out would favour it.
    for name in results.tuned.keys() & set(losses.columns):
        is_invalid = np.array([not results.choices[*case, name].is_valid for case in cases])
        losses[name] = losses[name].mask(means[name].isna() & is_invalid & is_scored, np.inf)
    return Scores(losses, results.metrics[metric].is_relative)


def repeats(results: ScoredRuns) -> dict[str, str]:
    """For each data set that is an earlier one again, perhaps scaled or projected, that one."""
    distinct: dict[str, DataInfo] = {}
    originals = {}
    for name, info in results.datasets.items():
        if original := next((one for one in distinct if _is_same(distinct[one], info)), None):
            originals[name] = original
        else:
            distinct[name] = info
    return originals


def _is_same(a: DataInfo, b: DataInfo) -> bool:
    if a.sweep and a.sweep == b.sweep:  # Drawn from one seed, they are not independent.
        return True
    if a.preparation == b.preparation:
        return a.digest == b.digest
    return (
        a.data.source == b.data.source
        and len(a.data.features) == len(b.data.features)
        and np.array_equal(np.asarray(a.data.classes), np.asarray(b.data.classes))
    )


def rounded(values: np.ndarray) -> np.ndarray:
    """Round numbers of the order of 1, so that those which differ by rounding become equal."""
    return np.round(values, 9)
