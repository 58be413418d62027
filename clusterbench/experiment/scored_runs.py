"""Everything that tables, figures and claims are made from."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterbench.datasets.dataset import Dataset
from clusterbench.experiment.config.outputs import BestOf, TableSpec
from clusterbench.experiment.config.plots import PlotSpec
from clusterbench.experiment.config.style import Style
from clusterbench.experiment.fit import OK as OK
from clusterbench.metrics import Metric
from clusterbench.metrics.clustering import NoiseRule

IDENTITY = ["dataset", "algorithm", "k", "seed", "data_seed"]
"""The columns of `ScoredRuns.runs` that tell one run from another."""
TUNING_COLUMNS = ["reported_as", "chosen"]
"""A run's algorithm as tables name it, and whether they use its setting."""


def metric_failed(name: str) -> str:
    """How a run's message says that a metric of the user's failed on it."""
    return f"the metric {name!r} failed"


class Labelling(NamedTuple):
    labels: np.ndarray
    starts: np.ndarray | None
    """The starting centres, if the estimator tells them."""


class DataInfo(NamedTuple):
    data: Dataset
    """As the algorithms saw it; of generated data, the first draw."""
    preparation: str
    """How it was scaled and projected, in words; empty for raw features."""
    digest: str
    sweep: str = ""
    """The name of the sweep of generated data that it is part of, if any."""
    swept: Mapping[str, int] = {}
    """Its values in that sweep, by key: `n` (outliers aside), `features` or `outliers`."""


class Tuning(NamedTuple):
    """An entry with `select`."""

    metric: Metric
    settings: dict[str, str]
    """By the name of each setting's runs, its values from the grid, such as `eps=0.3`."""


class ChosenSetting(NamedTuple):
    setting: str
    """The name of its runs."""
    is_valid: bool
    """If not, no setting had a score in every run, and this one only stands in."""


ChosenSettings = dict[tuple[str, int | None, str], ChosenSetting]
"""By data set, k and entry."""


@dataclass(frozen=True)
class ScoredRuns:
    name: str
    title: str
    runs: pd.DataFrame
    """One row a run, in the config's order: the `IDENTITY` columns, `n`, `features`, one column a
    parameter, `status`, one column a metric,
    `clusters` (how many it found), `noise_rows` (how many rows it labelled as noise), `timing`
    (where and how it was timed), `serial` (whether it had the machine to itself) and `message`.

    `k`, `seed` and `data_seed` are nullable integers: a deterministic algorithm has no
    seed, and `data_seed` is for data drawn several times. `status` is `OK`, `error`, `crash`,
    `timeout`, `unavailable` (its data was) or `pending`; all but `OK` leave the metrics NaN."""
    metrics: Mapping[str, Metric]
    """The experiment's, by name, in the config's order."""
    datasets: Mapping[str, DataInfo]
    """The data sets that could be had."""
    labelling: Callable[[int], Labelling]
    """The clustering of the successful run with this index in `runs`."""
    tables: list[TableSpec] | None
    """With `datasets`, `algorithms` and `metrics` filled in. None asks for the usual tables."""
    plots: list[PlotSpec] | None
    """Filled in likewise. None asks for the usual plots."""
    best_of: list[BestOf]
    """Names that tables may use beside the algorithms'."""
    notes: Mapping[str, str]
    """By algorithm, a remark that must go wherever it is shown, such as that it is a stand-in."""
    control: str
    """The algorithm that significance tests set against each of the others."""
    provenance: Mapping[str, str]
    """Versions, seeds and the like, by heading."""
    noise_rule: NoiseRule = "group"
    """How the scores of pairs and of information read the rows labelled as noise."""
    style: Style = field(default_factory=Style)
    grids: Mapping[str, tuple[str, Mapping[str, object]]] = field(default_factory=dict)
    """By the name of its runs, each setting of a grid: its entry's name, and its values."""
    methods: Mapping[str, str] = field(default_factory=dict)
    """By algorithm, the built-in name or the class that it uses. A program or a file has none."""
    timed_whole: Collection[str] = ()
    """The commands that report no time of their own."""
    tuned: Mapping[str, Tuning] = field(default_factory=dict)
    """By the name of the entry."""
    reference_ks: Mapping[str, list[int]] = field(default_factory=dict)
    """For each data set with several references, their k, beginning with the first one's."""
    choices: ChosenSettings = field(default_factory=dict)
    unreduced_runs: pd.DataFrame | None = None
    """Set with `choices` by `analysis.tuning`, which reduces `runs` to the chosen settings, and to
    one k of the `reference_ks`. Rows keep their index."""

    @property
    def all_runs(self) -> pd.DataFrame:
        """Of every setting and every k. If anything is tuned, with the `TUNING_COLUMNS`."""
        return self.runs if self.unreduced_runs is None else self.unreduced_runs

    @property
    def failed_runs(self) -> pd.DataFrame:
        """Those without labels, and those that are `OK` but have the message of a failed metric."""
        return self.all_runs[(self.all_runs["status"] != OK) | (self.all_runs["message"] != "")]

    @property
    def dataset_names(self) -> list[str]:
        """Those that could not be had too."""
        return self.runs["dataset"].unique().tolist()

    @property
    def algorithm_names(self) -> list[str]:
        return self.runs["algorithm"].unique().tolist()

    @property
    def measured_metrics(self) -> list[str]:
        """The metrics for which some run has a value."""
        return [metric for metric in self.metrics if self.runs[metric].notna().any()]
