"""Missing values: refused, dropped with their rows, or imputed."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from clusterbench.datasets.prepare import dense
from clusterbench.errors import InputError
from clusterbench.messages import count, first_lines
from clusterbench.tableio.arrow import as_text, has_number_type, matches
from clusterbench.tableio.spelling import MISSING
from clusterbench.tableio.table import Matrix, UserTable, quoted


class Resolved(NamedTuple):
    records: np.ndarray
    """Which of the table's rows are left to cluster."""
    filled: np.ndarray
    """The table's rows, and the features, of the cells that were imputed."""
    notes: list[str]


def resolve_missing(
    table: UserTable,
    features: Matrix,
    categories: Mapping[str, pd.Categorical],
    records: np.ndarray,
    missing: str,
    medians: np.ndarray | None = None,
) -> Resolved:
    """Refuse, drop or fill missing numbers, with the features' own medians unless given others.

    A missing category needs no filling in, since it can count as one more value.
    """
    values, names = features
    cells = _find_missing(values)
    cells = cells[:, records[cells[0]]]
    n_missing, notes = np.bincount(cells[0], minlength=len(records)), []

    def first_number() -> str:
        row, name = cells[0, 0], names[cells[1, 0]]
        cell = str(values[row, cells[1, 0]])
        if name in table.names:
            cell = table.cell(row, table.names.index(name)).strip()
        problem = f"{quoted(cell)} is not a finite number" if cell else "the cell is empty"
        return f"{table.place(row)}, column {name!r}: {problem}"

    if cells.size and missing == "refuse":
        others = f" ({cells.shape[1]:,} cells in all lack a number)" if cells.shape[1] > 1 else ""
        raise InputError(
            f"{first_number()}{others}. Mend the cell, set the option `missing` to drop or impute"
            + ", or leave the column out with the option `drop`" * (medians is None)
        )
    if cells.shape[1] > 1:  # The other notes name the first cell.
        notes += _describe_words(table, names, cells)
    if cells.size and missing == "drop":
        dropped = count(int(np.count_nonzero(n_missing)), "row")
        notes.append(f"Dropped {dropped} with a number missing. The first is {first_number()}.")
        records = records & (n_missing == 0)

    n_missing = n_missing + sum(category.isna() for category in categories.values())
    if missing == "drop":
        unusable, lack = n_missing > 0, "a category missing"
    else:  # Filled in, it would be an invented record.
        unusable = n_missing == len(names) + len(categories)
        lack = "no value at all" if categories else "no number at all"
    if (unusable := unusable & records).any():
        dropped, place = count(int(unusable.sum()), "row"), table.place(int(unusable.argmax()))
        notes.append(f"Dropped {dropped} with {lack}. The first is {place}.")
        records = records & ~unusable

    rows, columns = cells = cells[:, records[cells[0]]]
    if len(rows):
        filled = count(len(rows), "cell")
        notes.append(f"Filled {filled} with the column's median. The first is {first_number()}.")
        if medians is None:
            incomplete, medians = np.unique(columns), np.empty(len(names))
            known = dense(values[:, incomplete])[records]
            medians[incomplete] = np.nanmedian(np.where(np.isinf(known), np.nan, known), axis=0)
        values[rows, columns] = medians[columns]
    return Resolved(records, cells, notes)


def _describe_words(table: UserTable, names: list[str], cells: np.ndarray) -> list[str]:
    """Cells such as `3+` or `<0.5` say something, which is lost when they count as missing."""
    notes, position = [], {name: i for i, name in enumerate(table.names)}
    for feature, at in pd.Series(cells[0]).groupby(cells[1]).indices.items():
        column = position.get(names[feature])
        if column is None or has_number_type(table.columns[column]):
            continue
        rows = cells[0, at]
        if len(rows := rows[~matches(as_text(table.columns[column].take(rows)), MISSING)]):
            notes.append(
                f"Text counts as missing in {count(len(rows), 'cell')} of the column "
                f"{names[feature]!r}, such as {quoted(table.cell(rows[0], column).strip())} "
                f"({table.place(rows[0])})."
            )
    return first_lines(notes)


def _find_missing(values: np.ndarray | csr_array) -> np.ndarray:
    """The rows and the columns of the values that are not finite."""
    if isinstance(values, np.ndarray):
        return np.argwhere(~np.isfinite(values)).T
    at = np.flatnonzero(~np.isfinite(values.data))
    return np.array([np.searchsorted(values.indptr, at, side="right") - 1, values.indices[at]])
