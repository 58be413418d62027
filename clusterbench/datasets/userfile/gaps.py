"""What becomes of records with a number missing."""

import numpy as np

from clusterbench.datasets.userfile.table import Table, quoted
from clusterbench.errors import InputError
from clusterbench.messages import count


def resolve_gaps(
    table: Table, features: np.ndarray, columns: list[int], records: np.ndarray, missing: str
) -> tuple[np.ndarray, list[str]]:
    """Refuse, drop or fill the gaps in `features`. Return the rows to cluster, and notes."""
    gaps = np.isnan(features)
    gaps[np.flatnonzero(~records)] = False
    if not gaps.any():
        return records, []
    row, at = divmod(int(gaps.argmax()), len(columns))
    cell = table.cell(row, columns[at]).strip()
    problem = f"{quoted(cell)} is not a finite number" if cell else "the cell is empty"
    first = f"{table.where(row, columns[at])}: {problem}"
    n_gaps = int(gaps.sum())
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
    for at in np.flatnonzero(gaps.any(axis=0)).tolist():
        features[gaps[:, at], at] = np.nanmedian(features[records, at])
    note = f"Filled {count(n_gaps, 'cell')} with the column's median. The first is {first}."
    return records, [note]
