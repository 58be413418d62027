"""Excel workbooks."""

import datetime
import io
import math
import re
import zlib
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from clusterbench.errors import InputError, unknown_name
from clusterbench.tableio.arrow import Column, as_text, has_number_type, text_column
from clusterbench.tableio.layout import SAMPLE_ROWS, find_layout
from clusterbench.tableio.limits import LIMITS, check_limit, check_shape
from clusterbench.tableio.numbers import with_numbers
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.spelling import is_number
from clusterbench.tableio.table import UserTable

Rows = dict[int, Sequence[object]]
"""The rows that are not blank, by their numbers in the sheet."""

_FILLED_CELL = rb'c r="(?<=[<:]c r=")%b"[^>/]*>'
_NUMBERS = (float, int)
_DAMAGE = (BadZipFile, CalamineError, zlib.error, EOFError, OSError, RuntimeError, ValueError)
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
_PROFILE_SHEET = "Cluster profiles"


class Share(float):
    """A number that a sheet shows as a percentage."""


def read_workbook(raw: bytes, options: ReadOptions) -> UserTable:
    try:
        _check_size(raw)
        rows, notes = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(raw)), options.sheet)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"is not a readable xlsx workbook: {error}") from None
    numbers, cells = list(rows), list(rows.values())
    layout = find_layout(_sample(rows), options.header)
    columns = list(zip(*cells[layout.start :], strict=True))
    if not columns:
        raise InputError("has no rows of data")
    check_shape(len(columns[0]), len(columns))
    stored = [
        np.array([c if type(c) in _NUMBERS else np.nan for c in each], float) for each in columns
    ]
    return UserTable(
        [text_column(_as_text(column)) for column in columns],
        layout.header,
        lambda row: f"row {numbers[layout.start + row]}",
        notes + layout.notes,
        sheet_cells=list(columns),
        sheet_numbers=stored,
    )


def _check_size(raw: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far out could fill the memory."""
    with ZipFile(io.BytesIO(raw)) as archive:
        if not any(name.endswith("workbook.xml") for name in archive.namelist()):
            raise InputError("is a zip archive but no xlsx workbook; unpack it, or save it as xlsx")
        check_limit("bytes when unpacked", sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            if "worksheets/" not in name:
                continue
            sheet = archive.read(name)
            letters = set(re.findall(_FILLED_CELL % rb"([A-Z]+)\d{1,12}", sheet))
            width = max(map(_column_number, letters), default=1)
            # A row whose number has fewer digits is within the limit.
            n_digits = len(str(LIMITS["cells in a sheet"] // width))
            far_rows = re.findall(_FILLED_CELL % (rb"[A-Z]+(\d{%d,12})" % n_digits), sheet)
            check_limit("cells in a sheet", max(map(int, far_rows), default=0) * width)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters[:9])))


def _choose_sheet(book: CalamineWorkbook, wanted: str | None) -> tuple[Rows, list[str]]:
    names = book.sheet_names
    if wanted is not None:
        name = ({str(i): name for i, name in enumerate(names, 1)} | {n: n for n in names}).get(
            wanted
        )
        if name is None:
            raise InputError(unknown_name("sheet", wanted, names))
        return _rows(book, name), []
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    visible[1:] = [name for name in visible[1:] if name != _PROFILE_SHEET]  # We wrote that one.
    if len(visible) == 1:
        return _rows(book, visible[0]), []
    for name in visible:
        if _is_table(rows := _rows(book, name)):
            others = ", ".join(repr(other) for other in visible if other != name)
            return rows, [f"Read the sheet {name!r}. The option `sheet` chooses another: {others}."]
    raise InputError("has no sheet with a table of numbers; choose one with the option `sheet`")


def _sample(rows: Rows) -> dict[int, list[str]]:
    return {number: _as_text(rows[number]) for number in islice(rows, SAMPLE_ROWS)}


def _is_table(rows: Rows) -> bool:
    sample = _sample(rows).values()
    return sum(any(map(is_number, row)) for row in sample) >= max(2, len(sample) / 2)


def _rows(book: CalamineWorkbook, name: str) -> Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    first = sheet.start[0] + 1 if sheet.start else 1
    return {
        number: row
        for number, row in enumerate(sheet.to_python(), first)
        if any(not isinstance(cell, str) or cell.strip() for cell in row)
    }


def _as_text(row: Iterable[object]) -> list[str]:
    return [repr(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in row]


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
            too_long = np.flatnonzero(pc.utf8_length(text).to_numpy() > _CELL_LENGTH)
            if len(too_long):
                refuse(f"{limit}, and {table.where(int(too_long[0]), index)} has more")


def _as_written(column: Column) -> Column:
    """Bytes are spelt as Python spells them, which takes more room than Arrow's text."""
    if column.type in (pa.binary(), pa.large_binary()):
        return text_column(list(map(str, column.to_pylist())))
    return as_text(column)


def write_xlsx(
    table: UserTable, name: str, clusters: Column, path: Path, profiles: Sequence[Sequence[object]]
) -> None:
    columns = table.sheet_cells or [_cells(*column) for column in with_numbers(table)]
    header: list[Sequence[object]] = [] if table.header is None else [[*table.header, name]]
    rows = [*header, *zip(*columns, clusters.to_pylist(), strict=True)]
    # On a full disk, an archive left half-written in a file would fail again as it is collected.
    archive = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        settings = {"constant_memory": True, "remove_timezone": True, "tmpdir": folder}
        try:
            with Workbook(archive, settings) as book:
                _fill_sheet(book, rows, has_header=bool(header))
                if profiles:
                    _fill_profile_sheet(book, profiles[:_SHEET_ROWS])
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


def _fill_profile_sheet(book: Any, rows: Sequence[Sequence[object]]) -> None:
    """Long headings and descriptions wrap."""
    sheet = book.add_worksheet(_PROFILE_SHEET)
    plain = book.add_format({"text_wrap": True, "valign": "top"})
    share = book.add_format({"num_format": "0.0%", "valign": "top"})
    for column, below in enumerate(zip(*rows[1:], strict=True)):
        is_prose = any(isinstance(cell, str) and " " in cell for cell in below)
        look = share if isinstance(below[-1], Share) else plain
        sheet.set_column(column, column, 70 if is_prose else 16, look)
    sheet.set_row(0, None, book.add_format({"bold": True, "text_wrap": True, "bottom": 1}))
    sheet.freeze_panes(1, 1)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            _write_cell(sheet, row, column, cell, {})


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
