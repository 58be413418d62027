"""From the bytes of a text file to lines, cells and columns.

Python's `csv` splits them. Arrow's parser gives no line numbers, takes no short rows, and lets a
stray quotation mark swallow the rows after it.
"""

import codecs
import csv
import io
import math
from array import array
from collections.abc import Callable, Iterator
from itertools import islice

import charset_normalizer
import pyarrow as pa

from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio.arrow import Column
from clusterbench.tableio.limits import check_shape
from clusterbench.tableio.table import filled

SPACE = " "
"""As a separator: any run of spaces and tabs."""

HEAD_BYTES = 1_000_000
"""How much of a file shows the way that it is written."""
_BATCH_CELLS = 20_000
"""Cells are handed to Arrow in batches, since Python's strings take five times the memory."""
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

NumberedRow = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def to_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it came in."""
    if encoding is None:
        # No threshold: a table is no prose, and would often be rejected as too messy.
        readings = charset_normalizer.from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf)
        encoding = min((each.encoding for each in readings), key=_ENCODINGS.index, default=None)
        if encoding == "utf_8" and not raw.startswith(codecs.BOM_UTF8):
            return raw, "utf-8"
    if encoding is None:
        raise InputError(
            "is neither a table in a known format nor text in UTF-8, UTF-16 or Windows-1252. "
            "If it is text, set the option `encoding`"
        )
    try:
        data = raw.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except (LookupError, ValueError) as error:
        raise InputError(f"cannot be read in the encoding {encoding!r}: {error}") from None
    return data, "utf-8-sig" if raw.startswith(codecs.BOM_UTF8) else codecs.lookup(encoding).name


def lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def split_rows(data: bytes, separator: str) -> Iterator[NumberedRow]:
    """The rows that are not blank."""
    text = lines(data)
    if separator == SPACE:
        text = (line.replace("\t", " ").strip() + "\n" for line in text)
    is_padded = separator == SPACE or f'{separator} "'.encode() in data[:HEAD_BYTES]
    reader = csv.reader(text, delimiter=separator, strict=True, skipinitialspace=is_padded)
    line = 1
    try:
        for row in reader:
            if (row and row[0].strip()) or filled(row):  # Most rows need no call.
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line}: a quotation mark is not closed where its cell ends, "
            f"or the cell is too long ({error})"
        ) from None


def to_columns(
    rows: Iterator[NumberedRow], width: int, may_be_short: bool
) -> tuple[list[Column], Callable[[int], str]]:
    """The columns, and a function that names a row's line. Short rows end in empty cells."""
    batches, line_numbers = [], array("q")
    while True:
        cells: list[str] = []
        for line, row in islice(rows, max(100, _BATCH_CELLS // width)):
            line_numbers.append(line)
            cells += row if len(row) == width else _fitted(line, row, width, may_be_short)
        if not cells:
            break
        check_shape(len(line_numbers), width)
        batch = pa.array(cells, pa.string())
        batches.append([batch[column::width] for column in range(width)])
    if not batches:
        raise InputError("has no rows of data")
    columns = [pa.chunked_array(chunks) for chunks in zip(*batches, strict=True)]
    return columns, lambda row: f"line {line_numbers[row]}"


def _fitted(line: int, row: list[str], width: int, may_be_short: bool) -> list[str]:
    if filled(row[width:]) or (len(row) < width and not may_be_short):
        raise InputError(
            f"line {line} has {count(len(row), 'cell')}, but the table has "
            f"{count(width, 'column')}. Mend the line, or check the option `separator`"
        )
    return row[:width] + [""] * (width - len(row))
