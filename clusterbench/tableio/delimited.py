"""Splitting text into cells at a separator.

Arrow splits it. But Arrow takes only rows of one width and with no padding, and it lets a stray
quotation mark swallow the rows after it. So call `without_padding` and `check_quotes` first.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from clusterbench.errors import InputError
from clusterbench.tableio.arrow import Column
from clusterbench.tableio.limits import LIMITS, check_limit, check_shape
from clusterbench.tableio.lines import NumberedRow, misfit
from clusterbench.tableio.table import filled

SPACE = " "
"""As a separator: any run of spaces and tabs."""

HEAD_BYTES = 1_000_000
"""How much of a file shows the way that it is written."""

_BATCH_ROWS = 120
_LARGEST_BLOCK = 2**30
_TO_CLOSING_QUOTE = '(?:[^"]++|"")*+"'


class _Group(NamedTuple):
    """Rows of like widths. The shorter ones are filled up with empty cells."""

    table: pa.Table
    lines: np.ndarray
    """The line on which each row starts."""
    widths: np.ndarray
    """How many cells each row has of its own."""


def without_padding(data: bytes, separator: str) -> bytes:
    """Without spaces at the start of cells, if spaces separate them or stand before quotes."""
    if separator == SPACE:
        data = data.translate(bytes.maketrans(b"\t\f\v", b"   "))
        while b'"' not in data and b"  " in data:  # thrice as fast as the pattern below
            data = data.replace(b"  ", b" ")
    elif f'{separator} "'.encode() not in data[:HEAD_BYTES]:
        return data
    began_cell = rf"(?<![^{separator}\r\n].)"
    # Quoted cells are matched so that the spaces in them are not.
    patterns = [f'"{began_cell}{_TO_CLOSING_QUOTE}', f' {began_cell} *+(?:"{_TO_CLOSING_QUOTE})?']
    if separator == SPACE:
        patterns.insert(0, r"  *+(?![^\r\n])")  # at the end of a line
    return re.sub("|".join(patterns).encode(), lambda found: found[0].lstrip(b" "), data)


def check_quotes(data: bytes, separator: str) -> None:
    if b'"' in data and (end := _end_of_rows(data, separator)) < len(data):
        line = _count_line_breaks(data[:end]) + 1
        raise InputError(f"line {line}: a quotation mark is not closed where its cell ends")


def split_rows(data: bytes, separator: str) -> Iterator[NumberedRow]:
    """The rows that are not blank, up to any with a stray quotation mark. For looking at a few."""
    start, lines_above = 0, 0
    while (end := _end_of_rows(data, separator, start, _BATCH_ROWS)) > start:
        rows = []
        for table, lines, widths in _split(data[start:end], separator, 1):
            cells = np.column_stack([column.to_numpy() for column in table.columns]).tolist()
            for line, width, row in zip(lines.tolist(), widths, cells, strict=True):
                rows.append((lines_above + line, row[:width]))
        yield from sorted(row for row in rows if filled(row[1]))
        start, lines_above = end, lines_above + _count_line_breaks(data[start:end])


def split_columns(
    data: bytes, separator: str, first_line: int, width: int, usual_width: int
) -> tuple[list[Column], Callable[[int], str]]:
    """The columns from `first_line` on, and a function that names a row's line.

    Blank rows are left out, and short rows end in empty cells.
    """
    tables, kept_lines, misfits, n_rows = [], [], [], 0
    for table, lines, widths in _split(data, separator, usual_width):
        _check_lengths(table, lines)
        is_kept = (lines >= first_line) & _has_text(table.columns, len(lines))
        is_misfit = _has_text(table.columns[width:], len(lines))
        if separator == SPACE:  # Nobody can tell which cell of a short row is absent.
            is_misfit |= widths < width
        misfits += [(lines[row], widths[row]) for row in np.flatnonzero(is_kept & is_misfit)[:1]]
        if is_kept.any():
            n_rows += int(is_kept.sum())
            check_shape(n_rows, width)
            tables.append(_fitted(table, is_kept, width))
            kept_lines.append(lines[is_kept])
    if misfits:
        line, n_cells = min(misfits)
        check_limit("columns", n_cells)
        raise misfit(line, n_cells, width)
    table, lines = pa.concat_tables(tables), np.concatenate(kept_lines)
    if len(tables) > 1:
        table, lines = table.take(lines.argsort()), np.sort(lines)
    return table.columns, lambda row: f"line {lines[row]}"


def _end_of_rows(data: bytes, separator: str, start: int = 0, most: int | None = None) -> int:
    """Where the rows from `start` end: after `most` of them, or before a stray quotation mark."""
    inch_mark = rf'(?<=[^{separator}\r\n])"'
    quoted_cell = rf'"{_TO_CLOSING_QUOTE}(?![^{separator}\r\n])'
    row = rf'(?:[^"\r\n]++|{inch_mark}|{quoted_cell})*+(?:[\r\n]++|\Z)'
    rows = re.compile(f"(?:{row}){{0,{most or ''}}}+".encode()).match(data, start)
    assert rows
    return rows.end()


def _count_line_breaks(data: bytes) -> int:
    return data.count(b"\n") + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)


def _split(data: bytes, separator: str, usual_width: int) -> list[_Group]:
    """Arrow hands back the rows of other widths, and is then given them filled up, in groups."""
    n_lines = _count_line_breaks(data) + (not data.endswith((b"\n", b"\r")))
    check_shape(n_lines - 1, usual_width)
    others = defaultdict(list)

    def set_aside(row: csv.InvalidRow) -> str:
        width, text = row.actual_columns, row.text
        if width > LIMITS["columns"]:  # It will be refused, so spare Arrow a million columns.
            width = LIMITS["columns"] + 1
            text = separator.join("0" * width)
        # There are few groups, and no row is filled up to twice its width.
        others[width.bit_length()].append((row.number - 1, width, text))
        return "skip"

    tables = [_parse(data, separator, usual_width, set_aside)]
    n_rows = len(tables[0]) + sum(map(len, others.values()))
    widths, group_of = np.full(n_rows, usual_width), np.zeros(n_rows, np.int8)
    for rows in others.values():
        at, own_widths, _ = map(list, zip(*rows, strict=True))
        widths[at], group_of[at], widest = own_widths, len(tables), max(own_widths)
        texts = (text + separator * (widest - width) for _, width, text in rows)
        tables.append(_parse("\n".join(texts).encode(), separator, widest))
    groups = [(table, group_of == number) for number, table in enumerate(tables)]
    heights = np.ones(n_rows, int)
    if n_rows < n_lines:  # Some cells hold line breaks.
        for table, is_in in groups:
            for column in table.columns:
                heights[is_in] += pc.count_substring_regex(column, r"\r\n?|\n").to_numpy()
    lines = heights.cumsum() - heights + 1
    return [_Group(table, lines[is_in], widths[is_in]) for table, is_in in groups]


def _parse(data: bytes, separator: str, width: int, on_misfit: Callable | None = None) -> pa.Table:
    names = list(map(str, range(width)))
    # Only one thread can number the rows. A row must fit in a block.
    block_size = min(len(data) + 1, _LARGEST_BLOCK)
    return csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_misfit,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _check_lengths(table: pa.Table, lines: np.ndarray) -> None:
    limit = LIMITS["characters in a cell"]
    for column in table.columns:
        if column.nbytes <= limit or pc.max(pc.binary_length(column)).as_py() <= limit:
            continue  # Counting characters is slower than counting bytes.
        if (too_long := pc.utf8_length(column).to_numpy() > limit).any():
            raise InputError(
                f"line {lines[too_long][0]}: a cell is too long; the limit is {limit:,} characters"
            )


def _has_text(columns: list[Column], n_rows: int) -> np.ndarray:
    """For each row, whether any of these cells holds more than white space."""
    found = np.zeros(n_rows, bool)
    for column in columns:
        if found.all():
            break
        found |= pc.not_equal(pc.utf8_trim_whitespace(column), "").to_numpy()
    return found


def _fitted(table: pa.Table, is_kept: np.ndarray, width: int) -> pa.Table:
    first = is_kept.argmax()
    table = table[first:] if is_kept[first:].all() else table.filter(is_kept)  # A slice is no copy.
    columns = table.columns + [pa.repeat("", len(table))] * (width - table.num_columns)
    return pa.table(columns[:width], list(map(str, range(width))))
