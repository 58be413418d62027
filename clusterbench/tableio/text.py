"""CSV, TSV and text separated by spaces."""

import codecs
import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice

import charset_normalizer

from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio import delimited
from clusterbench.tableio.layout import (
    NOTE_ROWS,
    SAMPLE_ROWS,
    count_notes,
    find_layout,
    usual_width,
)
from clusterbench.tableio.limits import LIMITS, check_shape
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.quick_split import has_overlong_cell, split_quickly
from clusterbench.tableio.table import TextStyle, UserTable, filled, quoted, to_columns

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = {"tab": "\t", "space": delimited.SPACE}
_SIZE_LINE = re.compile(rb"[ \t]*(\d{1,9}[ \t,;]+){0,2}\d{1,9}[ \t,;]*(?=[\r\n])")
_TAIL_BYTES = 20_000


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


def read_text(raw: bytes, options: ReadOptions) -> UserTable:
    data, encoding = to_utf8(raw, options.encoding)
    separator = options.separator and _SEPARATORS.get(options.separator, options.separator)
    if hint := re.match(rb'"?sep=([,;|\t])"?(?=[\r\n])', data):  # Excel's; its line stays, blank
        data, separator = data[hint.end() :], separator or hint[1].decode()
    separator = separator or delimited.find_separator(data)

    sample = list(islice(delimited.records(data, separator), SAMPLE_ROWS))
    notes = []
    if options.header is None and (size := _size_line(data, [row for _, row in sample[1:]])):
        data, sample = data[len(size) :], sample[1:]
        notes.append(
            f"Took the first line, {quoted(size.decode().strip())}, for the size of the table. "
            "If it is data, set the option `header` to false."
        )
    rows = dict(sample)
    if separator == delimited.SPACE and rows:
        rows |= delimited.spaced_headings(data, rows)
    layout = find_layout(rows, options.header)
    if layout.start == len(sample):
        raise InputError("has no rows of data")
    if len(data) > LIMITS["cells"]:
        check_shape((data.count(b"\n") or data.count(b"\r")) - layout.start, layout.width)

    def body() -> Iterator[delimited.Record]:
        return islice(delimited.records(data, separator), layout.start, None)

    first_line = sample[layout.start][0]
    start = delimited.start_of_line(data, first_line)
    tail = data[max(start, len(data) - _TAIL_BYTES) :]
    if foot := _unsplittable_notes(tail, separator, layout.width):
        data = data[: -len(foot)]
        notes.append(f"Skipped the notes at the foot, from {quoted(foot.decode().strip())}.")
    ragged = separator != delimited.SPACE  # with spaces, nobody can tell which cell is absent
    is_padded = delimited.pads_quotes(data, separator)  # Arrow cannot skip the padding
    columns = split_quickly(data, start, separator, layout.width, ragged and not is_padded)
    if not columns or has_overlong_cell(columns):
        columns = to_columns(checked_rows(body(), layout.width, ragged), layout.width)
    style = TextStyle(separator, encoding, "\r\n" if b"\r\n" in data[:100_000] else "\n")
    # If each line is a row, the file's bytes need not be kept to find one.
    is_dense = delimited.count_lines(data, start) == len(columns[0])
    place = (lambda row: f"line {first_line + row}") if is_dense else line_finder(body)
    return UserTable(columns, layout.header, place, notes + layout.notes, style)


def _size_line(data: bytes, rows_below: list[list[str]]) -> bytes:
    """The first line, if it gives the number of rows, and perhaps those of columns and clusters."""
    if len(rows_below) < 10 or not (line := _SIZE_LINE.match(data)):
        return b""
    sizes, width = [int(size) for size in re.findall(rb"\d+", line[0])], usual_width(rows_below)
    if len(sizes) == 1:  # above one column of whole numbers, it is likelier one of them
        is_size = width > 1 or not all(row[0].strip().isdigit() for row in rows_below)
    else:  # a column of names or classes may not count
        is_size = width in sizes[:2] or sizes[1] == width - 1
    if not is_size or not len(rows_below) <= max(sizes[:2]) <= delimited.count_lines(data, 0):
        return b""
    n_rows = sum(bool(text.strip()) for text in data.splitlines()) - 1
    return line[0] if n_rows in sizes[:2] else b""


def _unsplittable_notes(tail: bytes, separator: str, width: int) -> bytes:
    """The notes at the foot, if the separators in their sentences do not fit the table."""
    lines = tail.splitlines(keepends=True)[1:][-NOTE_ROWS:]
    texts = {at: text for at, line in enumerate(lines) if (text := line.decode().strip())}
    is_spaced = separator == delimited.SPACE
    rows = {at: text.split(None if is_spaced else separator) for at, text in texts.items()}
    sentences = ([texts[at], *rows[at][1:]] if is_spaced else rows[at] for at in reversed(rows))
    notes = list(rows)[len(rows) - count_notes(sentences, width) :]
    if any('"' in texts[at] for at in notes):  # they may be cells, and span lines
        return b""
    if any(filled(rows[at][width:]) or (is_spaced and len(rows[at]) < width) for at in notes):
        return b"".join(lines[notes[0] :])
    return b""


def line_finder(body: Callable[[], Iterator[delimited.Record]]) -> Callable[[int], str]:
    """Lines are counted only when a message needs one."""
    return cache(lambda row: f"line {next(islice(body(), row, None))[0]}")


def checked_rows(body: Iterable[delimited.Record], width: int, ragged: bool) -> Iterator[list[str]]:
    for line, row in body:
        if (len(row) > width and filled(row[width:])) or (len(row) < width and not ragged):
            raise InputError(
                f"line {line} has {count(len(row), 'cell')}, but the table has "
                f"{count(width, 'column')}. Mend the line, or check the option `separator`"
            )
        yield row
