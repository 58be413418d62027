"""The data sets of a config, loaded and prepared."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import groupby
from pathlib import Path

import numpy as np

from clusterbench.datasets.catalogue import CATALOGUE
from clusterbench.datasets.dataset import Dataset, FileRows
from clusterbench.datasets.named import load_named
from clusterbench.datasets.prepare import reduce, scale
from clusterbench.datasets.references import labels_for, with_references
from clusterbench.datasets.suite import SUITE, SuiteLoader
from clusterbench.datasets.uci import load_uci
from clusterbench.datasets.userfile import read_file
from clusterbench.errors import InputError, UnavailableError, naming
from clusterbench.experiment.config.dataset_entry import DatasetSpec
from clusterbench.experiment.config.load import Experiment
from clusterbench.experiment.config.members import Member
from clusterbench.experiment.config.problems import ProblemAt, Problems
from clusterbench.messages import count, listed, say, say_first

_SCALING = {
    "none": "",
    "minmax": "scaled to [0, 1]",
    "standard": "standardised",
    "l2": "rows of length 1",
}
_NO_NOISE = "No row is of the 'noise_class'."

Remarks = dict[str, list[str]]
"""What there is to say about an entry's data sets, each remark once, and to which it applies."""


@dataclass(frozen=True, eq=False)
class Case:
    """One draw of one data set, ready to cluster."""

    spec: Member
    data: Dataset | None
    data_seed: int | None = None
    preparation: str = ""
    problem: str = ""
    """Why there is no data."""

    @cached_property
    def name(self) -> str:
        return self.spec.title

    @cached_property
    def ks(self) -> list[int | None]:
        spec = self.spec
        if spec.k:
            return list(spec.k)
        if spec.builtin:
            return [CATALOGUE[spec.builtin].k]
        if spec.suite:
            return list(dict.fromkeys(SUITE[spec.suite[0]].ks))
        references = self.data.references if self.data else []
        return list(dict.fromkeys(int(labels.max()) + 1 or None for labels in references)) or [None]

    @property
    def ks_from_references(self) -> bool:
        """Whether `ks` are those of several references, and not a sweep. The best score counts."""
        has_several = bool(self.data.other_references) if self.data else len(self.ks) > 1
        return has_several and not self.spec.k

    @cached_property
    def digest(self) -> str:
        assert self.data is not None
        digest = sha256(repr(self.data.features.shape).encode())
        digest.update(np.ascontiguousarray(self.data.features).data)
        return digest.hexdigest()


def load_cases(experiment: Experiment, data_dir: Path) -> list[Case]:
    """Bad input stops everything; data that cannot be had leaves a case without data."""
    problems = Problems(experiment.document)
    cases, suite = [], SuiteLoader(data_dir)
    for entry, group in groupby(experiment.datasets, lambda member: member.entry):
        members = list(group)
        remarks: Remarks = defaultdict(list)
        for member in members:
            named = naming(member.title) if member.groups or member.is_match else nullcontext()
            with problems.at("datasets", entry), named:
                try:
                    draws = _draws(member, experiment.folder, data_dir, suite, remarks)
                except UnavailableError as error:
                    cases.append(Case(member, None, problem=str(error)))
                    continue
                for data_seed, versions in draws.items():
                    cases.append(_prepare(member, versions, data_seed, experiment, remarks))
        if len(remarks.get(_NO_NOISE, [])) == len(members):
            problem = f"none of its files has the class {members[0].noise_class!r}"
            problems.add(("datasets", entry, "noise_class"), problem)
        say_first(f"{listed(names, 3)}: {text}" for text, names in remarks.items())
    problems.raise_any()
    return cases


@contextmanager
def _at(*place: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ProblemAt(place, str(error)) from None


def fetch(spec: DatasetSpec, data_dir: Path) -> Dataset:
    """Load a built-in or UCI data set, downloading it if need be."""
    if spec.uci:
        return load_uci(
            spec.uci, data_dir, label=spec.label, drop=spec.drop, columns=spec.columns
        ).dataset
    assert spec.builtin
    return load_named(spec.builtin, data_dir)


def _draws(
    spec: Member, folder: Path, data_dir: Path, suite: SuiteLoader, remarks: Remarks
) -> dict[int | None, list[Dataset]]:
    """Each draw by its seed, in one version for each source of classes."""
    if spec.blobs:
        seeds = range(spec.blobs.seed, spec.blobs.seed + spec.draws)
        return {seed if spec.draws > 1 else None: [spec.blobs.draw(seed)] for seed in seeds}
    if spec.uci:
        reading = load_uci(
            spec.uci, data_dir, label=spec.label, drop=spec.drop, columns=spec.columns
        )
        versions = [reading.dataset]
    elif spec.file:
        reading = file = read_file(folder / spec.file, spec)
        data = replace(file.dataset, file_rows=FileRows(file.clustered, file.table.keys))
        versions = [data] if spec.label or not spec.label_files else []
        for index, labels in enumerate(spec.label_files):
            with _at("label_files", index):
                classes = labels_for(data, folder / labels, folder / spec.file)
                versions.append(replace(data, classes=classes))
    else:
        return {None: [suite.load(spec.suite[0]) if spec.suite else fetch(spec, data_dir)]}
    if spec.is_match:
        left_out = [f"Left out {name!r}: {why}." for name, why in reading.left_out.items()]
        for line in dict.fromkeys([*reading.notes, *left_out]):
            remarks[line].append(spec.title)
    else:
        for line in replace(reading, dataset=versions[0]).account():
            say(f"{spec.title}: {line}")
    return {None: versions}


def _prepare(
    spec: Member,
    versions: list[Dataset],
    seed: int | None,
    experiment: Experiment,
    remarks: Remarks,
) -> Case:
    try:
        data = with_references(versions, spec.noise_class)
    except InputError as error:
        if not spec.is_match:  # Of a pattern's files, only some may have noise.
            raise ProblemAt(("noise_class",), str(error)) from None
        remarks[_NO_NOISE].append(spec.title)
        data = with_references(versions, None)
    _check_fit_for_use(spec, data, experiment)
    method = spec.scale or experiment.config.scale
    if method == "l2" and (zeros := int(((data.features != 0).sum(axis=1) == 0).sum())):
        remarks[f"Zeros fill {count(zeros, 'row')}, which l2 cannot scale."].append(spec.title)
    steps = [_SCALING[method]]
    if spec.pca:
        with _at("pca"):
            pca = reduce(data.features, method, spec.pca)
        data = replace(data, features=pca.points, feature_names=pca.names)
        steps += [f"PCA to {spec.pca}-D", "length 1 again" * (method == "l2")]
    else:
        data = replace(data, features=scale(data.features, method))
    return Case(spec, data, seed, ", ".join(filter(None, steps)))


def _check_fit_for_use(spec: Member, data: Dataset, experiment: Experiment) -> None:
    rows, n_features = data.features.shape
    for k in Case(spec, data).ks:
        if k is None and any(algorithm.k_name for algorithm in experiment.algorithms):
            raise InputError(
                "has no classes to count, so it needs 'k' (or 'label', or 'label_files')"
            )
        if k is not None and k > rows:
            raise ProblemAt(("k",), f"k = {k} is more than the {rows:,} rows")
    if spec.pca and spec.pca > min(rows, n_features):
        raise ProblemAt(("pca",), f"{rows:,} × {n_features} data has no {spec.pca} components")
    for entry, metric in experiment.selecting.items():
        if metric.needs_classes and not data.n_classes:
            raise InputError(f"has no classes, so {entry} cannot select by {metric.name!r}")
    for name, metric in experiment.all_metrics.items():
        if (limit := metric.max_rows) and rows > limit:
            raise InputError(f"has {rows:,} rows; the limit of the metric {name!r} is {limit:,}")
