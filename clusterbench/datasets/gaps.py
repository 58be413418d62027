"""Missing values: refused, dropped with their rows, or imputed."""

import numpy as np

from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio.table import UserTable, quoted


def resolve_gaps(
    table: UserTable, features: np.ndarray, columns: list[int], records: np.ndarray, missing: str
) -> tuple[np.ndarray, list[str]]:
    """Refuse, drop or fill the gaps in `features`. Return the rows to cluster, and notes."""
    gaps = np.isnan(features)
    gaps[np.flatnonzero(~records)] = False
    if not gaps.any():
        return records, []
    first, n_gaps = _first_gap(table, gaps, columns), int(gaps.sum())
    if missing == "refuse":
        others = f" ({n_gaps:,} cells in all lack a number)" if n_gaps > 1 else ""
        raise InputError(
            f"{first}{others}. Mend the file, set the option `missing` to drop or impute, "
            "or leave the column out with the option `drop`"
        )
    if missing == "drop":
        incomplete = gaps.any(axis=1)
        dropped = count(int(incomplete.sum()), "row")
        note = f"Dropped {dropped} with a number missing. The first is {first}."
        return records & ~incomplete, [note]
    notes = []
    if (empty := gaps.all(axis=1)).any():  # filled in, it would be an invented record
        dropped, place = count(int(empty.sum()), "row"), table.place(int(empty.argmax()))
        notes.append(f"Dropped {dropped} with no number at all. The first is {place}.")
        records, gaps[empty] = records & ~empty, False
    for at in np.flatnonzero(gaps.any(axis=0)).tolist():
        features[gaps[:, at], at] = np.nanmedian(features[records, at])
    if gaps.any():
        cells, first = count(int(gaps.sum()), "cell"), _first_gap(table, gaps, columns)
        notes.append(f"Filled {cells} with the column's median. The first is {first}.")
    return records, notes


def _first_gap(table: UserTable, gaps: np.ndarray, columns: list[int]) -> str:
    row, at = divmod(int(gaps.argmax()), len(columns))
    cell = table.cell(row, columns[at]).strip()
    problem = f"{quoted(cell)} is not a finite number" if cell else "the cell is empty"
    return f"{table.where(row, columns[at])}: {problem}"
