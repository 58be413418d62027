"""A column of categories: a feature for each value, together weighted as one column."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, model_validator

from clusterbench.datasets.classes import without_spelling
from clusterbench.segments.numbers import LEAST_VARIANCE
from clusterbench.segments.stored import Stored

MISSING = ""


class Category(Stored):
    kind: Literal["category"] = "category"
    name: str
    values: list[str] = Field(min_length=1)
    """Commonest first. The empty one stands for a missing cell."""
    width: int = Field(ge=1)
    """The number of features. If there are more values, the rarest share the last one."""
    weight: PositiveFloat

    @model_validator(mode="after")
    def _check_width(self) -> Self:
        if self.width > len(self.values):
            raise ValueError("has more features than values")
        return self

    def features(self, cells: pd.Categorical) -> np.ndarray:
        """For each cell, which of the features is its own: -1 if the value is an unseen one."""
        known = {without_spelling(value): i for i, value in reversed([*enumerate(self.values)])}
        exact = {value: i for i, value in enumerate(self.values)}
        found = [
            exact.get(value, known.get(without_spelling(value), -1))
            for value in [*cells.categories, MISSING]  # pandas' code for a missing cell is -1.
        ]
        return np.minimum(found, self.width - 1)[cells.codes]


def learn_category(name: str, cells: pd.Categorical, most_features: int) -> Category:
    counts = np.bincount(cells.codes.astype(int) + 1, minlength=len(cells.categories) + 1)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    width = min(len(order), most_features)
    shares = np.add.reduceat(counts[order], np.arange(width)) / len(cells)
    # The features' variances add up to this. A flag has two features, and so twice its variance.
    variance = max(1 - float(shares @ shares), 2 * LEAST_VARIANCE)
    values = [MISSING, *cells.categories]
    return Category(
        name=name, values=[values[i] for i in order], width=width, weight=variance**-0.5
    )
