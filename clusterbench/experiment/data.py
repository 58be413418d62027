"""The data sets of a config, loaded and prepared."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import numpy as np

from clusterbench.datasets.catalogue import CATALOGUE
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.named import load_named
from clusterbench.datasets.prepare import project, scale
from clusterbench.datasets.suite import SUITE, load_suite_set
from clusterbench.datasets.uci import load_uci
from clusterbench.datasets.userfile import read_file
from clusterbench.errors import InputError, UnavailableError
from clusterbench.experiment.config.dataset_entry import DatasetSpec
from clusterbench.experiment.config.load import Experiment
from clusterbench.experiment.config.members import Member
from clusterbench.experiment.config.problems import ProblemAt, Problems
from clusterbench.messages import say

_SCALING = {"none": "", "minmax": "scaled to [0, 1]", "standard": "standardised"}


@dataclass(frozen=True, eq=False)
class Case:
    """One draw of one data set, ready to cluster."""

    name: str
    ks: list[int | None]
    data: Dataset | None
    data_seed: int | None = None
    preparation: str = ""
    problem: str = ""
    """Why there is no data."""
    ks_from_references: bool = False
    """Whether `ks` are those of several references, and not a sweep. The best score then counts."""

    @cached_property
    def digest(self) -> str:
        assert self.data is not None
        digest = sha256(repr(self.data.features.shape).encode())
        digest.update(np.ascontiguousarray(self.data.features).data)
        return digest.hexdigest()


def load_cases(experiment: Experiment, data_dir: Path) -> list[Case]:
    """Bad input stops everything; data that cannot be had leaves a case without data."""
    problems = Problems(experiment.document)
    cases = []
    for member in experiment.datasets:
        spec = member.spec
        with problems.at("datasets", member.entry), _naming(member):
            try:
                draws = _draws(spec, experiment.folder, data_dir)
            except UnavailableError as error:
                cases.append(Case(spec.title, _ks(spec, None), None, problem=str(error)))
                continue
            for data_seed, data in draws.items():
                cases.append(_prepare(spec, data, data_seed, experiment))
    problems.raise_any()
    return cases


@contextmanager
def _naming(member: Member) -> Iterator[None]:
    """Where an entry has several data sets, say which of them an error is about."""
    try:
        yield
    except InputError as error:
        if member.groups:
            error.args = (f"{member.spec.title}: {error}",)
        raise


def fetch(spec: DatasetSpec, data_dir: Path) -> Dataset:
    """Load one built-in, suite or UCI data set, downloading it if need be."""
    if spec.suite:
        return load_suite_set(spec.suite[0], data_dir)
    if spec.uci:
        return load_uci(
            spec.uci, data_dir, label=spec.label, drop=spec.drop, columns=spec.columns
        ).dataset
    assert spec.builtin
    return load_named(spec.builtin, data_dir)


def _draws(spec: DatasetSpec, folder: Path, data_dir: Path) -> dict[int | None, Dataset]:
    if spec.blobs:
        seeds = range(spec.blobs.seed, spec.blobs.seed + spec.draws)
        return {seed if spec.draws > 1 else None: spec.blobs.draw(seed) for seed in seeds}
    if spec.uci:
        reading = load_uci(
            spec.uci, data_dir, label=spec.label, drop=spec.drop, columns=spec.columns
        )
    elif spec.file:
        reading = read_file(folder / spec.file, spec)
    else:
        return {None: fetch(spec, data_dir)}
    for line in reading.account():
        say(f"{spec.title}: {line}")
    return {None: reading.dataset}


def _ks(spec: DatasetSpec, data: Dataset | None) -> list[int | None]:
    if spec.k:
        return list(spec.k)
    if spec.builtin:
        return [CATALOGUE[spec.builtin].k]
    if spec.suite:
        return list(dict.fromkeys(SUITE[spec.suite[0]].ks))
    return [data.n_classes if data else None]


def _prepare(
    spec: DatasetSpec, data: Dataset, data_seed: int | None, experiment: Experiment
) -> Case:
    if spec.noise_class is not None:
        try:
            data = data.with_noise_class(spec.noise_class)
        except InputError as error:
            raise ProblemAt(("noise_class",), str(error)) from None
    ks = _ks(spec, data)
    _check_fit_for_use(spec, data, ks, experiment)
    method = spec.scale or experiment.config.scale
    data = replace(data, features=scale(data.features, method))
    steps = [_SCALING[method]]
    if spec.pca:
        pca = project(data.features, spec.pca)
        data = replace(data, features=np.ascontiguousarray(pca.points), feature_names=pca.names)
        steps.append(f"PCA to {spec.pca}-D")
    preparation = ", ".join(filter(None, steps))
    from_references = bool(data.other_references) and not spec.k
    return Case(spec.title, ks, data, data_seed, preparation, ks_from_references=from_references)


def _check_fit_for_use(
    spec: DatasetSpec, data: Dataset, ks: list[int | None], experiment: Experiment
) -> None:
    rows, n_features = data.features.shape
    for k in ks:
        if k is None and any(algorithm.k_name for algorithm in experiment.algorithms):
            raise InputError("has no classes to count, so it needs 'k' (or a 'label' column)")
        if k is not None and k > rows:
            raise ProblemAt(("k",), f"k = {k} is more than the {rows:,} rows")
    if spec.pca and spec.pca > min(rows, n_features):
        raise ProblemAt(("pca",), f"{rows:,} × {n_features} data has no {spec.pca} components")
    for entry, metric in experiment.selecting.items():
        if metric.needs_classes and not data.n_classes:
            raise InputError(f"has no classes, so {entry} cannot select by {metric.name!r}")
    selecting = {metric.name: metric for metric in experiment.selecting.values()}
    for name, metric in (experiment.metrics | selecting).items():
        if (limit := metric.max_rows) and rows > limit:
            raise InputError(f"has {rows:,} rows; the limit of the metric {name!r} is {limit:,}")
