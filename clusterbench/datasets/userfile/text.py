"""CSV, TSV and text separated by spaces."""

import codecs
import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice

import charset_normalizer

from clusterbench.datasets.userfile import delimited
from clusterbench.datasets.userfile.layout import SAMPLE_ROWS, find_layout
from clusterbench.datasets.userfile.limits import LIMITS, check_shape
from clusterbench.datasets.userfile.options import ReadOptions
from clusterbench.datasets.userfile.quick_split import split_quickly
from clusterbench.datasets.userfile.table import Table, TextStyle, filled, to_columns
from clusterbench.errors import InputError
from clusterbench.messages import count

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = {"tab": "\t", "space": delimited.SPACE}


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


def read_text(raw: bytes, options: ReadOptions) -> Table:
    data, encoding = to_utf8(raw, options.encoding)
    separator = options.separator and _SEPARATORS.get(options.separator, options.separator)
    if hint := re.match(rb'"?sep=([,;|\t])"?(?=[\r\n])', data):  # Excel's; its line stays, blank
        data, separator = data[hint.end() :], separator or hint[1].decode()
    separator = separator or delimited.find_separator(data)

    sample = list(islice(delimited.records(data, separator), SAMPLE_ROWS))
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
    ragged = separator != delimited.SPACE  # with spaces, nobody can tell which cell is absent
    is_padded = delimited.pads_quotes(data, separator)  # Arrow cannot skip the padding
    columns = split_quickly(data, start, separator, layout.width, ragged and not is_padded)
    columns = columns or to_columns(checked_rows(body(), layout.width, ragged), layout.width)
    style = TextStyle(separator, encoding, "\r\n" if b"\r\n" in data[:100_000] else "\n")
    # If each line is a row, the file's bytes need not be kept to find one.
    is_dense = delimited.count_lines(data, start) == len(columns[0])
    place = (lambda row: f"line {first_line + row}") if is_dense else line_finder(body)
    return Table(columns, layout.header, place, layout.notes, style)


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
