"""Missing values: refused, dropped with their rows, or imputed."""

import numpy as np

from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio.table import UserTable, quoted


def resolve_missing(
    table: UserTable, features: np.ndarray, columns: list[int], records: np.ndarray, missing: str
) -> tuple[np.ndarray, list[str]]:
    """Refuse, drop or fill the NaNs in `features`. Return the rows to cluster, and notes."""
    is_missing = np.isnan(features)
    is_missing[np.flatnonzero(~records)] = False
    if not is_missing.any():
        return records, []
    first, n_missing = _first_missing(table, is_missing, columns), int(is_missing.sum())
    if missing == "refuse":
        others = f" ({n_missing:,} cells in all lack a number)" if n_missing > 1 else ""
        raise InputError(
            f"{first}{others}. Mend the cell, set the option `missing` to drop or impute, "
            "or leave the column out with the option `drop`"
        )
    if missing == "drop":
        incomplete = is_missing.any(axis=1)
        dropped = count(int(incomplete.sum()), "row")
        note = f"Dropped {dropped} with a number missing. The first is {first}."
        return records & ~incomplete, [note]
    notes = []
    if (empty := is_missing.all(axis=1)).any():  # filled in, it would be an invented record
        dropped, place = count(int(empty.sum()), "row"), table.place(int(empty.argmax()))
        notes.append(f"Dropped {dropped} with no number at all. The first is {place}.")
        records, is_missing[empty] = records & ~empty, False
    for at in np.flatnonzero(is_missing.any(axis=0)).tolist():
        features[is_missing[:, at], at] = np.nanmedian(features[records, at])
    if is_missing.any():
        cells, first = (
            count(int(is_missing.sum()), "cell"),
            _first_missing(table, is_missing, columns),
        )
        notes.append(f"Filled {cells} with the column's median. The first is {first}.")
    return records, notes


def _first_missing(table: UserTable, is_missing: np.ndarray, columns: list[int]) -> str:
    row, at = divmod(int(is_missing.argmax()), len(columns))
    cell = table.cell(row, columns[at]).strip()
    problem = f"{quoted(cell)} is not a finite number" if cell else "the cell is empty"
    return f"{table.where(row, columns[at])}: {problem}"
