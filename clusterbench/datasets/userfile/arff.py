"""Weka's ARFF. SciPy's reader has no text attributes, and keeps neither cells nor lines."""

import re
import string
from collections.abc import Iterator
from itertools import islice

from clusterbench.datasets.userfile import delimited
from clusterbench.datasets.userfile.options import ReadOptions
from clusterbench.datasets.userfile.quick_split import has_overlong_cell, split_quickly
from clusterbench.datasets.userfile.table import Table, quoted, to_columns
from clusterbench.datasets.userfile.text import checked_rows, line_finder, to_utf8
from clusterbench.errors import InputError

_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(\S.*)""")
_PLAIN = f"{string.ascii_letters}{string.digits}+-._?,\r\n".encode()
"""Data of these bytes alone has no quotes, escapes, padding or comments, and so is CSV."""


def read_arff(raw: bytes, options: ReadOptions) -> Table:
    data, _ = to_utf8(raw, options.encoding)
    names, kinds, data_line = _attributes(data)
    first_rows = "".join(islice(_data(data, data_line), data_line + 100))
    separator = "," if "," in first_rows else delimited.SPACE
    quote = '"' if re.search(r'(?m)(^|,)\s*"', first_rows) else "'"

    def body() -> Iterator[delimited.Record]:
        return delimited.split(
            _data(data, data_line),
            separator,
            quotechar=quote,
            escapechar="\\",
            skipinitialspace=True,
        )

    columns, start = None, delimited.start_of_line(data, data_line + 1)
    if separator == "," and not data[start:].translate(None, _PLAIN):
        columns = split_quickly(data, start, separator, len(names), ragged=False)
    if not columns or has_overlong_cell(columns):
        columns = to_columns(checked_rows(body(), len(names), ragged=False), len(names))
    categories = frozenset(
        i for i, kind in enumerate(kinds) if not kind.startswith(("numeric", "real", "integer"))
    )
    return Table(columns, names, line_finder(body), categories=categories)


def _attributes(data: bytes) -> tuple[list[str], list[str], int]:
    """Their names and types, and the line that says @data."""
    names, kinds = [], []
    for number, line in enumerate(map(str.strip, delimited.lines(data)), 1):
        if found := _ATTRIBUTE.match(line):
            names.append(found[1] or found[2] or found[3] or "")
            kinds.append(found[4].lower())
        elif line.lower().startswith("@attribute"):
            raise InputError(f"line {number}: {quoted(line)} needs a name and a type")
        elif line.lower().startswith("@data") and names:
            return names, kinds, number
    raise InputError("is no ARFF file: it needs @attribute lines and then @data")


def _data(data: bytes, data_line: int) -> Iterator[str]:
    """Every line, with all but the data made blank, so that lines keep their numbers."""
    for number, line in enumerate(map(str.strip, delimited.lines(data)), 1):
        if number > data_line and line.startswith("{"):
            raise InputError(f"line {number}: sparse ARFF is not supported; save it as dense")
        yield "\n" if number <= data_line or line.startswith("%") else f"{line}\n"
