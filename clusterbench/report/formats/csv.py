"""Tables for programs and spreadsheets: twelve digits, one value a column."""

import csv
import io
import math
from collections.abc import Sequence

from clusterbench.report.table import Table

DIGITS = 12
"""More would show the rounding noise of one machine, and `--check` could not hold them."""

Grid = Sequence[Sequence[float | str]]


def to_csv(table: Table) -> str:
    return grid_to_csv(table_grid(table))


def grid_to_csv(grid: Grid) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(csv_field, row) for row in grid)
    return text.getvalue()


def table_grid(table: Table) -> Grid:
    columns: list[list[float | str]] = []
    for index, title in enumerate(table.columns):
        cells = table.cells(index)
        details = dict.fromkeys(name for cell in cells for name in cell.details)
        for name in details:
            columns.append([f"{title} {name}", *(cell.details.get(name, "") for cell in cells)])
        if not details:
            columns.append([title, *(cell.content for cell in cells)])
    return list(zip(*columns, strict=True))


def csv_field(content: float | str) -> str:
    if isinstance(content, str):  # A spreadsheet must not run it as a formula.
        return f"'{content}" if content.lstrip().startswith(("=", "+", "-", "@")) else content
    return "" if math.isnan(content) else f"{content:.{DIGITS}g}"
