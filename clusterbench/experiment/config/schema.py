"""The keys of a config, and the checks that need no more than one entry at a time."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from clusterbench.algorithms.builtin import BUILTINS
from clusterbench.datasets.blobs import MAX_VALUES, Blobs
from clusterbench.datasets.catalogue import CATALOGUE
from clusterbench.datasets.prepare import Scale
from clusterbench.errors import unknown_name
from clusterbench.experiment.config.claims import Claim
from clusterbench.experiment.config.fields import (
    Count,
    MetricNames,
    Name,
    Names,
    Section,
    Typed,
    Whole,
    as_list,
    distinct,
    whole,
)
from clusterbench.experiment.config.outputs import BestOf, PlotSpec, TableSpec
from clusterbench.tableio.options import ReadOptions

MAX_SEEDS = 100_000
MAX_DRAWS = 1_000
DEFAULT_METRICS = ["cost", "time", "iterations", "ch", "accuracy", "ari", "ri", "mirkin"]

Seed = Annotated[int, Field(strict=True, ge=0, lt=2**32), Whole]


def _seed_list(value: Any) -> Any:
    count = whole(value)
    if isinstance(count, list):
        return count
    if type(count) is not int or not 1 <= count <= MAX_SEEDS:
        raise ValueError(
            f"should be a list, or a whole number from 1 to the limit of {MAX_SEEDS:,}, "
            f"not {value!r}"
        )
    return list(range(count))


def _by_name(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def _by_name_or_class(value: Any) -> Any:
    return {"use": value} if isinstance(value, str) and _is_class(value) else _by_name(value)


def _is_class(target: str) -> bool:
    return "." in target or ":" in target


def _whole_values(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: whole(item) for key, item in value.items()}


class DatasetSpec(Section, ReadOptions):
    name: Name | None = None
    """Its name in tables. Given without a source, it is the name of a built-in data set."""
    use: Name | None = None
    """Source: a built-in data set, to appear under another name."""
    uci: Count | None = None
    """Source: an id in the UCI Machine Learning Repository."""
    blobs: Annotated[Blobs | None, BeforeValidator(_whole_values)] = None
    """Source: Gaussian blobs."""
    file: str | None = None
    """Source: a table of your own, by its path from the config."""
    k: Annotated[
        list[Count],
        BeforeValidator(as_list, json_schema_input_type=Count | list[Count]),
        AfterValidator(distinct),
    ] = []
    """The number of clusters, or a list to sweep. Default: the number of classes."""
    noise_class: Annotated[Name, WithJsonSchema({"type": ["string", "number"]})] | None = None
    """The class that marks noise. Its rows count neither toward k nor in the external scores."""
    scale: Scale | None = None
    """Overrides the experiment's `scale`."""
    pca: Count | None = None
    """Cluster this many principal components instead of the features."""
    draws: Annotated[int, Field(strict=True, ge=1, le=MAX_DRAWS), Whole] = 1
    """Of blobs: generate the data this many times, from successive seeds."""

    @property
    def builtin(self) -> str | None:
        return None if self.uci or self.blobs or self.file else self.use or self.name

    @property
    def title(self) -> str:
        if self.file and not self.name:
            return PurePath(self.file).stem
        return self.name or self.use or (f"uci-{self.uci}" if self.uci else "blobs")

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        sources = [key for key in ("use", "uci", "blobs", "file") if getattr(self, key)]
        if len(sources) > 1:
            raise ValueError(f"has both {sources[0]!r} and {sources[1]!r}; give one source")
        if not sources and not self.name:
            raise ValueError("needs a name, or one of 'use', 'uci', 'blobs' and 'file'")
        if self.builtin and self.builtin not in CATALOGUE:
            hint = "Data of your own needs 'file', 'uci' or 'blobs'."
            raise ValueError(f"{unknown_name('data set', self.builtin, CATALOGUE)} {hint}")
        if self.draws > 1 and not self.blobs:
            raise ValueError("'draws' applies only to 'blobs'")
        if self.blobs and self.draws * self.blobs.n_values > MAX_VALUES:
            raise ValueError(f"its draws have more than the limit of {MAX_VALUES:,} values in all")
        if not self.file:
            allowed = {"label", "drop", "columns"} if self.uci else set()
            for key in sorted(self.model_fields_set & set(ReadOptions.model_fields) - allowed):
                raise ValueError(f"{key!r} applies only to a 'file'")
        return self


class AlgorithmSpec(Section):
    name: Name | None = None
    """Its name in tables. Given without `use`, it is the name of a built-in algorithm."""
    use: str | None = None
    """A built-in algorithm, `package.module.Class` or `file.py:Class`. This runs that code."""
    params: Annotated[dict[str, Any], Typed] = {}
    """Arguments for the class."""
    grid: Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], Typed] = {}
    """Arguments with several values each: every combination runs as an algorithm of its own."""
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
        for key in sorted(self.params.keys() & self.grid.keys()):
            raise ValueError(f"{key!r} is in both 'params' and 'grid'")
        return self


DatasetEntry = Annotated[
    DatasetSpec, BeforeValidator(_by_name, json_schema_input_type=str | DatasetSpec)
]
AlgorithmEntry = Annotated[
    AlgorithmSpec, BeforeValidator(_by_name_or_class, json_schema_input_type=str | AlgorithmSpec)
]


class Config(Section):
    """A clusterbench experiment."""

    title: str = ""
    """The heading of its report."""
    paper: Names = []
    """The papers that it belongs to, for `clusterbench reproduce`."""
    seeds: Annotated[
        list[Seed],
        Field(min_length=1, max_length=MAX_SEEDS),
        BeforeValidator(_seed_list, json_schema_input_type=Count | list[Seed]),
        AfterValidator(distinct),
    ] = Field(default_factory=lambda: list(range(10)))
    """N for the seeds 0 to N − 1, or a list. Default: 10."""
    scale: Scale = "none"
    """How to scale each feature."""
    noise: Literal["group", "singletons", "nearest"] = "group"
    """How ARI, RI, Mirkin and NMI read a method's noise label: as one more cluster, as a cluster
    for each row, or as the nearest cluster."""
    timeout: Annotated[float, Field(strict=True, gt=0, le=1e6), Typed] | None = None
    """The seconds that one fit may take. Default: no limit."""
    datasets: list[DatasetEntry] = Field(min_length=1)
    algorithms: list[AlgorithmEntry] = Field(min_length=1)
    metrics: MetricNames = Field(default=DEFAULT_METRICS, min_length=1)
    control: Name | None = None
    """The algorithm to test against the others. Default: your own, or else the first."""
    best_of: list[BestOf] = []
    tables: list[TableSpec] | None = None
    plots: list[PlotSpec] | None = None
    claims: list[Claim] = []
