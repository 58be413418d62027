"""The mean and the spread of each metric, for each data set, k and algorithm."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from clusterbench.experiment.scored_runs import OK, ScoredRuns
from clusterbench.metrics import Metric

ALPHA = 0.05
"""The level of the tests and of the confidence intervals."""
ROUNDING = 1e-9
"""Means this close, relatively, differ only by rounding."""

_CELL = ["dataset", "k", "algorithm"]

Case = tuple[str, int | None]
"""A data set and a k."""


class Summary(NamedTuple):
    mean: float
    """NaN if no run has a value."""
    sd: float
    """The sample standard deviation over the runs; NaN for a single run."""
    runs: int
    """How many runs have a value."""
    planned: int
    status: str
    """`OK` if any run succeeded; otherwise the status of the first."""
    error: float
    """The standard error of the mean, from `samples` independent values."""
    samples: int
    """The draws of data that is drawn several times, since runs on one draw are not independent;
    otherwise the runs."""
    winners: tuple[str, ...] = ()
    """Of a `BestOf`: the members with the best mean. The other fields are the first one's."""
    absent: tuple[str, ...] = ()
    """Of a `BestOf`: the members that have no successful run."""


Summaries = Mapping[tuple[str, int | None, str, str], Summary]
"""By data set, k, algorithm (or `BestOf`) and metric, in the config's order."""


def summarise(results: ScoredRuns) -> Summaries:
    runs = results.runs
    cell = runs.groupby(_CELL, sort=False, dropna=False).ngroup().to_numpy()
    firsts = runs.iloc[np.unique(cell, return_index=True)[1]]
    succeeded = np.bincount(cell, runs["status"] == OK) > 0
    statuses = np.where(succeeded, OK, firsts["status"]).tolist()
    planned = np.bincount(cell).tolist()
    keys = [(name, plain_k(k), algorithm) for name, k, algorithm in firsts[_CELL].to_numpy()]

    values = runs[list(results.metrics)].astype(float)
    # The squares in an sd overflow past 1e154, so each cell is scaled by a power of two, exactly.
    units = 2.0 ** (np.frexp(values.abs().groupby(cell).max())[1] - 1)
    values = values / units.to_numpy()[cell]
    by_run = values.groupby(cell)
    sample = np.where(runs["data_seed"].isna(), np.arange(len(runs)), runs["data_seed"].fillna(0))
    by_sample = values.groupby([cell, sample.astype(np.int64)]).mean().groupby(level=0)
    mean, sd, error = by_run.mean() * units, by_run.std() * units, by_sample.sem() * units
    frames = [mean, sd, by_run.count(), error, by_sample.count()]

    summaries = {}
    for metric in results.metrics:
        means, sds, counts, errors, samples = (frame[metric].tolist() for frame in frames)
        fields = zip(means, sds, counts, planned, statuses, errors, samples, strict=True)
        for key, field in zip(keys, fields, strict=True):
            summaries[*key, metric] = Summary(*field)
        for case in dict.fromkeys(key[:2] for key in keys):
            for group in results.best_of:
                members = {name: summaries[*case, name, metric] for name in group.algorithms}
                summaries[*case, group.name, metric] = _best_of(members, results.metrics[metric])
    return summaries


def cases_of(summaries: Summaries, datasets: Iterable[str]) -> list[Case]:
    """Each of these data sets with each of its k."""
    ks: dict[str, list[int | None]] = {}
    for name, k in dict.fromkeys(key[:2] for key in summaries):
        ks.setdefault(name, []).append(k)
    return [(name, k) for name in datasets for k in ks.get(name, [])]


def is_swept(cases: list[Case]) -> bool:
    return len({name for name, _ in cases}) < len(cases)


def margin(error: float, samples: int) -> float:
    """Half the width of Student's confidence interval, from a standard error."""
    return error and error * float(stdtrit(samples - 1, 1 - ALPHA / 2))


def tied(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=ROUNDING)


def plain_k(k: int) -> int | None:
    """From a column of runs, as in a `Case`."""
    return None if pd.isna(k) else int(k)


def _best_of(members: Mapping[str, Summary], metric: Metric) -> Summary:
    absent = tuple(name for name, one in members.items() if one.status != OK)
    scored = {name: one for name, one in members.items() if one.runs}
    if metric.unit == "s":
        return _total(list(members.values()))._replace(absent=absent)
    if not scored or metric.higher_is_better is None:
        first = next(iter((scored or members).values()))
        return first._replace(mean=math.nan, sd=math.nan, error=math.nan, runs=0, samples=0)
    best = (max if metric.higher_is_better else min)(one.mean for one in scored.values())
    winners = tuple(name for name, one in scored.items() if tied(one.mean, best))
    return scored[winners[0]]._replace(winners=winners, absent=absent)


def _total(members: list[Summary]) -> Summary:
    """To know the best member one must run them all, so their times add up."""

    def combined(spreads: list[float]) -> float:
        known = [spread for spread in spreads if not math.isnan(spread)]
        return math.hypot(*known) if known else math.nan

    least_complete = min(members, key=lambda one: one.runs / one.planned)
    return least_complete._replace(
        mean=sum(one.mean for one in members),
        sd=combined([one.sd for one in members]),
        error=combined([one.error for one in members]),
        samples=min((one.samples for one in members if one.samples != 1), default=1),
    )
