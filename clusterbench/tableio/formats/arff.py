"""Weka's ARFF, full or sparse, and KEEL's dialect of it.

SciPy's reader has neither of those nor text attributes, and keeps neither cells nor lines.
"""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from scipy.sparse import csr_array

from clusterbench.errors import InputError, unknown_name
from clusterbench.tableio.limits import LIMITS, check_shape, check_sparse_shape
from clusterbench.tableio.lines import NumberedRow, lines, to_columns, to_utf8
from clusterbench.tableio.matrix import numbered_matrix
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.table import Kind, Matrix, UserTable, filled, quoted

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
_SPECIAL = re.compile(r"""['"%]""")
_FIRST_CATEGORY = re.compile(rf"\{{\s*({_QUOTED}|[^,}}]*)")
_WORD = rf"{_QUOTED}|[^\s,{{}}]++"
_ENTRY = re.compile(rf"(\d+)\s+({_WORD})")
_SPARSE_ROW = re.compile(
    rf"\{{((?:\s*\d{{1,9}}\s+(?:{_WORD})(?:\s*,|(?=\s*\}})))*+)\s*\}}\s*(?:%.*)?"
)
_WEIGHTED = re.compile(
    rf"""((?:{_QUOTED}|[^%'"])+)\{{\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*\}}\s*(?:%.*)?"""
)


@dataclass
class _Header:
    names: list[str] = field(default_factory=list)
    kinds: list[Kind] = field(default_factory=list)
    omitted: list[str] = field(default_factory=list)
    """What a sparse row means by leaving each attribute out: 0, or the first category."""
    roles: dict[str, list[str]] = field(default_factory=dict)
    """KEEL's lists of the attributes that are `input` and `output`."""
    n_lines: int = 0


def read_arff(raw: bytes, options: ReadOptions) -> UserTable:
    data, _ = to_utf8(raw, options.encoding)
    header = _read_header(data)
    first_rows = "".join(islice(lines(data), header.n_lines, header.n_lines + 100))
    has_commas = "," in re.sub(f"{_QUOTED}|%.*", "", first_rows)
    body = _without_weights(islice(enumerate(lines(data), 1), header.n_lines, None))
    if b"{" in data and re.search(rb"[\r\n][ \t]*\{", data):
        return _read_sparse(body, header)
    rows = ((number, _values(line, number, has_commas)) for number, line in body)
    return _table((row for row in rows if filled(row[1])), header, range(len(header.names)))


def _table(rows: Iterator[NumberedRow], header: _Header, attributes: Sequence[int]) -> UserTable:
    names, kinds = [header.names[i] for i in attributes], [header.kinds[i] for i in attributes]
    columns, place = to_columns(rows, len(names))
    nominal = [column for column, kind in enumerate(kinds) if kind == "categories"]
    outputs = [column for column in nominal if [names[column]] == header.roles.get("output")]
    return UserTable(
        columns,
        names,
        place,
        declared=dict(enumerate(kinds)),
        class_column=None if "output" in header.roles else max(nominal, default=None),
        label_column=max(outputs, default=None),
    )


def _read_header(data: bytes) -> _Header:
    header = _Header()
    for number, line in enumerate(map(str.strip, lines(data)), 1):
        if found := _ATTRIBUTE.match(line):
            header.names.append(_unquoted(found[1]))
            header.kinds.append(_KINDS.get(found[2].lower(), "text"))
            first = _FIRST_CATEGORY.match(line, found.end(2) - 1)
            zero = "0" if header.kinds[-1] == "numbers" else ""
            header.omitted.append(_unquoted(first[1].strip()) if first else zero)
        elif line.lower().startswith("@attribute"):
            raise InputError(f"line {number}: {quoted(line)} needs a name and a type")
        elif found := re.match(r"(?i)@(input|output)s?\s+(.+)", line):
            header.roles[found[1].lower()] = named = list(filter(None, _values(found[2], number)))
            if unknown := {*named} - {*header.names}:
                problem = unknown_name("attribute", min(unknown), header.names)
                raise InputError(f"line {number}: {problem}")
        elif line.lower().startswith("@data") and header.names:
            inputs, outputs = header.roles.get("input"), header.roles.get("output", [])
            for i, name in enumerate(header.names):
                is_no_input = name in outputs or (inputs and name not in inputs)
                if is_no_input and header.kinds[i] == "numbers":
                    header.kinds[i] = "no input"
            return replace(header, n_lines=number)
    raise InputError("is no ARFF file: it needs @attribute lines and then @data")


def _without_weights(body: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The lines with data. Equal weights change no clustering; others would."""
    first = None
    for number, line in body:
        if not (line := line.strip()) or line.startswith("%"):
            continue
        found = _WEIGHTED.fullmatch(line) if "{" in line[1:] else None
        weight = float(found[2]) if found else 1
        first = weight if first is None else first
        if weight != first:
            raise InputError(
                f"line {number}: ARFF with unequal row weights ({weight:g} here, {first:g} above) "
                "is not supported; remove the weights"
            )
        yield number, found[1].rstrip().removesuffix(",") if found else line


def _read_sparse(body: Iterable[tuple[int, str]], header: _Header) -> UserTable:
    """The numeric attributes make the matrix, but for an id or a class at either end."""
    names = header.names
    ends = [i for i in (0, len(names) - 1) if re.fullmatch("(?i)id|class|label|target", names[i])]
    numeric = [i for i, kind in enumerate(header.kinds) if kind == "numbers" and i not in ends]
    position = {attribute: at for at, attribute in enumerate(numeric)}
    others = [i for i in range(len(names)) if i not in position]
    values, indices, starts, rows = array("d"), array("i"), array("i", [0]), list[NumberedRow]()
    for number, line in body:
        entries = _entries(line, number, len(names))
        rows.append((number, [entries.pop(i, header.omitted[i]) for i in others]))
        try:
            values.extend([float("nan" if cell == "?" else cell) for cell in entries.values()])
        except ValueError as error:
            raise InputError(f"line {number}: {error}") from None
        indices.extend(map(position.__getitem__, entries))
        starts.append(len(values))
        check_sparse_shape(len(rows), len(numeric), len(values))
        check_shape(len(rows), len(others))
    numbers = [number for number, _ in rows]
    table = UserTable([], [], lambda row: f"line {numbers[row]}")
    if others:
        table = _table(iter(rows), header, others)
    if not numeric:
        return table
    matrix = numbered_matrix(csr_array((values, indices, starts), (len(rows), len(numeric))))
    return replace(table, matrix=Matrix(matrix.values, [names[i] for i in numeric]))


def _entries(line: str, number: int, width: int) -> dict[int, str]:
    """A row's values by their attributes. Sparse rows and full ones may be mixed."""
    if not line.startswith("{") and len(cells := _values(line, number)) == width:
        return dict(enumerate(cells))
    if not (row := _SPARSE_ROW.fullmatch(line)):
        raise InputError(f"line {number}: {quoted(line)} is no sparse row, like {{0 1.5, 7 2}}")
    pairs = _ENTRY.findall(row[1])
    entries = {int(index): _unquoted(value) for index, value in pairs}
    if len(entries) < len(pairs) or max(entries, default=0) >= width:
        raise InputError(f"line {number}: an index is repeated, or past the last, {width - 1:,}")
    return entries


def _values(line: str, number: int, has_commas: bool = True) -> list[str]:
    if not _SPECIAL.search(line):
        values = [value.strip() for value in line.split("," if has_commas else None)]
    else:
        values, at = [], 0
        pattern = _BEFORE_COMMA if has_commas else _BEFORE_SPACE
        while found := pattern.match(line, at):
            values.append(_unquoted(found[1].strip()))
            if not found[2]:
                break
            at = found.end()
        else:
            raise InputError(f"line {number}: a quotation mark is not closed where its value ends")
    if len(line) > (limit := LIMITS["characters in a cell"]) and max(map(len, values)) > limit:
        raise InputError(f"line {number}: a value is too long; the limit is {limit:,} characters")
    return ["?" if value == "<null>" else value for value in values] if "<" in line else values


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
