"""From every run to those that are reported: a grid with `select` becomes one algorithm."""

from dataclasses import replace

import numpy as np
import pandas as pd

from clusterbench.analysis.references import best_over_references
from clusterbench.analysis.summary import plain_k, tied
from clusterbench.experiment.scored_runs import OK, ChosenSetting, ChosenSettings, ScoredRuns
from clusterbench.messages import count, listed
from clusterbench.metrics import Metric


def as_reported(results: ScoredRuns) -> ScoredRuns:
    """Tables, tests, figures and claims are made from this, and so need no special cases.

    References come first, so that a setting is judged by the score that a table would give it.
    """
    metrics = {one.metric.name: one.metric for one in results.tuned.values()} | {**results.metrics}
    runs = best_over_references(results.runs, results.reference_ks, metrics.values())
    every_run = chosen_runs = results.runs
    choices = {}
    if results.tuned:
        entries = {name: entry for entry, one in results.tuned.items() for name in one.settings}
        runs = runs.assign(reported_as=runs["algorithm"].replace(entries))
        choices = _choices(runs, results)
        if "time" in metrics:
            runs["time"] = _time_of_search(runs)
        runs = runs[_is_chosen(runs, choices, results)]
        runs = runs.assign(algorithm=runs["reported_as"])

        every_run = every_run.assign(reported_as=every_run["algorithm"].replace(entries))
        every_run["chosen"] = _is_chosen(every_run, choices, results)
        chosen_runs = every_run[every_run["chosen"]].assign(algorithm=every_run["reported_as"])
    reported = replace(results, runs=runs, unreduced_runs=every_run, choices=choices)
    return replace(reported, notes=_notes(reported, chosen_runs))


def _choices(runs: pd.DataFrame, results: ScoredRuns) -> ChosenSettings:
    choices = {}
    for entry, tuning in results.tuned.items():
        own = runs[runs["reported_as"] == entry]
        own = own.assign(score=own[tuning.metric.name].astype(float), ok=own["status"] == OK)
        own["has_score"] = own["score"].notna()
        settings = own.groupby(["dataset", "k", "algorithm"], sort=False, dropna=False).agg(
            score=("score", "mean"), is_valid=("has_score", "all"), successes=("ok", "sum")
        )
        cases = settings.reset_index("algorithm").groupby(level=[0, 1], sort=False, dropna=False)
        for (dataset, k), candidates in cases:
            choices[str(dataset), plain_k(k), entry] = _choose(candidates, tuning.metric)
    return choices


def _choose(candidates: pd.DataFrame, metric: Metric) -> ChosenSetting:
    """A setting needs a score in every run, or it could win by failing on the hard seeds."""
    names, scores = candidates["algorithm"].to_numpy(), candidates["score"].to_numpy()
    valid = np.flatnonzero(candidates["is_valid"] & ~np.isnan(scores))
    if not len(valid):
        # Some setting still stands for it, so that its poor scores by other metrics count.
        return ChosenSetting(names[candidates["successes"].argmax()], is_valid=False)
    best = metric.best(scores[valid])
    return ChosenSetting(next(names[i] for i in valid if tied(scores[i], best)), is_valid=True)


def _is_chosen(runs: pd.DataFrame, choices: ChosenSettings, results: ScoredRuns) -> list[bool]:
    """The runs of an algorithm that is not tuned are all chosen."""

    def is_chosen(dataset: str, k: int, entry: str, algorithm: str) -> bool:
        first_k = results.reference_ks.get(dataset, [plain_k(k)])[0]
        return entry not in results.tuned or choices[dataset, first_k, entry].setting == algorithm

    return [is_chosen(*run) for run in runs[["dataset", "k", "reported_as", "algorithm"]].values]


def _time_of_search(runs: pd.DataFrame) -> pd.Series:
    """To know the best setting one must fit them all, so for each seed their times add up."""
    by_seed = runs.groupby(["dataset", "k", "reported_as", "seed", "data_seed"], dropna=False)
    return by_seed["time"].transform("sum").where(runs["time"].notna())


def _notes(results: ScoredRuns, chosen_runs: pd.DataFrame) -> dict[str, str]:
    remarks = {name: [results.notes.get(name, "")] for name in results.algorithm_names}
    for entry in results.tuned:
        remarks[entry] += _tuning_remarks(results, entry)
    # More clusters mean a lower cost, so tables must say who did not keep to k.
    strays = chosen_runs[(chosen_runs["clusters"] != chosen_runs["k"]).fillna(False)]
    for name, found in strays.groupby("algorithm")["clusters"]:
        span = " to ".join(f"{number:,}" for number in sorted({found.min(), found.max()}))
        remark = f"In {count(len(found), 'run')} the number of clusters was not k but {span}."
        remarks[str(name)].append(remark)
    return {name: " ".join(filter(None, parts)) for name, parts in remarks.items() if any(parts)}


def _tuning_remarks(results: ScoredRuns, entry: str) -> list[str]:
    size, metric = len(results.tuned[entry].settings), results.tuned[entry].metric
    remarks = [
        f"Tuned{' with the true labels' * metric.needs_classes}: the best of "
        f"{count(size, 'setting')} by {metric.title} on each data set."
    ]
    if "time" in results.metrics:
        remarks.append("Its time is that of fitting them all.")
    invalid = [
        dataset
        for (dataset, _, name), choice in results.choices.items()
        if name == entry and not choice.is_valid and dataset in results.datasets
    ]
    if invalid:
        remarks.append(f"No setting was valid on {listed(list(dict.fromkeys(invalid)))}.")
    if entry == results.control:
        sizes = dict.fromkeys(results.algorithm_names, 1)
        sizes |= {name: len(one.settings) for name, one in results.tuned.items()}
        if fewer := [f"{name} ({n:,})" for name, n in sizes.items() if n < size]:
            remarks.append(
                f"It had more settings to choose from than {listed(fewer)}, which favours it."
            )
    return remarks
