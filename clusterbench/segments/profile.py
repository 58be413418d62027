"""What each cluster of a user's table is like."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype, is_scalar

from clusterbench.metrics.clustering import NOISE
from clusterbench.metrics.geometry import blocks
from clusterbench.segments.measures import (
    NOTABLE,
    Groups,
    Measure,
    measure_categories,
    measure_numbers,
)
from clusterbench.segments.preparation import Preparation
from clusterbench.segments.prepared import Prepared
from clusterbench.tableio.columns import why_left_out
from clusterbench.tableio.numbers import Numbers

_TYPICAL_ROWS = 3
_LEAST_COORDINATES = 16
_FIRST_COORDINATE = re.compile(r"(?<!\d)0*[01]\D*$")
_JUDGED_CELLS, _LONGEST_CATEGORY = 10_000, 60
_OFTEN_MISSING = 0.1
_YES = {"yes", "y", "true", "t", "1"}


@dataclass(frozen=True, eq=False)
class Profile:
    """Its measures have a value for each cluster, and then one for any noise."""

    rows: pd.DataFrame
    groups: Groups
    k: int
    clustered: list[Measure]
    others: list[Measure]
    """Of the columns that were not clustered on, the label first."""
    label: str | None
    texts: list[str]
    """The columns of ids, dates and free text, which only the typical rows show."""
    points: np.ndarray
    place: Callable[[int], str]
    """Where the user finds the row at a position, such as "line 12"."""
    n_shown: int
    """How many clusters get descriptions, typical rows and places in tables."""

    def largest(self, most: int) -> "Profile":
        """Shows only so many clusters, but still compares them with all."""
        return replace(self, n_shown=min(self.k, most))

    @property
    def shown(self) -> list[int]:
        """Those clusters' groups, and then any noise."""
        return [*range(self.n_shown), *range(self.k, len(self.groups.sizes))]

    @cached_property
    def typical(self) -> list[np.ndarray]:
        """For each cluster shown, the positions of the rows nearest its centre, nearest first."""
        return [_nearest_centre(self.points, rows) for rows in self.groups.members[: self.n_shown]]

    @cached_property
    def names(self) -> list[str]:
        return [*map(str, range(1, self.k + 1)), "Noise"][: len(self.groups.sizes)]

    @cached_property
    def shares(self) -> np.ndarray:
        return self.groups.sizes / len(self.rows)

    @cached_property
    def prose(self) -> str | None:
        """The column of the longest text, if most columns are an embedding's."""
        if not self.k or 2 * len(self._coordinates) <= len({one.column for one in self.clustered}):
            return None
        shown = self.rows[self.texts].iloc[np.concatenate(self.typical)]
        joined = {name: "".join(map(str, shown[name].dropna())) for name in shown}
        # An id is mostly digits.
        wordy = [
            name for name, text in joined.items() if sum(map(str.isalpha, text)) > len(text) / 2
        ]
        return max(wordy, key=lambda name: len(joined[name]), default=None)

    @property
    def readable(self) -> list[Measure]:
        """`clustered`, less an embedding's columns if there is text to speak for them."""
        return [
            one for one in self.clustered if not self.prose or one.column not in self._coordinates
        ]

    @cached_property
    def _coordinates(self) -> set[str]:
        """Many columns of fractions whose names count from 0 or 1, like dim_0 to dim_383.

        They have both signs, unlike the rates or amounts of a run of months, which can be read.
        """
        by_stem = defaultdict(list)
        for one in self.clustered:
            if not one.is_share and (self.rows[one.column].iloc[:100] % 1 > 0).any():
                by_stem[re.sub(r"\d+", "0", one.column)].append(one.column)
        return {
            name
            for names in by_stem.values()
            if len(names) >= _LEAST_COORDINATES
            and any(_FIRST_COORDINATE.search(each) for each in names)
            and any(self.rows[each].min() < 0 for each in names)
            for name in names
        }

    def to_frame(self) -> pd.DataFrame:
        """Clusters down. Medians go by their columns' names, and shares by `column = value`."""
        measures = self.clustered + self.others
        values = np.array([one.by_group[: self.k] for one in measures]).reshape(
            len(measures), self.k
        )
        numbers = pd.RangeIndex(1, self.k + 1, name="cluster")
        return pd.DataFrame(values.T, numbers, [one.name for one in measures])

    def strength(self, measure: Measure) -> float:
        """How much it differs by cluster: its mean squared contrast, which is 0 to 1."""
        return float(self.shares @ measure.contrast**2)

    def to_show(self, measures: Sequence[Measure], most: int) -> list[Measure]:
        """Those that are worth a line, in their order. Past `most`, the weakest columns go."""
        by_column: dict[str, list[Measure]] = {}
        for measure in measures:
            by_column.setdefault(measure.column, []).append(measure)
        lines = {column: _worth_a_line(each) for column, each in by_column.items()}
        power = {name: max(map(self.strength, each), default=0) for name, each in lines.items()}
        flat = [measure for each in lines.values() for measure in each]
        ranked = sorted(flat, key=lambda one: (one.column != self.label, -power[one.column]))
        kept = set(ranked[:most])
        return [measure for measure in flat if measure in kept]

    @property
    def label_measures(self) -> list[Measure]:
        """The share of each class; of two classes, only that of "yes" or of the rarer."""
        classes = [one for one in self.others if one.column == self.label and one.kind == "equals"]
        return _worth_a_line(classes)


def profile_of(preparation: Preparation, numbers: np.ndarray) -> Profile:
    user_file, rows = preparation.user_file, preparation.rows
    ids = [name for name in user_file.left_out if name in rows and _is_id(preparation, name)]
    positions, place = rows.index, user_file.table.place
    return make_profile(
        rows, numbers, preparation.prepared, user_file.label, ids, lambda row: place(positions[row])
    )


def _is_id(preparation: Preparation, name: str) -> bool:
    """Whether a column names or dates the rows, even if it was left out for another reason."""
    table, cells = preparation.user_file.table, preparation.rows[name]
    if name not in table.names:
        return False
    column = table.names.index(name)
    if table.declared.get(column) in ("dates or times", "lists", "the index"):
        return True
    if cells.dtype.kind != "f":
        return "dates or times" in preparation.user_file.left_out[name]
    numbers = Numbers(cells.to_numpy(), words=np.empty(0, int))
    is_declared = column in table.categories
    return not is_declared and bool(why_left_out(table, column, numbers, np.ones(len(cells), bool)))


def make_profile(
    rows: pd.DataFrame,
    numbers: np.ndarray,
    prepared: Prepared,
    label: str | None = None,
    ids: Collection[str] = (),
    place: Callable[[int], str] = lambda row: f"row {row + 1}",
) -> Profile:
    """`rows` has all of the table's columns in its own units.

    The clusters' `numbers` count from 1, or are noise. `ids` names the columns that are known to
    be no measurements and no categories, such as ids and dates.
    """
    k = max(int(numbers.max()), 0)
    groups = Groups(np.where(numbers == NOISE, k, numbers - 1))
    is_category = {column.name: column.is_category for column in prepared.columns}
    clustered, others, texts = list[Measure](), list[Measure](), []
    for name in sorted(rows, key=lambda name: name != label):
        cells = rows[name]
        has_numbers = is_numeric_dtype(cells) and not is_bool_dtype(cells)
        if name not in is_category and name != label and (name in ids or _is_text(cells)):
            texts.append(name)
            continue
        if has_numbers and name != label and not is_category.get(name):
            measures = measure_numbers(name, cells, groups)
        else:
            measures = measure_categories(name, cells, groups, is_label=name == label)
        (clustered if name in is_category else others).extend(measures)
    return Profile(rows, groups, k, clustered, others, label, texts, prepared.points, place, k)


def _is_text(cells: pd.Series) -> bool:
    """Whether its cells seldom repeat or are long, unlike those of a category."""
    if is_numeric_dtype(cells):
        return False
    if cells.dtype.kind in "mM":
        return True
    sample = cells.iloc[:: 1 + len(cells) // _JUDGED_CELLS].dropna().astype(object)
    if sample.empty or not sample.map(is_scalar).all():
        return True
    sample = sample.map(str)
    return sample.nunique() > max(2, len(sample) / 2) or sample.str.len().mean() > _LONGEST_CATEGORY


def _nearest_centre(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    parts = [members[part] for part in blocks(len(members), points.shape[1])]
    centre = sum(points.take(part, axis=0).sum(axis=0) for part in parts) / len(members)
    offsets = (points.take(part, axis=0) - centre for part in parts)
    distances = np.concatenate([np.einsum("ij,ij->i", each, each) for each in offsets])
    last = min(_TYPICAL_ROWS, len(members)) - 1
    near = np.flatnonzero(distances <= np.partition(distances, last)[last])
    return members[near[np.argsort(distances[near], kind="stable")[:_TYPICAL_ROWS]]]


def _worth_a_line(measures: list[Measure]) -> list[Measure]:
    """Of one column's measures. One of two values says all, and a few missing cells say nothing."""
    values = [one for one in measures if one.kind == "equals"]
    needless = [
        one
        for one in measures
        if one.kind == "missing" and one.overall < _OFTEN_MISSING and one.contrast.max() < NOTABLE
    ]
    if len(values) == 2:
        is_yes = values[0].value_text.casefold() in _YES
        needless.append(values[1] if is_yes else values[0])
    return [one for one in measures if one not in needless]
