"""Excel workbooks."""

import io
import re
import zlib
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from clusterbench.errors import InputError, unknown_name
from clusterbench.tableio.arrow import Column, from_numpy, from_strings
from clusterbench.tableio.layout import SAMPLE_ROWS, find_layout
from clusterbench.tableio.limits import LIMITS, check_limit, check_shape
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.spelling import is_number
from clusterbench.tableio.table import UserTable

Rows = dict[int, Sequence[object]]
"""The rows that are not blank, by their numbers in the sheet."""

_FILLED_CELL = rb'c r="(?<=[<:]c r=")%b"[^>/]*>'
_NUMBERS = (float, int)
_DAMAGE = (BadZipFile, CalamineError, zlib.error, EOFError, OSError, RuntimeError, ValueError)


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
        list(map(_text_column, columns, stored)),
        layout.header,
        lambda row: f"row {numbers[layout.start + row]}",
        notes + layout.notes,
        sheet_cells=list(columns),
        sheet_numbers=stored,
    )


def _text_column(cells: Sequence[object], numbers: np.ndarray) -> Column:
    """Arrow spells numbers as Python does, and far faster, until either turns to exponents."""
    is_other = ~((np.abs(numbers) >= 1e-4) & (np.abs(numbers) < 1e9))
    others = from_strings(_as_text(compress(cells, is_other.tolist())))
    text = from_numpy(numbers).cast(pa.string())
    return pa.chunked_array([pc.replace_with_mask(text, from_numpy(is_other), others)])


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
