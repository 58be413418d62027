"""Weka's ARFF. SciPy's reader has no text attributes, and keeps neither cells nor lines."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from clusterbench.errors import InputError
from clusterbench.tableio.delimited import Record, lines, to_columns, to_utf8
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.table import Kind, UserTable, filled, quoted

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\{{|\w+)")
_KINDS: dict[str, Kind] = {
    "numeric": "numbers",
    "real": "numbers",
    "integer": "numbers",
    "{": "categories",
    "date": "dates or times",
    "relational": "lists",
}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# A value and what ends it: a separator, a comment or the end of the line.
_BEFORE_COMMA = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,%]*+)\s*+(?:(,)|%|$)""")
_BEFORE_SPACE = re.compile(rf"""({_QUOTED}|(?!['"])[^\s%]*+)(?:\s*+(?:%|$)|(\s+))""")
_SPECIAL = re.compile(r"""['"%{]""")


def read_arff(raw: bytes, options: ReadOptions) -> UserTable:
    data, _ = to_utf8(raw, options.encoding)
    names, kinds, data_line = _attributes(data)
    first_rows = "".join(islice(lines(data), data_line, data_line + 100))
    has_commas = "," in re.sub(f"{_QUOTED}|%.*", "", first_rows)

    def body() -> Iterator[Record]:
        for number, line in islice(enumerate(lines(data), 1), data_line, None):
            if filled(row := _values(line.strip(), number, has_commas)):
                yield number, row

    columns, place = to_columns(body(), len(names), may_be_short=False)
    nominal = [column for column, kind in enumerate(kinds) if kind == "categories"]
    return UserTable(
        columns,
        names,
        place,
        declared=dict(enumerate(kinds)),
        class_column=max(nominal, default=None),
    )


def _attributes(data: bytes) -> tuple[list[str], list[Kind], int]:
    """Their names and types, and the line that says @data."""
    names, kinds = [], []
    for number, line in enumerate(map(str.strip, lines(data)), 1):
        if found := _ATTRIBUTE.match(line):
            names.append(_unquoted(found[1]))
            kinds.append(_KINDS.get(found[2].lower(), "text"))
        elif line.lower().startswith("@attribute"):
            raise InputError(f"line {number}: {quoted(line)} needs a name and a type")
        elif line.lower().startswith("@data") and names:
            return names, kinds, number
    raise InputError("is no ARFF file: it needs @attribute lines and then @data")


def _values(line: str, number: int, has_commas: bool) -> list[str]:
    if not _SPECIAL.search(line):
        values = [value.strip() for value in line.split("," if has_commas else None)]
    else:
        values, at = [], 0
        pattern = _BEFORE_COMMA if has_commas else _BEFORE_SPACE
        while found := pattern.match(line, at):
            if found[1].startswith("{"):
                form = "ARFF with row weights" if values else "sparse ARFF"
                raise InputError(f"line {number}: {form} is not supported; save it as plain ARFF")
            values.append(_unquoted(found[1].strip()))
            if not found[2]:
                break
            at = found.end()
        else:
            raise InputError(f"line {number}: a quotation mark is not closed where its value ends")
    if len(line) > (limit := csv.field_size_limit()) and max(map(len, values)) > limit:
        raise InputError(f"line {number}: a value is too long; the limit is {limit:,} characters")
    return values


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
