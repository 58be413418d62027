"""The top-level keys of a config."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from clusterbench.datasets.prepare import Scale
from clusterbench.experiment.config.algorithm_entry import AlgorithmEntry
from clusterbench.experiment.config.claims import Claim
from clusterbench.experiment.config.dataset_entry import DatasetEntry
from clusterbench.experiment.config.fields import (
    Count,
    Name,
    Names,
    Section,
    Typed,
    Whole,
    distinct,
    whole,
)
from clusterbench.experiment.config.metric_entry import DEFAULT_METRICS, MetricEntries
from clusterbench.experiment.config.outputs import BestOf, TableSpec
from clusterbench.experiment.config.plots import PlotSpec
from clusterbench.experiment.config.style import Style

MAX_SEEDS = 100_000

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
    """How to scale each feature; l2 brings each row to length 1 instead, for cosine geometry."""
    noise: Literal["group", "singletons", "nearest"] = "group"
    """How ARI, NMI and their like read a method's noise label: as one more cluster, as a cluster
    for each row, or as the nearest cluster."""
    timeout: Annotated[float, Field(strict=True, gt=0, le=1e6), Typed] | None = None
    """The seconds that one fit may take. Default: no limit."""
    datasets: list[DatasetEntry] = Field(min_length=1)
    algorithms: list[AlgorithmEntry] = Field(min_length=1)
    metrics: MetricEntries = Field(default=DEFAULT_METRICS, min_length=1)
    control: Name | None = None
    """The algorithm to test against the others. Default: your own, or else the first."""
    best_of: list[BestOf] = []
    tables: list[TableSpec] | None = None
    plots: list[PlotSpec] | None = None
    style: Style = Style()
    claims: list[Claim] = []

    @property
    def metric_names(self) -> list[str]:
        return [metric.name for metric in self.metrics]
