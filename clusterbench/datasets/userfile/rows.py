"""Which rows are not records: units, subtotals, totals and remarks."""

import re

import numpy as np

from clusterbench.datasets.userfile.arrow import as_text, has_number_type, in_threads, matches
from clusterbench.datasets.userfile.numbers import Numbers
from clusterbench.datasets.userfile.table import Table, filled, quoted
from clusterbench.messages import count

_FOOTER_ROWS, _LEADING_COLUMNS = 10, 50
_ROUNDING = 1e-2
"""How far, relatively, a row that calls itself a total may be from the sum."""
_TOTAL = re.compile(
    r"(?i)\s*((grand )?totals?|sum|summe|gesamt(summe|ergebnis)?|mean|average|mittelwert)\s*:?\s*"
)
_STATISTIC = re.compile(r"(?i)\s*(median|min(imum)?|max(imum)?|count|sd|std\.? ?dev\.?)\s*:?\s*")
_SUBTOTAL = r"(?i)\b(sub)?totals?\b|(summe|ergebnis)\b"
_REMARK = re.compile(r"\s*([#*%]|```|.*: |(\S+ +){3})")
_DASHES = re.compile(r"\s*(\[?[-–—=]+\]?)?\s*")


def find_records(table: Table, numbers: dict[int, Numbers]) -> tuple[np.ndarray, list[str]]:
    """Mark the rows that are records, and say which are not."""
    records, notes = np.ones(table.n_rows, bool), []
    if units := _units(table, numbers):
        notes.append(f"Set aside the row of units below the header, with {quoted(units)}.")
        records[0] = False
    if len(subtotals := _subtotals(table, numbers)) > 1:
        place = table.place(int(subtotals[0]))
        notes.append(f"Set aside {len(subtotals):,} rows of subtotals. The first is {place}.")
        records[subtotals] = False

    end = table.n_rows
    while end > max(1, table.n_rows - _FOOTER_ROWS) and _is_remark(cells := _cells(table, end - 1)):
        notes.append(f"Set aside the remark below the table, {quoted(cells[0])}.")
        end -= 1
    start = end - 1
    while start > max(1, end - _FOOTER_ROWS) and _names_a_summary(_cells(table, start)):
        start -= 1
    for row in range(max(start, 1), end):
        above = records.copy()
        above[row:] = False
        if records[row] and (row in subtotals or _is_total(table, row, numbers, above)):
            notes.append(f"Set aside {count(end - row, 'row')} of totals at the foot of the table.")
            end = row
            break
    records[end:] = False

    first = int(records.argmax())
    below = records.copy()
    below[first] = False
    is_named = _names_a_summary(_cells(table, first))
    if is_named and below.sum() > 1 and _is_total(table, first, numbers, below):
        notes.append("Set aside the row of totals at the top of the table.")
        records[first] = False
    return records, notes


def _cells(table: Table, row: int) -> list[str]:
    return [table.cell(row, column) for column in range(min(len(table.columns), _LEADING_COLUMNS))]


def _is_remark(cells: list[str]) -> bool:
    return bool(_REMARK.match(cells[0]) and cells[1:] and not filled(cells[1:]))


def _names_a_summary(cells: list[str]) -> bool:
    return any(_TOTAL.fullmatch(cell) or _STATISTIC.fullmatch(cell) for cell in cells)


def _units(table: Table, numbers: dict[int, Numbers]) -> str | None:
    """A unit from the first row, if it has only dashes, or words where numbers belong."""
    if table.header is None or not all(np.isnan(n.values[0]) for n in numbers.values()):
        return None
    if all(map(_DASHES.fullmatch, cells := _cells(table, 0))):
        return max(cells, key=len).strip()
    numeric = [i for i, n in numbers.items() if np.isfinite(n.values).sum() > len(n.words)]
    words = [table.cell(0, i) for i in numeric if 0 in numbers[i].words[:1]]
    is_mistyped = any(word[0].isdigit() for word in words)
    return words[0] if words and len(numeric) > 1 and not is_mistyped else None


def _subtotals(table: Table, numbers: dict[int, Numbers]) -> np.ndarray:
    """Rows such as "North Total" that mostly hold the sums of the rows since the last such."""
    worded = [
        column
        for i, column in enumerate(table.columns[:_LEADING_COLUMNS])
        if not has_number_type(column) and (i not in numbers or len(numbers[i].words))
    ]
    is_named = np.any(in_threads(lambda c: matches(as_text(c), _SUBTOTAL), worded, table.n_rows), 0)
    rows = np.flatnonzero(is_named)
    if not len(rows):
        return rows
    votes = np.zeros(len(rows), int)
    for values in (n.values for n in numbers.values()):
        parts = np.where(is_named, 0, np.nan_to_num(values))[: rows[-1] + 1]
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.add.reduceat(parts, np.r_[0, rows[:-1] + 1])
            agrees = np.isclose(sums, values[rows], rtol=_ROUNDING, atol=0)
        votes += np.where(agrees, 1, -1) * (abs(values[rows]) > 0)
    return rows[votes > 0]


def _is_total(table: Table, row: int, numbers: dict[int, Numbers], parts: np.ndarray) -> bool:
    """Only the arithmetic tells a row of totals from the record of a firm named Total."""
    is_named = any(
        _TOTAL.fullmatch(cell) and matches(as_text(column), f"^{cell}$").sum() == 1
        for cell, column in zip(_cells(table, row), table.columns, strict=False)
    )
    present = [n.values for n in numbers.values() if not np.isnan(n.values[row])]
    n_agreeing, tolerance = 0, _ROUNDING if is_named else 1e-6
    for n_tried, values in enumerate(present):
        if not is_named and 2 * (n_tried - n_agreeing) >= len(present):
            return False  # half of the columns disagree already
        own, others = values[row], values[parts & ~np.isnan(values)]
        if len(others) and (is_named or (own != 0 and others.min() < others.max())):
            with np.errstate(over="ignore", invalid="ignore"):
                summaries = [others.sum(), others.mean()] if is_named else [others.sum()]
                n_agreeing += min(abs(own - each) for each in summaries) <= tolerance * abs(own)
    if is_named:
        return n_agreeing > 0 or not present
    return row >= 5 and n_agreeing >= 2 and 2 * n_agreeing > len(present)
