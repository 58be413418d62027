"""How a table's columns become points. It is learnt once, and saved with the model."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from clusterbench.datasets import prepare
from clusterbench.segments.categories import Category
from clusterbench.segments.numbers import Number
from clusterbench.segments.stored import Stored

Scale = Literal["auto", "none", "minmax", "standard", "l2"]
Column = Annotated[Number | Category, Field(discriminator="kind")]


class Applied(NamedTuple):
    points: np.ndarray
    wild: dict[str, np.ndarray]
    """For each column that has wild cells, their rows."""
    unseen: dict[str, np.ndarray]
    """Likewise for the values of a category that the recipe does not know."""


class Recipe(Stored):
    scale: Scale
    columns: list[Column] = Field(min_length=1)

    @property
    def numbers(self) -> list[Number]:
        return [column for column in self.columns if isinstance(column, Number)]

    @property
    def categories(self) -> list[Category]:
        return [column for column in self.columns if isinstance(column, Category)]

    @property
    def slices(self) -> list[slice]:
        """Where each column lies in the points."""
        ends = np.cumsum([getattr(column, "width", 1) for column in self.columns]).tolist()
        return list(map(slice, [0, *ends], ends))

    def apply(self, values: np.ndarray, categories: Mapping[str, pd.Categorical]) -> Applied:
        """`values` has a column for each of `numbers`, and none is missing."""
        tamed, wild = tame(self.numbers, values)
        return self.join(self._scaled(tamed), wild, categories)

    def _scaled(self, tamed: np.ndarray) -> np.ndarray:
        if self.scale == "l2":
            return prepare.scale(tamed, "l2")
        facts = [(number.centre, number.spread, number.mean) for number in self.numbers]
        centres, spreads, means = np.reshape(facts, (-1, 3)).T
        if not centres.any() and not means.any() and (spreads == 1).all():
            return tamed
        scaled = tamed - centres
        scaled /= spreads
        if self.scale == "auto":  # The last digits depend on the unit, and could break a tie.
            scaled[:] = scaled.astype(np.float32)
            scaled -= ((means - centres) / spreads).astype(np.float32)
        return scaled

    def join(
        self,
        scaled: np.ndarray,
        wild: dict[str, np.ndarray],
        categories: Mapping[str, pd.Categorical],
    ) -> Applied:
        """The points, given their scaled numbers."""
        if not self.categories:
            return Applied(scaled, wild, {})
        slices, unseen, at = self.slices, {}, []
        points = np.zeros((len(scaled), slices[-1].stop))
        for column, features in zip(self.columns, slices, strict=True):
            if isinstance(column, Number):
                at.append(features.start)
                continue
            own = column.features(categories[column.name])
            points[np.arange(len(own)), features.start + own.clip(0)] = column.weight * (own >= 0)
            if (own < 0).any():
                unseen[column.name] = np.flatnonzero(own < 0)
        points[:, at] = scaled
        return Applied(points, wild, unseen)


def tame(numbers: list[Number], values: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The values before scaling, and the rows of each column's wild cells."""
    tamed, wild = values, dict[str, np.ndarray]()
    if not any(number.knee or number.usual for number in numbers):
        return tamed, wild
    lows, highs = values.min(axis=0), values.max(axis=0)
    for i, number in enumerate(numbers):
        ends = np.array([lows[i], highs[i]])
        if number.knee or number.codes or len(number.tame(ends)[1]):
            tamed = values.copy() if tamed is values else tamed
            tamed[:, i], rows = number.tame(values[:, i])
            if len(rows):
                wild[number.name] = rows
    return tamed, wild
