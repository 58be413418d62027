"""How a config asks for tables."""

from typing import Literal

from pydantic import field_validator

from clusterbench.experiment.config.fields import (
    FileStem,
    MetricNames,
    Name,
    Names,
    Section,
)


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
    metrics: MetricNames = []
    """The metrics to show. Default: all of the experiment's."""
    baselines: Names = []
    """Algorithms to divide by, each giving a ratio column."""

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
