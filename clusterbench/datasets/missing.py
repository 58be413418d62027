"""Missing values: refused, dropped with their rows, or imputed."""

import numpy as np
from scipy.sparse import csr_array

from clusterbench.datasets.prepare import dense
from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio.table import Matrix, UserTable, quoted


def resolve_missing(
    table: UserTable, features: Matrix, records: np.ndarray, missing: str
) -> tuple[np.ndarray, list[str]]:
    """Refuse, drop or fill missing values. Return the rows to cluster, and notes."""
    values, names = features

    def describe(row: int, column: int) -> str:
        name, cell = names[column], str(values[row, column])
        if name in table.names:
            cell = table.cell(row, table.names.index(name)).strip()
        problem = f"{quoted(cell)} is not a finite number" if cell else "the cell is empty"
        return f"{table.place(row)}, column {name!r}: {problem}"

    cells = _find_missing(values)
    rows, columns = cells[:, records[cells[0]]]
    if not len(rows):
        return records, []
    first, n_missing = describe(rows[0], columns[0]), np.bincount(rows, minlength=len(records))
    if missing == "refuse":
        others = f" ({len(rows):,} cells in all lack a number)" if len(rows) > 1 else ""
        raise InputError(
            f"{first}{others}. Mend the cell, set the option `missing` to drop or impute, "
            "or leave the column out with the option `drop`"
        )
    if missing == "drop":
        dropped = count(int(np.count_nonzero(n_missing)), "row")
        note = f"Dropped {dropped} with a number missing. The first is {first}."
        return records & (n_missing == 0), [note]
    notes = []
    if (empty := n_missing == len(names)).any():  # filled in, it would be an invented record
        dropped, place = count(int(empty.sum()), "row"), table.place(int(empty.argmax()))
        notes.append(f"Dropped {dropped} with no number at all. The first is {place}.")
        records, rows, columns = records & ~empty, rows[~empty[rows]], columns[~empty[rows]]
    if len(rows):
        filled, first = count(len(rows), "cell"), describe(rows[0], columns[0])
        notes.append(f"Filled {filled} with the column's median. The first is {first}.")
        incomplete, at = np.unique(columns, return_inverse=True)
        known = dense(values[:, incomplete])[records]
        values[rows, columns] = np.nanmedian(np.where(np.isinf(known), np.nan, known), axis=0)[at]
    return records, notes


def _find_missing(values: np.ndarray | csr_array) -> np.ndarray:
    """The rows and the columns of the values that are not finite."""
    if isinstance(values, np.ndarray):
        return np.argwhere(~np.isfinite(values)).T
    at = np.flatnonzero(~np.isfinite(values.data))
    return np.array([np.searchsorted(values.indptr, at, side="right") - 1, values.indices[at]])
