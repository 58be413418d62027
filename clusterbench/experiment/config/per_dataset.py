"""What an algorithm's entry says about single data sets."""

from collections.abc import Mapping, Sequence
from typing import Any

from clusterbench.errors import unknown_name
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.config.algorithm_entry import AlgorithmSpec
from clusterbench.experiment.config.members import Member
from clusterbench.experiment.config.problems import ProblemAt
from clusterbench.experiment.config.templates import placeholders


def by_dataset(spec: AlgorithmSpec, names: Mapping[str, list[str]]) -> dict[str, dict[str, Any]]:
    """Spell out the batteries, patterns and sweeps in `per_dataset`. The smaller group wins."""
    for name in sorted(spec.per_dataset.keys() - names.keys()):
        raise ProblemAt(("per_dataset", name), unknown_name("data set", name, names))
    params: dict[str, dict[str, Any]] = {}
    for name in sorted(spec.per_dataset, key=lambda name: -len(names[name])):
        for dataset in names[name]:
            params[dataset] = params.get(dataset, {}) | spec.per_dataset[name]
    return params


def check_on_each(algorithm: Algorithm, datasets: Sequence[Member]) -> None:
    """Each data set must get the required parameters, and each draw its own precomputed labels."""
    spec, required = algorithm.spec, algorithm.code.interface.without_data.required
    for name in (one.title for one in datasets):
        for absent in required - algorithm.on(name).arguments(2, 0).keys():
            problem = f"{name} gets no {absent!r}; give it here, or for all in 'params'"
            raise ProblemAt(("per_dataset",), problem)
    if spec.precomputed:
        names = placeholders(spec.precomputed)
        if len(datasets) > 1 and "dataset" not in names and not spec.per_dataset:
            raise ProblemAt(("precomputed",), "needs {dataset}, since there are several")
        if "data_seed" not in names and any(one.draws > 1 for one in datasets):
            raise ProblemAt(("precomputed",), "needs {data_seed}, since there are several draws")
