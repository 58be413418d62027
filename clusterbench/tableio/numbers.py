"""The numbers in a table's columns, however they are spelt."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clusterbench.tableio import arrow
from clusterbench.tableio.arrow import Column, contains, matches, scalar, to_numpy
from clusterbench.tableio.spelling import MISSING, SYMBOLS, number_pattern
from clusterbench.tableio.table import UserTable

_SAMPLE = 200
_TO_FLOATS = pc.CastOptions.unsafe(pa.float64())
_NAN = arrow.from_numpy(np.array([np.nan]))[0]
_WIDE_OR_ODD = r"[\x{a0}\x{2000}-\x{200a}\x{202f}\x{3000}\x{ff00}-\x{ff5e}]"
_THEIR_FIRST_BYTES = b"\xc2\xe2\xe3\xef"
_NEEDS_POINT = re.compile(r"-?\d+\.(\d\d?|\d{4,})")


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
    decimal = table.decimal
    typed = {column for column in columns if arrow.has_number_type(table.columns[column])}
    stored = dict(enumerate(table.sheet_numbers))
    texts = {i: _text_cells(table.columns[i], stored.get(i)) for i in columns if i not in typed}
    found = arrow.in_threads(lambda i: decimal or _decimal_mark(texts[i]), [*texts], table.n_rows)
    marks = dict.fromkeys(columns, decimal) | dict(zip(texts, found, strict=True))
    shown = set(marks.values()) - {None}
    common = shown.pop() if len(shown) == 1 else None

    def read(column: int) -> Numbers:
        if column in typed:
            return Numbers(_finite(_floats(table.columns[column])), np.empty(0, int))
        text, mark = texts[column], marks[column] or common
        values = _parse(text, mark or ".")
        if column in stored:
            values = np.where(np.isnan(stored[column]), values, stored[column])
        words = np.flatnonzero(gaps := np.isnan(values))
        words = words[~matches(text, MISSING, among=gaps)[words]]
        ambiguous = None if mark else _ambiguous_row(text, table.style.separator)
        return Numbers(_finite(values), words, ambiguous, _bare_fraction(text, values))

    numbers = arrow.in_threads(read, columns, table.n_rows)
    return dict(zip(columns, numbers, strict=True)), common or "."


def _floats(column: Column) -> np.ndarray:
    """With NaN for nulls."""
    floats = pc.cast(column, options=_TO_FLOATS)
    return to_numpy(pc.coalesce(floats, _NAN) if floats.null_count else floats)


def _finite(values: np.ndarray) -> np.ndarray:
    is_infinite = np.isinf(values)
    return np.where(is_infinite, np.nan, values) if is_infinite.any() else values


def _text_cells(column: Column, stored: np.ndarray | None) -> Column:
    """The column as text, with its stored numbers blank."""
    return arrow.as_text(column) if stored is None else _only(column, np.isnan(stored), "")


def _only(text: Column, kept: np.ndarray, other: str) -> Column:
    return text if kept.all() else pc.if_else(arrow.from_numpy(kept), text, scalar(other))


def _tidy(text: Column) -> Column:
    """Without padding, wide digits, odd spaces, or the column's currency or per cent sign."""
    if contains(text, _THEIR_FIRST_BYTES) and matches(text, _WIDE_OR_ODD).any():
        # NFKC would also turn the footnote in 12² into a digit.
        text = pc.utf8_normalize(pc.replace_substring_regex(text, r"\p{No}", "*"), "NFKC")
    if symbol := re.search(SYMBOLS, "".join(text[:_SAMPLE].to_pylist())):
        text = pc.replace_substring_regex(text, rf"^([-+−(\s]*)[{symbol[0]}]\s*", r"\1")
        if contains(text, symbol[0].encode()):
            text = pc.replace_substring_regex(text, rf"\s*[{symbol[0]}]([)\s]*)$", r"\1")
    return pc.utf8_trim_whitespace(text)


def _decimal_mark(text: Column) -> str | None:
    """The mark that more of the column's numbers need, if any need one."""
    if sum(bool(_NEEDS_POINT.fullmatch(cell)) for cell in text[:10].to_pylist()) > 5:
        return "."  # spares wide tables three searches a column
    for part in (text[:_SAMPLE], text):
        if not contains(part, b".,"):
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
    if not contains(text, b".,"):
        return None
    if separator not in ";\t" and not contains(text, b"," + _THEIR_FIRST_BYTES):
        return None
    text = _tidy(text)
    in_doubt = separator == ";" or (separator == "\t" and matches(text, r"^-?\d+$").any())
    is_marked = matches(text, "[.,]" if in_doubt else ",")
    for mark in ".,":
        is_marked = matches(text, number_pattern(mark), among=is_marked)
    rows = np.flatnonzero(is_marked)
    return int(rows[0]) if len(rows) else None


def _bare_fraction(text: Column, values: np.ndarray) -> int | None:
    if not contains(text, b"%"):
        return None
    is_percentage = matches(text, "%", among=np.isfinite(values))
    rows = np.flatnonzero(~is_percentage & (values != 0) & (np.abs(values) < 1))
    return int(rows[0]) if len(rows) and is_percentage.any() else None


def _parse(text: Column, decimal: str) -> np.ndarray:
    """Arrow's cast reads what it can, as it is many times faster than the patterns."""
    if (values := _cast(text, decimal)) is not None:  # nearly every column of numbers ends here
        return values
    text = _tidy(text)
    last = arrow.last_bytes(text)
    values = _cast(_only(text, (last >= ord("0")) & (last <= ord("9")), "nan"), decimal)
    values = np.full(len(text), np.nan) if values is None else values.copy()
    is_number = matches(text, number_pattern(decimal), among=np.isnan(values))
    if is_number.any():
        values[is_number] = _spelt_out(text.filter(arrow.from_numpy(is_number)), decimal)
    return values


def _cast(text: Column, decimal: str) -> np.ndarray | None:
    """The numbers, if all are plain, with NaN for empty cells."""
    if decimal == ",":
        if contains(text, b"."):
            return None
        text = arrow.commas_to_points(text)
    is_empty = pc.equal(text, scalar(""))
    if any(chunk.true_count for chunk in is_empty.chunks):
        text = pc.if_else(is_empty, scalar("nan"), text)
    with suppress(pa.ArrowInvalid):
        if len(text) > 10 * _SAMPLE:
            _floats(text[:_SAMPLE])  # a failing cast is slow, so fail early
        return _floats(text)
    return None


def _spelt_out(numbers: Column, decimal: str) -> np.ndarray:
    """Cells that match `number_pattern`, whatever their signs and their marks of thousands."""
    bare = pc.utf8_trim(numbers, "-+−–()")
    for group in " '’" + ("," if decimal == "." else "."):
        if contains(bare, group.encode()):
            bare = pc.replace_substring(bare, group, "")
    sizes = _floats(arrow.commas_to_points(bare))
    is_negative = matches(numbers, r"^[-−–(]|\d-$")  # but 13,- is a price without cents
    return np.where(is_negative, -sizes, sizes)
