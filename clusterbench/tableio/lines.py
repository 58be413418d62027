"""From the bytes of a text file to lines, and from rows that a format has split to columns."""

import codecs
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
from clusterbench.tableio.table import filled, quoted

_HEAD_BYTES = 200_000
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


def text_head(raw: bytes) -> str:
    """The start of a file, decoded well enough to tell its format."""
    is_wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    head = raw[:_HEAD_BYTES].decode("utf-16" if is_wide else "utf-8-sig", "replace")
    return head.replace("\r\n", "\n").replace("\r", "\n")


def text_lines(raw: bytes, encoding: str | None) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    for number, line in enumerate(lines(to_utf8(raw, encoding)[0]), 1):
        if line.strip():
            yield number, line.strip(" \t\r\n")


def check_row_count(stated: str, found: int) -> None:
    if stated.lstrip("0") != str(found):
        raise InputError(
            f"its header gives {quoted(stated)} as the number of rows, "
            f"but it has {count(found, 'row')}"
        )


def to_columns(
    rows: Iterator[NumberedRow], width: int
) -> tuple[list[Column], Callable[[int], str]]:
    """The columns, and a function that names a row's line."""
    batches, line_numbers = [], array("q")
    while True:
        cells: list[str] = []
        for line, row in islice(rows, max(100, _BATCH_CELLS // width)):
            if len(row) != width and (len(row) < width or filled(row[width:])):
                raise misfit(line, len(row), width)
            line_numbers.append(line)
            cells += row[:width]
        if not cells:
            break
        check_shape(len(line_numbers), width)
        batch = pa.array(cells, pa.string())
        batches.append([batch[column::width] for column in range(width)])
    if not batches:
        raise InputError("has no rows of data")
    columns = [pa.chunked_array(chunks) for chunks in zip(*batches, strict=True)]
    return columns, lambda row: f"line {line_numbers[row]}"


def misfit(line: int, n_cells: int, width: int) -> InputError:
    return InputError(
        f"line {line} has {count(n_cells, 'cell')}, but the table has "
        f"{count(width, 'column')}. Mend the line, or check the option `separator`"
    )
