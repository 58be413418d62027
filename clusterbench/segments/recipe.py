"""How a table's columns become points. It is learnt once, and saved with the model."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from clusterbench.datasets import prepare
from clusterbench.kernels.runtime.threads import map_ranges
from clusterbench.segments.categories import Category
from clusterbench.segments.numbers import Number
from clusterbench.segments.stored import Stored

Scale = Literal["auto", "none", "minmax", "standard", "l2"]
Column = Annotated[Number | Category, Field(discriminator="kind")]
_BLOCK_CELLS, _FEWEST_BLOCK_ROWS = 100_000, 1_000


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
        if self.scale == "l2":
            tamed, wild = self.transform(values, is_scaled=False)
            return self.join(prepare.scale(tamed, "l2") if tamed.size else tamed, wild, categories)
        return self.join(*self.transform(values), categories)

    def transform(
        self, values: np.ndarray, is_scaled: bool = True
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The numbers tamed and scaled, and the rows of each column's wild cells."""
        numbers = self.numbers
        facts = [(n.centre, n.spread, n.shift, *n.fences) for n in numbers]
        centres, spreads, shifts, lows, highs = np.reshape(facts, (-1, 5)).T[:, :, None]
        is_scaled = is_scaled and bool(centres.any() or shifts.any() or (spreads != 1).any())
        is_changed = np.array([bool(number.knee or number.codes) for number in numbers])
        may_stay = not is_scaled and not is_changed.any()
        if not numbers or (may_stay and lows.max() <= values.min() and values.max() <= highs.min()):
            return values, {}
        result = np.empty_like(values)

        def transform_block(start: int, stop: int) -> list[tuple[str, np.ndarray]]:
            columns, found = values[start:stop].T.copy(), []
            for i in np.flatnonzero(
                is_changed | ((columns < lows) | (columns > highs)).any(axis=1)
            ):
                columns[i], rows = numbers[i].tame(columns[i])
                found += [(numbers[i].name, start + rows)] if len(rows) else []
            if is_scaled:
                with np.errstate(over="ignore"):  # A new row may lie any distance away.
                    columns = (columns - centres) / spreads
                    if self.scale == "auto":
                        # The last digits depend on the unit, and could break a tie.
                        columns = columns.astype(np.float32) - shifts
            result[start:stop] = columns.T
            return found

        wild = defaultdict(list)
        step = max(_BLOCK_CELLS // len(numbers), _FEWEST_BLOCK_ROWS)
        for name, rows in chain(*map_ranges(transform_block, len(values), step)):
            wild[name].append(rows)
        return result, {name: np.concatenate(parts) for name, parts in wild.items()}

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
