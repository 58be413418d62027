"""One column of a user's table, summed up for each cluster: by its median, or by shares."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from clusterbench.report.numbers import Notation

NOTABLE = 0.25
"""The least contrast that is worth words: for a share, 25 percentage points."""
_RANKED_ROWS = 3_000
"""Of each cluster. They give a contrast to within about 0.02."""
_FEW_VALUES = 12


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each row, from 0: the clusters, and then any noise."""

    codes: np.ndarray

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes)

    @cached_property
    def members(self) -> list[np.ndarray]:
        narrow = self.codes.astype(np.min_scalar_type(len(self.sizes)))  # It sorts much faster.
        return np.split(np.argsort(narrow, kind="stable"), np.cumsum(self.sizes)[:-1])

    @cached_property
    def sample(self) -> np.ndarray:
        """The rows that ranks are taken from: all those of a small group."""
        return self.draw(np.minimum(self.sizes, _RANKED_ROWS))

    def draw(self, counts: np.ndarray) -> np.ndarray:
        """So many rows of each group, at random but always the same."""
        choose = np.random.default_rng(0).choice
        pairs = zip(self.members, counts, strict=True)
        return np.concatenate([choose(rows, n, replace=False) for rows, n in pairs])


@dataclass(frozen=True, eq=False)
class Measure:
    """A column's median, or the share of the rows whose cell is of some kind."""

    column: str
    kind: Literal["median", "equals", "above", "missing"]
    value: object
    """What the cell equals, or is above."""
    by_group: np.ndarray
    overall: float
    contrast: np.ndarray
    """Cliff's delta of each group against all other rows, from −1 to 1. It is the chance that a
    row of the group is higher than one outside it, less the chance that it is lower. For a share,
    that is the share inside less the share outside."""
    spread: float = 0
    """Of a median: the interquartile range within the groups, which sets its digits."""

    @property
    def is_share(self) -> bool:
        return self.kind != "median"

    @property
    def value_text(self) -> str:
        return f"{self.value:.15g}" if isinstance(self.value, float) else str(self.value)

    @property
    def condition(self) -> str:
        """What follows the column's name, such as " = Yes"."""
        value = self.value_text
        words = {"equals": f" = {value}", "above": f" > {value}", "missing": " is missing"}
        return words.get(self.kind, "")

    @property
    def name(self) -> str:
        return self.column + self.condition

    def of(self, cells: pd.Series) -> pd.Series:
        """What it measures in each of the column's cells, as a number."""
        if self.kind == "median":
            return cells.astype(float)
        if self.kind == "missing":
            return cells.isna().astype(float)
        holds = cells > self.value if self.kind == "above" else cells == self.value
        return holds.fillna(False).astype(float)

    def write(self, number: float) -> str:
        if self.is_share:
            return percent(number)
        text = self._notation.write(number)
        return text.replace(",", "") if are_years(self.column, self.overall) else text

    @cached_property
    def _notation(self) -> Notation:
        """Two digits of the spread within clusters, up to two more for small medians, and no
        decimal that is 0 in all of them."""
        medians = np.append(self.by_group, self.overall)
        medians = medians[np.isfinite(medians)]
        if not medians.any():
            return Notation(0, 0, "")
        steps = np.diff(np.unique(medians))
        spread = self.spread or (steps.min() if len(steps) else abs(medians[0]))
        magnitude = math.floor(math.log10(np.clip(np.abs(medians).min(), spread / 100, spread)))
        if not -7 < magnitude < 12:
            return Notation(magnitude, 1, f"e{magnitude}")
        decimals = max(0, 1 - magnitude)
        while decimals and (medians.round(decimals) == medians.round(decimals - 1)).all():
            decimals -= 1
        return Notation(0, decimals, "")


def are_years(column: str, value: float) -> bool:
    """Years are written with no comma."""
    return bool(re.search(r"(?i)year|(?<![a-z])yr", column)) and 1000 <= value < 3000


def percent(share: float, decimals: int = 0) -> str:
    """Only none is 0%, and only all is 100%."""
    least = 0.01 / 10**decimals
    if 0 < share <= least / 2:
        return f"<{least:.{decimals}%}"
    return f">{1 - least:.{decimals}%}" if 1 - least / 2 <= share < 1 else f"{share:.{decimals}%}"


def measure_numbers(name: str, cells: pd.Series, groups: Groups) -> list[Measure]:
    values = cells.to_numpy(float, na_value=np.nan)
    is_filled = np.isfinite(values)
    filled = values if is_filled.all() else values[is_filled]
    if not len(filled):
        return []
    low, high = filled.min(), filled.max()
    is_code = (low, high) in ((0, 1), (1, 2))  # The usual ways to number two answers.
    if is_code and ((filled == low) | (filled == high)).all():
        return measure_categories(name, cells, groups)

    quartiles = np.array([_quartiles(values[rows]) for rows in groups.members])
    spread = float(np.nanmedian(quartiles[:, 2] - quartiles[:, 0]))
    overall, contrast = float(np.median(filled)), _cliffs_delta(values, groups)
    measures = [Measure(name, "median", None, quartiles[:, 1], overall, contrast, spread)]
    if overall == low < high:  # A column that is mostly zeros has medians that say little.
        measures.append(_share(name, "above", float(low), _count(values > low, groups), groups))
    return measures + _missing(name, ~is_filled, groups)


def measure_categories(
    name: str, cells: pd.Series, groups: Groups, is_label: bool = False
) -> list[Measure]:
    """The commonest value comes first. Of many values only the common and the telling are kept,
    and of the label also each group's commonest."""
    codes, values = pd.factorize(cells)
    if not len(values):
        return []
    shape = len(groups.sizes), len(values) + 1  # Missing cells are counted in the first column.
    pairs = pd.Series(groups.codes * shape[1] + codes + 1).value_counts(sort=False)
    counts = csc_array((pairs.to_numpy(), np.divmod(pairs.index.to_numpy(), shape[1])), shape)[
        :, 1:
    ]
    common = np.lexsort((values.astype(str), -counts.sum(axis=0)))
    cell = counts.tocoo()
    is_kept = np.isin(common, cell.col[cell.data >= NOTABLE * groups.sizes[cell.row]])
    is_kept[:_FEW_VALUES] = True
    if is_label:
        is_kept |= np.isin(common, counts.argmax(axis=1))
    kept = common[is_kept]
    shares = [
        _share(name, "equals", value, in_groups, groups)
        for value, in_groups in zip(values[kept], counts[:, kept].toarray().T, strict=True)
    ]
    return shares + _missing(name, codes < 0, groups)


def _quartiles(values: np.ndarray) -> np.ndarray:
    """The middle one is the median; the outer ones are only the nearest cells."""
    values = np.sort(values[np.isfinite(values)])
    if not (n := len(values)):
        return np.full(3, np.nan)
    median = values[(n - 1) // 2] / 2 + values[n // 2] / 2
    return np.array([values[n // 4], median, values[3 * n // 4]])


def _cliffs_delta(values: np.ndarray, groups: Groups) -> np.ndarray:
    """From mean ranks, as in the Mann–Whitney test. A sampled row counts for those left out."""
    rows = groups.sample[np.isfinite(values[groups.sample])]
    codes, n_groups = groups.codes[rows], len(groups.sizes)
    weights = (groups.sizes / np.minimum(groups.sizes, _RANKED_ROWS))[codes]
    places = np.unique(values[rows], return_inverse=True)[1]
    ties = np.bincount(places, weights)
    below_less_above = 2 * np.cumsum(ties) - ties - ties.sum()
    inside = np.bincount(codes, weights, n_groups)
    pairs = inside * (inside.sum() - inside)
    wins = np.bincount(codes, weights * below_less_above[places], n_groups)
    return np.divide(wins, pairs, out=np.zeros(n_groups), where=pairs > 0)


def _count(holds: np.ndarray, groups: Groups) -> np.ndarray:
    return np.bincount(groups.codes[holds], minlength=len(groups.sizes))


def _missing(name: str, is_missing: np.ndarray, groups: Groups) -> list[Measure]:
    if not is_missing.any():
        return []
    return [_share(name, "missing", None, _count(is_missing, groups), groups)]


def _share(
    name: str,
    kind: Literal["equals", "above", "missing"],
    value: object,
    counts: np.ndarray,
    groups: Groups,
) -> Measure:
    inside, others = counts / groups.sizes, len(groups.codes) - groups.sizes
    outside = np.divide(counts.sum() - counts, others, out=inside.copy(), where=others > 0)
    return Measure(name, kind, value, inside, counts.sum() / len(groups.codes), inside - outside)
