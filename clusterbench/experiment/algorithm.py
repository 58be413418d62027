"""An algorithm of an experiment: its code, and the arguments that it gets."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from clusterbench.experiment.code.code import Code


@dataclass(frozen=True, eq=False)
class Algorithm:
    name: str
    code: Code
    params: Mapping[str, Any]
    k_name: str | None
    """The parameter that takes k; None if the class has none, or `params` fixes it."""
    seed_name: str | None
    """Likewise for the seed."""
    note: str
    entry: str = ""
    """The name of its entry in the config, which all the settings of a grid share."""
    setting: Mapping[str, Any] = field(default_factory=dict)
    """Its values from the grid."""
    select: str | None = None
    """The metric by which one setting of its entry is chosen for each data set."""
    per_dataset: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    required: Sequence[str] = ()
    """The parameters that have no default."""
    precomputed: str | None = None
    """The path of its labels, with placeholders."""

    def on(self, dataset: str) -> "Algorithm":
        """With the parameters that the config gives it for this data set."""
        if not (own := self.per_dataset.get(dataset)):
            return self
        k_name, seed_name = (
            None if name in own else name for name in (self.k_name, self.seed_name)
        )
        return replace(self, params={**self.params, **own}, k_name=k_name, seed_name=seed_name)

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
        if self.precomputed or self.code.command:
            return (
                f"{self.precomputed or shlex.join(self.code.command)} ({arguments})".removesuffix(
                    " ()"
                )
            )
        return f"{self.code.module}.{self.code.class_name}({arguments})"
