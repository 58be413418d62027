"""What `cluster` returns."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import pandas as pd

from clusterbench.experiment.algorithm import Algorithm
from clusterbench.messages import listed, one_line
from clusterbench.metrics import Clustering
from clusterbench.segments.choose_k import Choice
from clusterbench.segments.describe_choice import verdict
from clusterbench.segments.model import Model, build_model
from clusterbench.segments.options import Data
from clusterbench.segments.preparation import Preparation
from clusterbench.segments.profiles import profile_clusters


@dataclass(frozen=True, eq=False)
class Segments:
    """The clusters of a table's rows. They are numbered from 1, largest first."""

    labels: pd.Series
    """The cluster of each input row, or `<NA>` if the row was left out or is noise."""
    columns: list[Hashable]
    """The columns that were clustered on, by a DataFrame's own names."""
    notes: list[str]
    """What was left out and why, the scaling and the method, in sentences."""
    clustering: Clustering
    """The rows that were clustered, in their own units."""
    choice: Choice | None
    """The search for k, if there was one."""
    preparation: Preparation
    features: list[Hashable]
    """The names of `clustering`'s features: the numbers, then the categories' values."""
    algorithm: Algorithm

    @property
    def k(self) -> int:
        return int(self.clustering.labels.max())

    @property
    def sizes(self) -> pd.Series:
        """The number of rows in each cluster."""
        return pd.Series(self.clustering.kept.sizes, self._numbers, name="rows")

    @cached_property
    def profile(self) -> pd.DataFrame:
        """Each cluster's mean in each of the `columns`, in the table's own units."""
        means = profile_clusters(self.clustering).means[: self.k]
        return pd.DataFrame(means, self._numbers, self.features)

    @cached_property
    def model(self) -> Model:
        return build_model(self.preparation, self.algorithm, self.clustering.labels)

    def assign(self, data: Data, **keywords: Any) -> pd.Series:
        """The cluster of each new row, as `Model.assign` gives it."""
        return self.model.assign(data, **keywords)

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the model as JSON, for `clusterbench assign` and `load_model`."""
        self.model.save(path, overwrite)

    @property
    def _numbers(self) -> pd.Index:
        return pd.RangeIndex(1, self.k + 1, name="cluster")

    def __repr__(self) -> str:
        lines = [f"Segments: k = {self.k}, of sizes {listed(list(map(str, self.sizes)), 10)}."]
        lines += self.notes + (verdict(self.choice) if self.choice else [])
        return "\n".join(map(one_line, lines))
