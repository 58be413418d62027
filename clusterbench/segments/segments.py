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
from clusterbench.segments.describe_choice import (
    describe_choice,
    describe_separation,
    describe_stability,
)
from clusterbench.segments.descriptions import describe
from clusterbench.segments.method import fitter
from clusterbench.segments.model import Model, build_model
from clusterbench.segments.options import Data
from clusterbench.segments.preparation import Preparation
from clusterbench.segments.profile import Profile, profile_of
from clusterbench.segments.separation import Separation, measure_separation
from clusterbench.segments.stability import Stability, measure_stability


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
    """The rows that were clustered, as prepared."""
    choice: Choice | None
    """The search for k, if there was one."""
    preparation: Preparation
    algorithm: Algorithm
    seed: int

    @property
    def k(self) -> int:
        return int(self.clustering.labels.max())

    @property
    def sizes(self) -> pd.Series:
        """The number of rows in each cluster."""
        return pd.Series(self.clustering.kept.sizes, self._numbers, name="rows")

    @cached_property
    def portrait(self) -> Profile:
        """All that is known of each cluster, from which the tables and the report are made."""
        return profile_of(self.preparation, self.clustering.labels)

    @cached_property
    def profile(self) -> pd.DataFrame:
        """Medians in the table's own units, and shares; also of columns not clustered on."""
        own_names = dict(zip(self.preparation.user_file.used, self.columns, strict=True))
        return self.portrait.to_frame().rename(columns=own_names)

    @property
    def descriptions(self) -> pd.Series:
        return pd.Series(describe(self.portrait)[: self.k], self._numbers, name="description")

    @cached_property
    def separation(self) -> Separation | None:
        return measure_separation(self.preparation.prepared, self.clustering.labels)

    @cached_property
    def resampling(self) -> Stability | None:
        """The stability of these very clusters, by the algorithm that found them."""
        prepared, numbers = self.preparation.prepared, self.clustering.labels
        with fitter(self.algorithm, self.k, self.seed) as fit:
            return measure_stability(prepared, numbers, lambda points: fit(points)[0])

    @property
    def stability(self) -> pd.Series:
        """How well each cluster is found again in resampled rows, from 0 to 1, or NaN."""
        measured = self.resampling.clusters if self.resampling else {}
        return pd.Series(measured, self._numbers, float, name="stability")

    @property
    def verdict(self) -> list[str]:
        """Why this k, whether the clusters are natural groups, and how stable, in sentences."""
        return [
            *(describe_choice(self.choice) if self.choice else []),
            *describe_separation(self.separation),
            *describe_stability(self.resampling),
        ]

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
        lines += self.notes + (describe_choice(self.choice) if self.choice else [])
        return "\n".join(map(one_line, lines))
