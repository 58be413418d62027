"""An entry of a config's `algorithms`."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from clusterbench.algorithms.builtin import BUILTINS
from clusterbench.errors import unknown_name
from clusterbench.experiment.config.fields import (
    Name,
    Names,
    Section,
    Typed,
    by_name,
)


def _by_name_or_class(value: Any) -> Any:
    return {"use": value} if isinstance(value, str) and _is_class(value) else by_name(value)


def _is_class(target: str) -> bool:
    return "." in target or ":" in target


class AlgorithmSpec(Section):
    name: Name | None = None
    """Its name in tables. Given without `use`, it is the name of a built-in algorithm."""
    use: str | None = None
    """A built-in algorithm, `package.module.Class` or `file.py:Class`. This runs that code."""
    params: Annotated[dict[str, Any], Typed] = {}
    """Arguments for the class."""
    grid: Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], Typed] = {}
    """Arguments with several values each: every combination runs as an algorithm of its own."""
    select: Name | None = None
    """A metric. The grid is then one algorithm, with the best setting by it on each data set."""
    per_dataset: dict[Name, Annotated[dict[str, Any], Typed]] = {}
    """By data set, arguments that replace those of `params`."""
    k_parameter: Name | None = None
    """The parameter that takes the number of clusters, or `none`. Default: a usual name."""
    seed_parameter: Name | None = None
    """Likewise for the seed."""
    depends: Names = []
    """Files, folders and environment variables (`$NAME`) whose change must refit it."""
    note: str = ""
    """A footnote for every table and figure that shows it."""

    @property
    def target(self) -> str:
        return self.use or self.name or ""

    @property
    def title(self) -> str:
        return self.name or self.target.rpartition(":")[2].rpartition(".")[2]

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        if not self.target:
            raise ValueError("needs a name or 'use'")
        if not _is_class(self.use or "") and self.target not in BUILTINS:
            hint = "A class needs 'use: module.Class' or 'use: file.py:Class'."
            raise ValueError(f"{unknown_name('algorithm', self.target, BUILTINS)} {hint}")
        if self.select and not self.grid:
            raise ValueError("'select' needs a 'grid' to choose from")
        for key in sorted(self.params.keys() & self.grid.keys()):
            raise ValueError(f"{key!r} is in both 'params' and 'grid'")
        return self


AlgorithmEntry = Annotated[
    AlgorithmSpec, BeforeValidator(_by_name_or_class, json_schema_input_type=str | AlgorithmSpec)
]
