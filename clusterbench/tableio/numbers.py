"""The numbers in a table's columns, however they are spelt."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clusterbench.tableio.arrow import Column, as_text, concatenated, has_number_type, matches
from clusterbench.tableio.spelling import MISSING, SYMBOLS, number_pattern
from clusterbench.tableio.table import UserTable

_SAMPLE = 200
_WIDE_OR_ODD = r"[\x{a0}\x{2000}-\x{200a}\x{202f}\x{3000}\x{ff00}-\x{ff5e}]"
_NEEDS_POINT = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")
_MORE_THAN_A_NUMBER = rf"^\s*(0\d|-?\d{{16,}}\s*$)|{SYMBOLS}"
"""As a number, 007 would lose its zeros, a long id its last digits, and 5% its sign."""


@dataclass(frozen=True, eq=False)
class Numbers:
    values: np.ndarray
    """NaN where a cell holds no finite number."""
    words: np.ndarray
    """The rows whose cells are neither numbers nor signs that one is missing."""
    ambiguous: int | None = None
    """A row whose number, like 1,234, depends on a decimal mark that nothing in the file shows."""
    fraction: int | None = None
    """A row with a bare number like 0.13, in a column where others are like 12%."""


def read_numbers(table: UserTable, columns: Sequence[int]) -> tuple[dict[int, Numbers], str]:
    """Each of the columns as numbers, and the file's decimal mark."""
    texts = {i: _text_cells(table, i) for i in columns if not has_number_type(table.columns[i])}
    marks = {i: table.decimal or _decimal_mark(text) for i, text in texts.items()}
    shown = set(marks.values()) - {None}
    common = shown.pop() if len(shown) == 1 else None

    def read(column: int) -> Numbers:
        if column not in texts:
            return Numbers(_floats(table.columns[column]), np.empty(0, int))
        text, mark = texts[column], marks[column] or common
        values = _parse(text, mark or ".")
        if table.sheet_numbers:
            stored = table.sheet_numbers[column]
            values = np.where(np.isnan(stored), values, stored)
        gaps = np.isnan(values)
        words = np.flatnonzero(gaps & ~matches(text, MISSING, among=gaps))
        ambiguous = None if mark else _ambiguous_row(text, table.style.separator)
        return Numbers(values, words, ambiguous, _bare_fraction(text, values))

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return dict(zip(columns, pool.map(read, columns), strict=True)), common or "."


def with_numbers(table: UserTable) -> Iterator[tuple[Column, np.ndarray | None]]:
    """For writing: each column and, if it is text, the numbers that can stand for its cells."""
    untyped = [] if table.has_types else range(len(table.columns))
    numbers, _ = read_numbers(table, [i for i in untyped if i not in table.categories])
    for i, column in enumerate(table.columns):
        found = numbers.get(i)
        if found is None or found.ambiguous is not None or 2 * len(found.words) > table.n_rows:
            yield column, None
        else:
            yield column, np.where(matches(column, _MORE_THAN_A_NUMBER), np.nan, found.values)


def _floats(column: Column) -> np.ndarray:
    """With NaN for nulls and infinities."""
    values = column.cast(pa.float64(), safe=False).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def _text_cells(table: UserTable, column: int) -> Column:
    """The column as text. The cells that a sheet stores as numbers are blank."""
    text = as_text(table.columns[column])
    if not table.sheet_numbers:
        return text
    return pc.if_else(np.isnan(table.sheet_numbers[column]), text, "")


def _tidy(text: Column) -> Column:
    """Without padding, wide digits, odd spaces, or the column's currency or per cent sign."""
    if matches(text, _WIDE_OR_ODD).any():
        # NFKC would also turn the footnote in 12² into a digit.
        text = pc.utf8_normalize(pc.replace_substring_regex(text, r"\p{No}", "*"), "NFKC")
    if symbol := re.search(SYMBOLS, concatenated(text[:_SAMPLE])):
        text = pc.replace_substring_regex(text, rf"^([-+−(\s]*)[{symbol[0]}]\s*", r"\1")
        text = pc.replace_substring_regex(text, rf"\s*[{symbol[0]}]([)\s]*)$", r"\1")
    return pc.utf8_trim_whitespace(text)


def _decimal_mark(text: Column) -> str | None:
    """The mark that more of the column's numbers need, if any need one."""
    if sum(bool(_NEEDS_POINT.fullmatch(cell)) for cell in text[:10].to_pylist()) > 5:
        return "."  # spares wide tables three searches a column
    for part in (text[:_SAMPLE], text):
        if not matches(part, "[.,]").any():
            continue
        part = _tidy(part)
        point, comma = (matches(part, number_pattern(mark)) for mark in ".,")
        neither = ~(point | comma)
        if np.sum(~neither) < np.sum(neither & ~matches(part, MISSING, among=neither)):
            return None  # a column of text says nothing about the others
        if (point != comma).any():
            return "." if point.sum() >= comma.sum() else ","
    return None


def _ambiguous_row(text: Column, separator: str) -> int | None:
    """1,234 is always in doubt; 1.234 only in the kinds of file that decimal commas come in."""
    text = _tidy(text)
    in_doubt = separator == ";" or (separator == "\t" and matches(text, r"^-?\d+$").any())
    is_marked = matches(text, "[.,]" if in_doubt else ",")
    for mark in ".,":
        is_marked = matches(text, number_pattern(mark), among=is_marked)
    rows = np.flatnonzero(is_marked)
    return int(rows[0]) if len(rows) else None


def _bare_fraction(text: Column, values: np.ndarray) -> int | None:
    if "%" not in concatenated(text):
        return None
    is_percentage = pc.match_substring(text, "%").to_numpy() & np.isfinite(values)
    rows = np.flatnonzero(~is_percentage & (values != 0) & (np.abs(values) < 1))
    return int(rows[0]) if len(rows) and is_percentage.any() else None


def _parse(text: Column, decimal: str) -> np.ndarray:
    """NaN where a cell is no number with this decimal mark."""
    if decimal == ".":
        with suppress(pa.ArrowInvalid):  # unless all the cells are plain numbers
            _floats(text[:_SAMPLE])  # Arrow fails slowly on a long column of words.
            return _floats(text)
    cells = text.combine_chunks().dictionary_encode()  # A category has few values to look at.
    text = _tidy(pa.chunked_array([cells.dictionary]))
    numbers = pc.if_else(matches(text, number_pattern(decimal)), text, None)
    digits = pc.utf8_trim(numbers, "-+−–()")
    digits = pc.replace_substring_regex(digits, "[ '’,]" if decimal == "." else "[ '’.]", "")
    sizes = _floats(pc.replace_substring(digits, ",", "."))
    is_negative = matches(text, r"^[-−–(]|\d-$")  # but 13,- is a price without cents
    return np.where(is_negative, -sizes, sizes)[cells.indices.to_numpy()]
