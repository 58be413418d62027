"""How a config names its metrics."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from clusterbench.errors import unknown_name
from clusterbench.experiment.config.fields import (
    MetricName,
    Name,
    Section,
    as_list,
    by_name,
    distinct,
)
from clusterbench.metrics import METRICS

# A metric's name becomes that of a column of the runs, and of a table's files.
_COLUMNS = "dataset algorithm k seed data_seed n features status time memory clusters noise_rows"
_MORE_COLUMNS = "timing serial message reported_as chosen"
_FILES = "runs readme claims datasets results settings statistics-.*"
_TAKEN = re.compile("|".join(f"{_COLUMNS} {_MORE_COLUMNS} {_FILES}".split()), re.IGNORECASE)


class MetricSpec(Section):
    name: MetricName
    """A built-in metric or, with `use`, a name for your own."""
    use: Name | None = None
    """Your function, as `file.py:function` or `package.module.function`. It is called as
    f(classes, labels), or as f(X, labels) if its first parameter is `X`."""
    best: Literal["highest", "lowest", "neither"] | None = None
    """Which of your function's values is the best."""

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if not self.use:
            if self.best:
                raise ValueError("'best' is for a metric of your own, which needs 'use'")
            if "." in self.name:
                raise ValueError(
                    f"write a function as {{name: mine, use: {self.name!r}, best: highest}}"
                )
            if self.name not in METRICS:
                raise ValueError(unknown_name("metric", self.name, METRICS))
        elif not self.best:
            raise ValueError("needs 'best': highest, lowest or neither")
        elif not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,59}", self.name):
            raise ValueError(
                f"{self.name!r} names files, so it must start with a letter, and hold only "
                "the letters A to Z, digits, _ and - (at most 60)"
            )
        elif _TAKEN.fullmatch(self.name):
            raise ValueError(f"{self.name!r} is taken by a column or a file of the results")
        return self


def _distinct_names(metrics: list[MetricSpec]) -> list[MetricSpec]:
    distinct([metric.name.casefold() for metric in metrics])  # As some file systems see them.
    return metrics


MetricEntry = Annotated[
    MetricSpec, BeforeValidator(by_name, json_schema_input_type=MetricName | MetricSpec)
]
MetricEntries = Annotated[
    list[MetricEntry],
    BeforeValidator(as_list, json_schema_input_type=MetricEntry | list[MetricEntry]),
    AfterValidator(_distinct_names),
]
DEFAULT_METRICS = [
    MetricSpec(name=name)
    for name in ["cost", "time", "iterations", "ch", "accuracy", "ari", "ri", "mirkin"]
]
