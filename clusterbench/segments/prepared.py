"""A table as the algorithm sees it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class PreparedColumn:
    name: str
    features: slice
    """Where it lies in the points: a number takes one feature, a category one for each value."""
    is_category: bool = False


@dataclass(frozen=True, eq=False)
class Prepared:
    points: np.ndarray
    """Rows × features: finite, float64 and C-ordered."""
    columns: list[PreparedColumn]

    @property
    def feature_names(self) -> list[str]:
        """The name of each feature's column."""
        return [column.name for column in self.columns for _ in self.points[0, column.features]]
