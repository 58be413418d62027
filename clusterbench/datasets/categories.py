"""Columns of categories: reading their values, and choosing which to cluster on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from clusterbench.datasets.classes import without_spelling
from clusterbench.errors import InputError
from clusterbench.tableio.arrow import as_text
from clusterbench.tableio.columns import may_be_category
from clusterbench.tableio.numbers import Numbers
from clusterbench.tableio.table import UserTable, plain

# Fewer than among numbers: "none" and "unknown" are answers.
_MISSING = re.compile(r"(?i)|\?+|n/?a|nan|<na>|null|#n/a|\\N")
_MOST_VALUES_UNASKED, _MOST_VALUES = 60, 10_000


@dataclass(frozen=True)
class CategoryChoice:
    use: bool | None
    """Whether to cluster on those that no option names. None: if they are most of the table."""
    named: Sequence[str] = ()
    """Columns that are categories whatever they hold."""


def read_category(table: UserTable, column: int) -> pd.Categorical:
    """The values, sorted, each in its commonest spelling. A missing one is NaN."""
    text = as_text(table.columns[column])
    found = pc.value_counts(text)
    cells, counts = found.field("values"), found.field("counts").to_pylist()
    spellings = list(map(plain, cells.to_pylist()))
    key = str if table.declared.get(column) == "categories" else without_spelling
    usual: dict[str, str] = {}
    for _, spelling in sorted(zip(counts, spellings, strict=True)):
        usual[key(spelling)] = spelling
    values = [None if _MISSING.fullmatch(each) else usual[key(each)] for each in spellings]
    return pd.Categorical(values).take(pc.index_in(text, value_set=cells).to_numpy())


def named_categories(
    table: UserTable, numbers: dict[int, Numbers], records: np.ndarray, choice: CategoryChoice
) -> list[int]:
    """Those among the columns that the option `columns` names."""
    return [
        column
        for column, each in numbers.items()
        if may_be_category(table, column, each, records)
        and (choice.use is not False or np.isnan(each.values[records]).all())
    ]


def found_categories(
    table: UserTable, numbers: dict[int, Numbers], records: np.ndarray
) -> list[int]:
    """The columns with a few values that recur, unlike names or comments."""
    most = min(_MOST_VALUES_UNASKED, records.sum() / 2)

    def has_few_values(column: int) -> bool:
        if _count_spellings(table, column) > 5 * _MOST_VALUES_UNASKED:
            return False
        values = read_category(table, column)[records]
        return len(values.unique()) > 1 and 0 < len(values.dropna().unique()) <= most

    return [
        column
        for column, each in numbers.items()
        if may_be_category(table, column, each, records, is_named=False) and has_few_values(column)
    ]


def are_most_of_table(n_categories: int, measurements: Sequence[np.ndarray]) -> bool:
    """Columns of 0 and 1 count as categories, as they would if they said no and yes."""
    n_flags = sum(((each == 0) | (each == 1) | np.isnan(each)).all() for each in measurements)
    return bool(n_categories + n_flags > len(measurements) - n_flags)


def values_recur(table: UserTable, column: int) -> bool:
    """As those of a category do, unlike names or comments."""
    return _count_spellings(table, column) <= min(_MOST_VALUES, table.n_rows / 2)


def refuse_free_text(table: UserTable, column: int) -> None:
    if (n_values := _count_spellings(table, column)) > _MOST_VALUES:
        raise InputError(
            f"the column {table.names[column]!r} has {n_values:,} different values; "
            f"the limit for a category is {_MOST_VALUES:,}"
        )


def _count_spellings(table: UserTable, column: int) -> int:
    return pc.count_distinct(as_text(table.columns[column])).as_py()
