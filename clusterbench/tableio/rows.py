"""Which rows are not records: more headings, units, subtotals, totals and notes."""

import re
from itertools import takewhile

import numpy as np

from clusterbench.messages import count
from clusterbench.tableio.arrow import as_text, has_number_type, matches
from clusterbench.tableio.layout import count_notes
from clusterbench.tableio.numbers import Numbers
from clusterbench.tableio.spelling import is_word
from clusterbench.tableio.table import UserTable, filled, quoted

_HEADING_ROWS, _FOOTER_ROWS, _LEADING_COLUMNS = 4, 10, 50
_ROUNDING = 1e-2
"""How far, relatively, a row that calls itself a total may be from the sum."""
_TOTAL = re.compile(
    r"(?i)\s*((grand )?totals?|sum|summe|gesamt(summe|ergebnis)?|mean|average|mittelwert"
    r"|(?-i:All))\s*:?\s*"
)
_STATISTIC = re.compile(r"(?i)\s*(median|min(imum)?|max(imum)?|count|sd|std\.? ?dev\.?)\s*:?\s*")
_SUBTOTAL = r"(?i)\b(sub)?totals?\b|(summe|ergebnis)\b"
_DASHES = re.compile(r"\s*(\[?[-–—=]+\]?)?\s*")


def find_records(table: UserTable, numbers: dict[int, Numbers]) -> tuple[np.ndarray, list[str]]:
    """Mark the rows that are records, and say which are not."""
    records, notes = np.ones(table.n_rows, bool), []
    if n_headings := _count_headings(table, numbers):
        rows, example = count(n_headings, "row"), quoted(max(_cells(table, 0), key=len).strip())
        notes.append(f"Set aside {rows} of units or headings below the header, with {example}.")
        records[:n_headings] = False
    if len(subtotals := _subtotals(table, numbers)) > 1:
        place = table.place(int(subtotals[0]))
        notes.append(f"Set aside {len(subtotals):,} rows of subtotals. The first is {place}.")
        records[subtotals] = False

    end = table.n_rows
    upwards = range(end - 1, 0, -1)
    last_rows = takewhile(lambda row: _has_no_number(numbers, row, _LEADING_COLUMNS), upwards)
    if n_notes := count_notes((_cells(table, row) for row in last_rows), len(_cells(table, 0))):
        end -= n_notes
        first_note = quoted(table.cell(end, 0))
        notes.append(f"Set aside {count(n_notes, 'row')} of notes at the foot, from {first_note}.")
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


def find_margins(table: UserTable, numbers: dict[int, Numbers], records: np.ndarray) -> list[int]:
    """A pivot table's columns of totals, which share their name with its row of totals."""
    below = table.n_rows - int(records[::-1].argmax())
    cells = _cells(table, below) if below < table.n_rows else []
    names = {cell.strip().casefold() for cell in cells if _TOTAL.fullmatch(cell)}
    named = [column for column in numbers if table.names[column].casefold() in names]
    if "all" in names or not named:
        return named
    # Other names are also those of measurements, such as an order's total.
    parts = [n.values[records] for column, n in numbers.items() if column not in named]
    with np.errstate(over="ignore", invalid="ignore"):
        sums = np.nansum(parts, axis=0)
        adds_up = np.allclose(sums, numbers[named[0]].values[records], rtol=_ROUNDING)
    return named if adds_up else []


def _cells(table: UserTable, row: int) -> list[str]:
    """Of the leading columns only, as a table may have thousands."""
    return [table.cell(row, column) for column in range(min(len(table.columns), _LEADING_COLUMNS))]


def _has_no_number(numbers: dict[int, Numbers], row: int, first_column: int = 0) -> bool:
    return all(np.isnan(n.values[row]) for i, n in numbers.items() if i >= first_column)


def _names_a_summary(cells: list[str]) -> bool:
    return any(_TOTAL.fullmatch(cell) or _STATISTIC.fullmatch(cell) for cell in cells)


def _count_headings(table: UserTable, numbers: dict[int, Numbers]) -> int:
    """How many rows below the header are more of it: units, dashes, questions or levels."""
    if table.header is None or table.declared:
        return 0
    # pandas repeats the names of the upper level, and gives the index's name a row of its own.
    names = [name for name in table.header if name.strip()]
    has_levels = len(set(names)) < len(names) and len(set(names)) <= len(names) // 2 + 1
    has_index = not table.header[0].strip()
    n_headings = 0
    for row in range(min(_HEADING_ROWS, table.n_rows - 1)):
        cells = _cells(table, row)
        follows_header = row == n_headings
        is_alone = not filled(cells[1:]) and _has_no_number(numbers, row, _LEADING_COLUMNS)
        if is_word(cells[0]) and is_alone:
            is_heading = (has_levels and row == 1) or (follows_header and (row > 0 or has_index))
        else:
            is_level = has_index and not cells[0].strip()
            names_index = row > 0 and _has_no_number(numbers, row)
            is_heading = follows_header and has_levels and (is_level or names_index)
        if is_heading or (follows_header and _holds_units(table, numbers, row)):
            n_headings = row + 1
    return n_headings


def _holds_units(table: UserTable, numbers: dict[int, Numbers], row: int) -> bool:
    """Whether the row has only dashes, or words where numbers belong."""
    if not _has_no_number(numbers, row):
        return False
    if all(map(_DASHES.fullmatch, _cells(table, row))):
        return True
    numeric = [i for i, n in numbers.items() if np.isfinite(n.values).sum() > np.sum(n.words > row)]
    words = [table.cell(row, i) for i in numeric if row in numbers[i].words[: row + 1]]
    is_mistyped = any(re.match(r"\d\S*$", word) for word in words)
    return bool(words) and len(numeric) > 1 and not is_mistyped


def _subtotals(table: UserTable, numbers: dict[int, Numbers]) -> np.ndarray:
    """Rows such as "North Total" that mostly hold the sums of the rows since the last such."""
    worded = [
        column
        for i, column in enumerate(table.columns[:_LEADING_COLUMNS])
        if not has_number_type(column) and (i not in numbers or len(numbers[i].words))
    ]
    is_named = np.any([matches(as_text(column), _SUBTOTAL) for column in worded], axis=0)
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


def _is_total(table: UserTable, row: int, numbers: dict[int, Numbers], parts: np.ndarray) -> bool:
    """Only the arithmetic tells a row of totals from the record of a firm named Total."""
    is_named = any(
        _TOTAL.fullmatch(cell) and matches(as_text(column), f"^{cell}$").sum() == 1
        for cell, column in zip(_cells(table, row), table.columns, strict=False)
    )
    if is_named and row == table.n_rows - 1 and "All" in _cells(table, row):
        return True  # pandas works out this margin from the raw data, so it need not add up
    present = [n.values for n in numbers.values() if not np.isnan(n.values[row])]
    n_agreeing, tolerance = 0, _ROUNDING if is_named else 1e-6
    for values in present:
        own, others = values[row], values[parts & ~np.isnan(values)]
        if len(others) and (is_named or (own != 0 and others.min() < others.max())):
            with np.errstate(over="ignore", invalid="ignore"):
                summaries = [others.sum(), others.mean()] if is_named else [others.sum()]
                n_agreeing += min(abs(own - each) for each in summaries) <= tolerance * abs(own)
    if is_named:
        return n_agreeing > 0 or not present
    return row >= 5 and n_agreeing >= 2 and 2 * n_agreeing > len(present)
