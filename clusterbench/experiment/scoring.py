"""From stored labels to the long table of runs."""

import numpy as np
import pandas as pd

from clusterbench.errors import UnavailableError
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.cache import Cache
from clusterbench.experiment.fit import Outcome
from clusterbench.experiment.plan import Run
from clusterbench.experiment.provenance import provenance
from clusterbench.experiment.scored_runs import IDENTITY, DataInfo, Labelling, ScoredRuns
from clusterbench.experiment.scorer import COUNTS, Scorer
from clusterbench.messages import count


def score_runs(cache: Cache) -> ScoredRuns:
    plan, store = cache.plan, cache.store
    experiment, config = plan.experiment, plan.experiment.config
    scorers = {case: Scorer(case, experiment.metrics, config.noise, store) for case in plan.cases}
    rows = []
    for run in plan.runs:
        outcome = _outcome(run, cache)
        identity = (run.case.name, run.algorithm.name, run.k, run.seed, run.case.data_seed)
        remarks = (outcome.timing, outcome.serial, outcome.message)
        scores = scorers[run.case].score(outcome, run.k if run.algorithm.k_name else None)
        rows.append((*identity, outcome.status, *scores, *remarks))
    columns = [*IDENTITY, "status", *experiment.metrics, *COUNTS, "timing", "serial", "message"]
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
            datasets.setdefault(case.name, DataInfo(case.data, case.preparation, case.digest))
    return ScoredRuns(
        name=experiment.name,
        title=config.title or experiment.name,
        runs=runs,
        metrics=experiment.metrics,
        datasets=datasets,
        labelling=labelling,
        tables=config.tables,
        plots=config.plots,
        best_of=config.best_of,
        notes=_notes(experiment.algorithms, runs),
        control=config.control or "",
        provenance=provenance(cache),
        noise_rule=config.noise,
    )


def _settings(runs: list[Run], taken: list[str]) -> pd.DataFrame:
    """The size of each run's data, and its parameters. One whose name is taken gets a prefix."""
    shapes = [run.case.data.features.shape if run.case.data else (None, None) for run in runs]
    sizes = pd.DataFrame(shapes, columns=["n", "features"], dtype="Int64")
    parameters = pd.DataFrame([run.algorithm.params for run in runs], index=sizes.index)
    names = {name: f"param_{name}" for name in [*taken, *sizes.columns]}
    return sizes.join(parameters.rename(columns=names))


def _outcome(run: Run, cache: Cache) -> Outcome:
    if run.fit is None:
        return Outcome("unavailable", run.case.problem)
    return cache.get(run.fit.key) or Outcome("pending", "not fitted yet")


def _notes(algorithms: list[Algorithm], runs: pd.DataFrame) -> dict[str, str]:
    """More clusters mean a lower cost, so tables must say who did not keep to k."""
    notes = {algorithm.name: algorithm.note for algorithm in algorithms}
    strays = runs[(runs["clusters"] != runs["k"]).fillna(False)]
    for name, found in strays.groupby("algorithm")["clusters"]:
        span = " to ".join(f"{number:,}" for number in sorted({found.min(), found.max()}))
        remark = f"In {count(len(found), 'run')} the number of clusters was not k but {span}."
        notes[str(name)] = f"{notes[str(name)]} {remark}".strip()
    return {name: note for name, note in notes.items() if note}
