"""An algorithm of an experiment: its code, and the arguments that it gets."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from clusterbench.experiment.code.code import Code
from clusterbench.experiment.config.algorithm_entry import AlgorithmSpec
from clusterbench.experiment.config.templates import assignments


@dataclass(frozen=True, eq=False)
class Algorithm:
    spec: AlgorithmSpec
    """Its entry in the config, which all the settings of a grid share."""
    code: Code
    setting: Mapping[str, Any]
    """Its values from the grid."""
    params: Mapping[str, Any]
    k_parameter: str | None
    seed_parameter: str | None
    note: str

    @cached_property
    def name(self) -> str:
        title = self.spec.title
        return f"{title} ({assignments(self.setting)})" if self.setting else title

    @property
    def reported_name(self) -> str:
        """In the report, the settings of an entry with `select` are one algorithm."""
        return self.spec.title if self.spec.select else self.name

    @property
    def k_name(self) -> str | None:
        """The parameter that is given k; None if the class has none, or `params` fixes it."""
        return None if self.k_parameter in self.params else self.k_parameter

    @property
    def seed_name(self) -> str | None:
        return None if self.seed_parameter in self.params else self.seed_parameter

    def on(self, dataset: str) -> "Algorithm":
        """With the parameters that the config gives it for this data set."""
        return replace(self, params={**self.params, **self.spec.per_dataset.get(dataset, {})})

    def seeds(self, seeds: Sequence[int]) -> Sequence[int | None]:
        return seeds if self.seed_name else [None]

    def arguments(self, k: int | None, seed: int | None) -> dict[str, Any]:
        given = {self.k_name: k, self.seed_name: seed}
        return {**self.params, **{name: value for name, value in given.items() if name}}

    @property
    def call(self) -> str:
        """How it is called, such as `mine.Mine(trim=0.1, rng=<seed>)`."""
        given = {self.k_name: "<number of clusters>", self.seed_name: "<seed>"}
        values = {name: repr(value) for name, value in self.params.items()} | given
        arguments = ", ".join(f"{name}={value}" for name, value in values.items() if name)
        if source := self.spec.precomputed or shlex.join(self.spec.command):
            return f"{source} ({arguments})" if arguments else source
        return f"{self.code.module}.{self.code.class_name}({arguments})"
