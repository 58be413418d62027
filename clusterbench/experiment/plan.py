"""Every run that an experiment asks for, and the key under which each fit is stored."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.reads import path_of
from clusterbench.experiment.config.load import Experiment
from clusterbench.experiment.config.templates import fill
from clusterbench.experiment.data import Case, load_cases
from clusterbench.experiment.fit import Fit
from clusterbench.experiment.own_metric import OwnMetric


class Run(NamedTuple):
    """One row of `runs.csv`. Runs that differ only in their names share a fit."""

    case: Case
    algorithm: Algorithm
    k: int | None
    seed: int | None
    fit: Fit | None
    """None where the data could not be had."""


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    data_dir: Path
    cases: list[Case]
    runs: list[Run]

    @cached_property
    def fits(self) -> dict[str, Fit]:
        return {run.fit.key: run.fit for run in self.runs if run.fit}

    @cached_property
    def run_of(self) -> dict[str, Run]:
        """By the key of each fit, one of the runs that share it."""
        return {run.fit.key: run for run in self.runs if run.fit}

    @cached_property
    def inputs(self) -> dict[str, np.ndarray | Code]:
        """The data and the code that fits refer to, by digest."""
        data = {case.digest: case.data.features for case in self.cases if case.data}
        return data | {one.code.digest: one.code for one in self.experiment.algorithms}

    @property
    def input_files(self) -> list[Path]:
        """The user's files that the experiment reads, which no output may replace."""
        experiment = self.experiment
        data = [experiment.folder / file for one in experiment.datasets for file in one.files]
        if style := experiment.config.style.matplotlib:
            data.append(Path(style))
        codes = {algorithm.code for algorithm in experiment.algorithms}
        codes |= {one.code for one in experiment.metrics.values() if isinstance(one, OwnMetric)}
        sources = [Path(one.path) for code in codes for one in code.sources.values() if one.path]
        reads = [path_of(name, code) for code in codes for name in code.reads]
        return [experiment.document.path, *data, *sources, *filter(None, reads)]


def make_plan(experiment: Experiment, data_dir: Path) -> Plan:
    cases = load_cases(experiment, data_dir)
    runs = [
        make_run(case, algorithm, k, seed, algorithm.code.digest)
        for case in cases
        for k in case.ks
        for algorithm in (one.on(case.name) for one in experiment.algorithms)
        for seed in algorithm.seeds(experiment.config.seeds)
    ]
    return Plan(experiment, data_dir, cases, runs)


def make_run(case: Case, algorithm: Algorithm, k: int | None, seed: int | None, code: str) -> Run:
    """`code` is the digest of the code that fits it."""
    if not case.data:
        return Run(case, algorithm, k, seed, None)
    arguments = algorithm.arguments(k, seed)
    if algorithm.spec.precomputed:
        values = {**arguments, "dataset": case.spec.name_in_paths, "data_seed": case.data_seed}
        arguments = {"file": fill(algorithm.spec.precomputed, values)}
    identity = json.dumps([case.digest, code, arguments], sort_keys=True)
    key = sha256(identity.encode()).hexdigest()[:32]
    group = f"{case.digest} {k} {algorithm.name}"
    return Run(case, algorithm, k, seed, Fit(key, case.digest, code, arguments, k, seed, group))
