"""From stored labels to the long table of runs."""

import math
import platform
from functools import cached_property
from hashlib import sha256
from importlib import metadata

import numpy as np
import pandas as pd

from clusterbench import __version__
from clusterbench.errors import UnavailableError
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.cache import Cache
from clusterbench.experiment.code.packages import source_digest
from clusterbench.experiment.data import Case
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.plan import Run
from clusterbench.experiment.scored_runs import IDENTITY, DataInfo, Labelling, ScoredRuns
from clusterbench.experiment.store import Store
from clusterbench.messages import count
from clusterbench.metrics import METRICS, Clustering
from clusterbench.metrics.clustering import NoiseRule

_LIBRARIES = ["numpy", "scipy", "scikit-learn", "numba"]
_COUNTS = ["clusters", "noise_rows"]
_LARGE = 20_000
"""From this many values, scoring takes several times as long as a look in the store."""


def score_runs(cache: Cache) -> ScoredRuns:
    plan, store = cache.plan, cache.store
    experiment, config = plan.experiment, plan.experiment.config
    scorers = {case: _Scorer(case, config.metrics, config.noise, store) for case in plan.cases}
    rows = []
    for run in plan.runs:
        outcome = _outcome(run, cache)
        identity = (run.case.name, run.algorithm.name, run.k, run.seed, run.case.data_seed)
        remarks = (outcome.timing, outcome.serial, outcome.message)
        rows.append((*identity, outcome.status, *scorers[run.case].score(outcome), *remarks))
    columns = [*IDENTITY, "status", *config.metrics, *_COUNTS, "timing", "serial", "message"]
    counts = dict.fromkeys(["k", "seed", "data_seed", *_COUNTS], "Int64")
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
        metrics=config.metrics,
        datasets=datasets,
        labelling=labelling,
        tables=config.tables,
        plots=config.plots,
        best_of=config.best_of,
        notes=_notes(experiment.algorithms, runs),
        control=config.control or "",
        provenance=_provenance(cache),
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


class _Scorer:
    """Scores the fits on one case. Seeds often end in the same labels, which are scored once."""

    def __init__(self, case: Case, metrics: list[str], noise_rule: NoiseRule, store: Store) -> None:
        self._case, self._noise_rule, self._store = case, noise_rule, store
        self._metrics = [METRICS[name] for name in metrics]
        self._classes = case.data.reference_labels if case.data else None
        self._by_labels: dict[str, dict[str, float]] = {}

    def score(self, outcome: Outcome) -> list[float | None]:
        """The metrics, and then the `_COUNTS`."""
        if outcome.status != OK:
            return [*[math.nan] * len(self._metrics), *[None] * len(_COUNTS)]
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
        return [*values, *(known[name] for name in _COUNTS)]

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


def _provenance(cache: Cache) -> dict[str, str]:
    experiment = cache.plan.experiment
    seeds = experiment.config.seeds
    is_range = len(seeds) > 1 and seeds == list(range(len(seeds)))
    facts = {
        "Config": experiment.document.path.name,
        "Seeds": f"0 to {seeds[-1]}" if is_range else ", ".join(map(str, seeds)),
        "clusterbench": __version__,
        "Python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
        "Libraries": ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES),
    }
    earlier = cache.earlier_code
    for name, algorithm in {run.algorithm.name: run.algorithm for run in cache.plan.runs}.items():
        digest = algorithm.code.digest[:12]
        if name in earlier:
            digest = f"{earlier[name][:12]}, fitted before its code, libraries or files changed"
        facts[f"Algorithm {name}"] = (
            f"{algorithm.code.module}.{algorithm.call}, code digest {digest}"
        )
    return facts
