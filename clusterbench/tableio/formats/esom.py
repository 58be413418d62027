"""The ESOM files that FCPS comes in: .lrn for features, and .cls for classes, joined by keys."""

from collections.abc import Sequence
from dataclasses import replace

from clusterbench.errors import InputError
from clusterbench.tableio.arrow import text_column
from clusterbench.tableio.lines import NumberedRow, check_row_count, text_lines, to_columns
from clusterbench.tableio.table import Kind, UserTable

_KINDS: dict[str, Kind] = {"9": "the index", "1": "numbers", "3": "categories"}


def read_lrn(raw: bytes, encoding: str | None) -> UserTable:
    head, rows = _split(raw, encoding)
    if len(head) < 3 or head[1] != str(len(types := head[2].split())):
        raise InputError(
            "is no .lrn file: its lines with % must give the number of rows, the number of "
            "columns, and each column's type. A .cls file belongs in `label_files`"
        )
    names = head[3].split("\t" if "\t" in head[3] else None) if head[3:] else None
    if names and len(names) != len(types):
        raise InputError(f"names {len(names):,} columns, but gives the types of {len(types):,}")
    columns, place = to_columns(iter(rows), len(types))
    return UserTable(
        columns,
        names,
        place,
        declared={i: _KINDS.get(kind, "no input") for i, kind in enumerate(types)},
        label_column=types.index("3") if "3" in types else None,
        keys=columns[types.index("9")].to_pylist() if "9" in types else None,
    )


def read_cls(raw: bytes, keys: Sequence[str] | None) -> list[str]:
    """The class of each key. Data without keys can only be paired with keys that count rows."""
    classes: dict[str, str] = {}
    for number, row in _split(raw, None)[1]:
        if len(row) != 2 or row[0] in classes:
            raise InputError(f"line {number}: needs a key that no other line has, and a class")
        classes[row[0]] = row[1]
    if keys is None:
        first = 0 if "0" in classes else 1
        keys = list(map(str, range(first, first + len(classes))))
        if keys != list(classes):
            raise InputError("its keys do not count the rows, so the data must be its .lrn file")
    if (absent := next((key for key in keys if key not in classes), None)) is not None:
        raise InputError(f"has no class for the key {absent!r}")
    if len(set(keys)) < len(keys):
        raise InputError("cannot be paired with rows whose keys repeat")
    return [classes[key] for key in keys]


def with_cls(table: UserTable, raw: bytes, name: str) -> UserTable:
    """The table of a .lrn file, with the classes from the .cls file beside it."""
    classes = read_cls(raw, table.keys)
    if len(classes) != table.n_rows:
        raise InputError(f"has {len(classes):,} classes for {table.n_rows:,} rows")
    return replace(
        table,
        columns=[*table.columns, text_column(classes)],
        header=[*table.names, table.free_name("class")],
        label_column=len(table.columns),
        notes=[f"Read the classes from {name}."],
    )


def _split(raw: bytes, encoding: str | None) -> tuple[list[str], list[NumberedRow]]:
    """The lines of the header, without their %, and the rows."""
    head, rows = [], []
    for number, line in text_lines(raw, encoding):
        if line.startswith("%"):
            head.append(line[1:].strip())
        elif not line.startswith("#"):
            rows.append((number, line.split()))
    if head:
        check_row_count(head[0], len(rows))
    return head, rows
