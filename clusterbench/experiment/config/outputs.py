"""How a config asks for tables."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from clusterbench.experiment.config.fields import (
    FileStem,
    MetricName,
    Name,
    Names,
    OneOrMore,
    Section,
    Whole,
)

ClosingRow = Literal["mean", "rank", "wins"]


class Output(Section):
    name: FileStem
    """The name of its files, without a suffix."""
    title: str = ""
    """Its caption."""
    datasets: Names = []
    """The data sets to show. Default: all."""
    algorithms: Names = []
    """The algorithms to show. Default: all."""


class TableSpec(Output):
    kind: Literal["results", "datasets"] = "results"
    """`results` gives mean ± sd of metrics; `datasets` lists the data."""
    metrics: OneOrMore[MetricName] = []
    """The metrics to show. Default: all of the experiment's."""
    baselines: Names = []
    """Algorithms to divide by, each giving a ratio column."""
    decimals: Annotated[int, Field(strict=True, ge=0, le=12), Whole] | None = None
    """Digits after the point. Default: the metric's, but at most 3 past six algorithms across."""
    sd: bool | None = None
    """Whether to give each sd. Default: yes, unless LaTeX finds the page too narrow for it."""
    closing: OneOrMore[ClosingRow] | None = None
    """The rows that sum up the data sets. Default: all for one metric, none for several."""

    @field_validator("name")
    @classmethod
    def _spare_other_files(cls, name: str) -> str:
        folded = name.casefold()
        if folded in {"runs", "readme", "claims"} or folded.startswith("statistics-"):
            raise ValueError(f"{name!r} is taken by another of the experiment's files")
        return name


class BestOf(Section):
    """A column that takes, for each data set and metric, the best of several algorithms."""

    name: Name
    algorithms: Names
