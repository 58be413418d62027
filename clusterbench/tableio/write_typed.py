"""Output in formats whose cells have types: xlsx and Parquet."""

import datetime
import io
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clusterbench.errors import InputError
from clusterbench.tableio.arrow import (
    Column,
    as_text,
    contains,
    from_strings,
    has_number_type,
    matches,
    to_numpy,
    with_nulls,
)
from clusterbench.tableio.numbers import read_numbers
from clusterbench.tableio.spelling import SYMBOLS
from clusterbench.tableio.table import UserTable

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767
_LARGEST_EXACT = 10**15
_FIRST_DAY = datetime.date(1900, 3, 1).toordinal()
"""Excel has no dates before 1900, and takes that year for a leap year."""
_MEASURED_ROWS, _WIDEST = 1_000, 40
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def check_fits_sheet(table: UserTable, out: Path) -> None:
    def refuse(excess: str) -> NoReturn:
        raise InputError(f"{out}: a sheet holds at most {excess}; write .csv or .parquet")

    if table.n_rows >= _SHEET_ROWS or len(table.columns) >= _SHEET_COLUMNS:
        refuse(f"{_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns")
    limit = f"{_CELL_LENGTH:,} characters in a cell"
    if any(len(heading) > _CELL_LENGTH for heading in table.header or []):
        refuse(f"{limit}, and a heading has more")
    for index, column in enumerate(table.columns):
        if not has_number_type(column):
            text = _as_written(column)
            too_long = np.flatnonzero(to_numpy(pc.utf8_length(text)) > _CELL_LENGTH)
            if len(too_long):
                refuse(f"{limit}, and {table.where(int(too_long[0]), index)} has more")


def _as_written(column: Column) -> Column:
    """Bytes are spelt as Python spells them, which takes more room than Arrow's text."""
    if column.type in (pa.binary(), pa.large_binary()):
        return pa.chunked_array([from_strings(list(map(str, column.to_pylist())))])
    return as_text(column)


def write_xlsx(table: UserTable, name: str, clusters: Column, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    columns = table.sheet_cells or [_cells(*column) for column in _with_numbers(table)]
    header: list[Sequence[object]] = [] if table.header is None else [[*table.header, name]]
    rows = [*header, *zip(*columns, clusters.to_pylist(), strict=True)]
    # On a full disk, an archive left half-written in a file would fail again as it is collected.
    archive = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        settings = {"constant_memory": True, "remove_timezone": True, "tmpdir": folder}
        try:
            with Workbook(archive, settings) as book:
                _fill_sheet(book, rows, has_header=bool(header))
        except FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(archive.getbuffer())


def _fill_sheet(book: Any, rows: Sequence[Sequence[object]], has_header: bool) -> None:
    sheet = book.add_worksheet()
    formats = {kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
    for column, sample in enumerate(zip(*rows[:_MEASURED_ROWS], strict=True)):
        sheet.set_column(column, column, _width(sample))
    if has_header:
        sheet.freeze_panes(1, 0)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            _write_cell(sheet, row, column, cell, formats)


def _width(cells: Sequence[object]) -> int:
    """In too narrow a column, a date shows as ### and a long number as 8E+09."""
    lengths = (len(f"{cell:.11g}" if isinstance(cell, float) else str(cell)) for cell in cells)
    return min(max(7, *lengths), _WIDEST) + 2


def _cells(column: Column, numbers: np.ndarray | None) -> list[object]:
    if isinstance(column.type, pa.ExtensionType):  # a period would be written as its number
        column = as_text(column)
    try:
        cells = column.to_pylist()
    except (ValueError, OverflowError):  # times that Python cannot hold
        cells = as_text(column).to_pylist()
    if numbers is None:
        return cells
    return [cell if math.isnan(n) else n for cell, n in zip(cells, numbers.tolist(), strict=True)]


def _write_cell(sheet: Any, row: int, column: int, cell: object, formats: dict[type, Any]) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif (isinstance(cell, (float, Decimal)) and math.isfinite(cell)) or (
        isinstance(cell, int) and abs(cell) < _LARGEST_EXACT
    ):
        sheet.write_number(row, column, cell)
    elif isinstance(cell, datetime.date) and cell.toordinal() < _FIRST_DAY:
        sheet.write_string(row, column, str(cell))
    elif kind := next((kind for kind in formats if isinstance(cell, kind)), None):
        sheet.write_datetime(row, column, cell, formats[kind])
    elif cell is not None and cell != "":
        sheet.write_string(row, column, str(cell))  # never a formula or a link


def write_parquet(table: UserTable, name: str, clusters: Column, path: Path) -> None:
    from pyarrow.parquet import write_table

    columns = [*(_one_type(*column) for column in _with_numbers(table)), clusters]
    names = [*table.names, name]
    repetitive = list(compress(names, map(_suits_dictionary, columns)))
    with path.open("wb") as file:  # Arrow's own errors would name the scratch file.
        write_table(pa.Table.from_arrays(columns, names), file, use_dictionary=repetitive)


def _suits_dictionary(column: Column) -> bool:
    """Trying one on measurements that all differ would take most of the time of writing."""
    sample = column[:_MEASURED_ROWS]
    return column.type != pa.float64() or len(pc.unique(sample)) < 0.9 * len(sample)


def _one_type(column: Column, numbers: np.ndarray | None) -> Column:
    """The column as numbers if that loses no cell, and otherwise as it is."""
    if numbers is None or matches(column, r"\S", among=np.isnan(numbers)).any():
        return column
    typed = with_nulls(numbers, ~np.isnan(numbers))
    is_whole = not contains(column, b".") and matches(column, r"^\s*[-+]?\d*\s*$").all()
    return typed.cast(pa.int64()) if is_whole else typed


def _with_numbers(table: UserTable) -> Iterator[tuple[Column, np.ndarray | None]]:
    """Each column and, if it is text that spells numbers, those that can stand for their cells."""
    texts = [i for i, column in enumerate(table.columns) if column.type == pa.string()]
    spelt = [] if table.has_types else [i for i in texts if i not in table.categories]
    numbers, _ = read_numbers(table, spelt)
    for i, column in enumerate(table.columns):
        found = numbers.get(i)
        if found is None or found.ambiguous is not None or 2 * len(found.words) > table.n_rows:
            yield column, None
        else:
            yield column, np.where(_say_more(column, found.values), np.nan, found.values)


def _say_more(text: Column, values: np.ndarray) -> np.ndarray:
    """As a number, 007 would lose its zeros, a long id its last digits, and 5% its sign."""
    may = None
    if not contains(text, f" \t\r\n\f{SYMBOLS}".encode()):
        is_long = to_numpy(pc.binary_length(text)) >= 16
        may = to_numpy(pc.starts_with(text, "0")) | (is_long & (values == np.floor(values)))
    return matches(text, rf"^\s*(0\d|-?\d{{16,}}\s*$)|{SYMBOLS}", among=may)
