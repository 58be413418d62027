"""How each algorithm did over all the data sets, by one metric."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterbench.analysis.ranks import ranks_by_dataset
from clusterbench.analysis.scores import Scores, scores_of
from clusterbench.analysis.summary import Case, Summaries, cases_of
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.metrics import Metric


@dataclass(frozen=True)
class Standings:
    """Over the data sets on which every algorithm has a value, so that all have the same task."""

    metric: Metric
    scores: Scores
    cases: list[Case]
    ranks: pd.Series
    """The average rank of each algorithm that has any value, best first."""
    wins: pd.Series
    """On how many data sets it is the best, alone or not."""
    means: pd.Series
    """NaN where there is none, as for a tuned method that had no valid setting somewhere."""
    are_ratios: bool
    """Whether `means` are geometric means of the ratios to the best value on each data set."""


def standings(results: ScoredRuns, summaries: Summaries, metric: Metric) -> Standings | None:
    """None unless there are two algorithms and a data set to compare them on."""
    datasets = results.dataset_names
    scores = scores_of(results, summaries, metric.name, datasets, results.algorithm_names)
    ranks = ranks_by_dataset(scores)
    if ranks.empty or len(ranks.columns) < 2:
        return None
    is_complete = scores.losses.notna().all(axis="columns").to_numpy()
    cases = [one for one, ok in zip(cases_of(summaries, datasets), is_complete, strict=True) if ok]
    values = scores.losses[is_complete] * (-1 if metric.higher_is_better else 1)
    # The plain mean of a cost would be that of the data set with the largest units.
    are_ratios = metric.is_relative and len(cases) > 1
    with np.errstate(all="ignore"):
        means = np.exp(_mean(_log_ratios(values, metric))) if are_ratios else _mean(values)
    wins = ranks.eq(ranks.min(axis="columns"), axis="index").sum()
    order = ranks.mean().sort_values(kind="stable")
    return Standings(metric, scores, cases, order, wins, means, are_ratios)


def _log_ratios(values: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    best = values.max(axis="columns") if metric.higher_is_better else values.min(axis="columns")
    column = best.to_numpy()[:, None]
    return np.log((values / column).mask(values == column, 1.0))  # Zero may be the best.


def _mean(values: pd.DataFrame) -> pd.Series:
    """A data set counts once, however many k it has."""
    means = values.groupby(level=0).mean().mean()
    return means.where(np.isfinite(values).all())
