"""From stored labels to the long table of runs."""

import functools
from contextlib import closing

import numpy as np
import pandas as pd

from clusterbench.errors import UnavailableError
from clusterbench.experiment.cache import Cache
from clusterbench.experiment.config.load import Experiment
from clusterbench.experiment.config.templates import assignments, placeholders
from clusterbench.experiment.data import Case
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.own_metric import OwnScores
from clusterbench.experiment.plan import Run
from clusterbench.experiment.provenance import provenance
from clusterbench.experiment.scored_runs import (
    IDENTITY,
    TUNING_COLUMNS,
    DataInfo,
    Labelling,
    ScoredRuns,
    Tuning,
    metric_failed,
)
from clusterbench.experiment.scorer import COUNTS, Scorer


def score_runs(cache: Cache) -> ScoredRuns:
    plan, store = cache.plan, cache.store
    experiment, config = plan.experiment, plan.experiment.config
    algorithms = experiment.algorithms
    score_names = [*experiment.all_metrics, *COUNTS]
    own_scores = OwnScores(store, config.timeout, cache.digest)

    @functools.cache
    def scorer(case: Case, select: str | None) -> Scorer:
        """A metric that only selects may be slow, so just the runs that need it get it."""
        metrics = experiment.metrics | ({select: experiment.all_metrics[select]} if select else {})
        return Scorer(case, metrics, config.noise, store, own_scores)

    rows = []
    with closing(own_scores):
        for run in plan.runs:
            outcome = _outcome(run, cache)
            if run.fit and outcome.status == OK and "memory" in score_names:
                outcome = _with_memory(outcome, cache.memory(run.fit.key))
            identity = (run.case.name, run.algorithm.name, run.k, run.seed, run.case.data_seed)
            k = run.k if run.algorithm.k_name else None
            values, failures = scorer(run.case, run.algorithm.spec.select).score(outcome, k)
            scores = [values.get(name, np.nan) for name in score_names]
            remarks = (outcome.timing, outcome.serial, failures or outcome.message)
            rows.append((*identity, outcome.status, *scores, *remarks))
    columns = [*IDENTITY, "status", *score_names, "timing", "serial", "message"]
    counts = dict.fromkeys(["k", "seed", "data_seed", *COUNTS], "Int64")
    runs = pd.DataFrame(rows, columns=columns).astype(counts)
    runs = runs[IDENTITY].join([_settings(plan.runs, columns), runs.drop(columns=IDENTITY)])

    def labelling(index: int) -> Labelling:
        outcome = _outcome(plan.runs[index], cache)
        if outcome.labels is None:
            raise UnavailableError(f"the store of {experiment.name} no longer has this fit")
        return Labelling(outcome.labels.astype(np.intp), outcome.starts)

    datasets: dict[str, DataInfo] = {}
    for case in plan.cases:
        if case.data:
            info = DataInfo(
                case.data, case.preparation, case.digest, case.spec.sweep, case.spec.swept
            )
            datasets.setdefault(case.name, info)
    return ScoredRuns(
        name=experiment.name,
        title=config.title or experiment.name,
        runs=runs,
        metrics=experiment.metrics,
        datasets=datasets,
        labelling=labelling,
        tables=config.tables,
        plots=config.plots,
        style=config.style,
        grids={one.name: (one.spec.title, one.setting) for one in algorithms if one.setting},
        best_of=config.best_of,
        notes={one.reported_name: one.note for one in algorithms if one.note},
        control=config.control or "",
        provenance=provenance(cache),
        noise_rule=config.noise,
        methods={one.reported_name: one.spec.target for one in algorithms if one.code.module},
        timed_whole={
            one.reported_name
            for one in algorithms
            if one.code.command and "time" not in placeholders(*one.code.command)
        },
        tuned=_tuned(experiment),
        reference_ks={
            case.name: [k for k in case.ks if k] for case in plan.cases if case.ks_from_references
        },
    )


def _settings(runs: list[Run], taken: list[str]) -> pd.DataFrame:
    """The size of each run's data, and its parameters. One whose name is taken gets a prefix."""
    shapes = [run.case.data.features.shape if run.case.data else (None, None) for run in runs]
    sizes = pd.DataFrame(shapes, columns=["n", "features"], dtype="Int64")
    parameters = pd.DataFrame([run.algorithm.params for run in runs], index=sizes.index)
    names = {name: f"param_{name}" for name in [*taken, *sizes.columns, *TUNING_COLUMNS]}
    return sizes.join(parameters.rename(columns=names))


def _outcome(run: Run, cache: Cache) -> Outcome:
    if run.fit is None:
        return Outcome("unavailable", run.case.problem)
    return cache.get(run.fit.key) or Outcome("pending", "not fitted yet")


def _with_memory(outcome: Outcome, memory: int | str | None) -> Outcome:
    if isinstance(memory, str):
        return outcome._replace(message=f"{metric_failed('memory')}: {memory}")
    return outcome._replace(memory=memory)


def _tuned(experiment: Experiment) -> dict[str, Tuning]:
    tuned = {entry: Tuning(metric, {}) for entry, metric in experiment.selecting.items()}
    for one in experiment.algorithms:
        if one.spec.select:
            tuned[one.spec.title].settings[one.name] = assignments(one.setting)
    return tuned
