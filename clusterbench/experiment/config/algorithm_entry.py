"""An entry of a config's `algorithms`."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from clusterbench.algorithms.builtin import BUILTINS, SHORT_NAMES
from clusterbench.errors import unknown_name
from clusterbench.experiment.config.fields import Name, Names, Section, Typed, by_name


def _by_name_or_class(value: Any) -> Any:
    return {"use": value} if isinstance(value, str) and _is_class(value) else by_name(value)


def _is_class(target: str) -> bool:
    return "." in target or ":" in target


def _not_a_shell_line(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError('is a list and not a line for a shell, as in [Rscript, pam.R, "{data}"]')
    if isinstance(value, list) and any(isinstance(word, dict) for word in value):
        raise ValueError('needs quotes around a placeholder, as in "{data}"')
    return value


class AlgorithmSpec(Section):
    name: Name | None = None
    """Its name in tables. Given without `use`, it is the name of a built-in algorithm."""
    use: str | None = None
    """A built-in name, or a class or function as `package.name` or `file.py:name`. It is run."""
    command: Annotated[list[str], BeforeValidator(_not_a_shell_line)] = []
    """A program and its arguments, with {data}, {labels}, {k}, {seed}, {time} and any parameter."""
    precomputed: str | None = None
    """A file of labels, whose path may have {dataset}, {k}, {seed} and any parameter."""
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
    def is_external(self) -> bool:
        """Whether it has no Python code."""
        return bool(self.command or self.precomputed)

    @property
    def title(self) -> str:
        return self.name or self.target.rpartition(":")[2].rpartition(".")[2]

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        sources = [key for key in ("use", "command", "precomputed") if getattr(self, key)]
        if len(sources) > 1:
            raise ValueError(f"has both {sources[0]!r} and {sources[1]!r}; give one")
        if not self.target:
            raise ValueError("needs a name" if sources else "needs a name or 'use'")
        names = BUILTINS | SHORT_NAMES
        if not (self.is_external or _is_class(self.use or "") or self.target in names):
            hint = "A class needs 'use: module.Class' or 'use: file.py:Class'."
            raise ValueError(f"{unknown_name('algorithm', self.target, names)} {hint}")
        if self.select and not self.grid:
            raise ValueError("'select' needs a 'grid' to choose from")
        for key in sorted(self.params.keys() & self.grid.keys()):
            raise ValueError(f"{key!r} is in both 'params' and 'grid'")
        for key in sorted({key for params in self.per_dataset.values() for key in params}):
            if key in self.grid:
                raise ValueError(f"{key!r} is in both 'per_dataset' and 'grid'")
        return self


AlgorithmEntry = Annotated[
    AlgorithmSpec, BeforeValidator(_by_name_or_class, json_schema_input_type=str | AlgorithmSpec)
]
