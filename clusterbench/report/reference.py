"""How fresh results differ from a folder of earlier ones, times and image bytes aside."""

import csv
import math
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from clusterbench.experiment.scored_runs import IDENTITY, ScoredRuns
from clusterbench.report.formats.csv import DIGITS, Grid, csv_field, table_grid
from clusterbench.report.formats.markdown import to_markdown
from clusterbench.report.publish import Publication
from clusterbench.report.runs import RUNS_FILE, runs_grid
from clusterbench.report.table import Cell, Row, Table

_ANYTHING = "\N{HOURGLASS}"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)+")


def differences(publication: Publication, folder: Path) -> list[str]:
    results = publication.results
    lines = list(_runs_differences(results, folder / RUNS_FILE))
    # Without all the data, the tables are bound to differ.
    if (results.runs["status"] == "unavailable").any():
        return lines
    for table in publication.all_tables:
        lines += csv_differences(table, folder / f"{table.name}.csv")
        lines += page_differences([table], folder / f"{table.name}.md")
        lines += _lacking_numbers([table], folder / f"{table.name}.tex")
    lines += page_differences(publication.all_tables, folder / "README.md")
    lines += _lacking_numbers(publication.all_tables, folder / "report.html")
    figures = [folder / f"{plot.name}.png" for plot in results.plots or []]
    return lines + [f"{path.name}: missing" for path in figures if not path.is_file()]


def csv_differences(table: Table, path: Path, only: Container[str] | None = None) -> list[str]:
    """With `only`, just the rows that start with one of those names are compared."""
    if not path.is_file():
        return [f"{path.name}: missing"]
    header, *rows = _read_csv(path)
    rows = [row for row in rows if only is None or row[0] in only]
    return list(_grid_differences(path.name, [header, *rows], table_grid(_without_times(table))))


def page_differences(tables: Sequence[Table], path: Path) -> list[str]:
    """Compare each table with the one under the same heading in a Markdown file."""
    if not path.is_file():
        return [f"{path.name}: missing"]
    sections = _markdown_tables(path.read_text(encoding="utf-8", errors="replace"))
    lines: list[str] = []
    for table in tables:
        for title, (fresh,) in _markdown_tables(to_markdown(_without_times(table))).items():
            stored = sections.get(title) or [[]]
            lines += _grid_differences(path.name, stored.pop(0), fresh)
    return lines


def _runs_differences(results: ScoredRuns, path: Path) -> Iterator[str]:
    """Rows are matched by what they are of, so that one more seed is one difference."""
    stored_header, *stored_rows = _read_csv(path)
    header, *rows = runs_grid(results)
    if stored_header != header:
        yield f"{path.name}: had the columns {stored_header}, now {header}"
        return
    width = len(IDENTITY)
    metrics = [*results.metrics.values(), *(one.metric for one in results.tuned.values())]
    ignored = ["message", *(one.name for one in metrics if one.varies_by_machine)]
    stored = {tuple(row[:width]): row for row in stored_rows}
    unavailable = {csv_field(row[0]) for row in rows if row[width] == "unavailable"}
    for row in rows:
        identity = tuple(map(csv_field, row[:width]))
        before = stored.pop(identity, None)
        if identity[0] in unavailable:
            continue
        if before is None or len(before) != len(row):
            yield f"{path.name}: {_name_run(identity)}: not in the reference"
            continue
        for column, old, new in zip(header, before, row, strict=True):
            if column not in ignored and not _same(old, new):
                yield f"{path.name}: {_name_run(identity)}: {_change(column, old, new)}"
    for identity in stored:
        if identity[0] not in unavailable:
            yield f"{path.name}: {_name_run(identity)}: only in the reference"


def _name_run(identity: Sequence[str]) -> str:
    return ", ".join(f"{name} {one}" for name, one in zip(IDENTITY, identity, strict=False) if one)


def _grid_differences(name: str, stored: Sequence[Sequence[str]], fresh: Grid) -> Iterator[str]:
    if list(map(len, stored)) != list(map(len, fresh)):
        yield f"{name}: the table has other rows or columns now"
        return
    label = ""
    for before, row in zip(stored, fresh, strict=True):
        label = str(row[0]) or label
        for index, (column, old, new) in enumerate(zip(fresh[0], before, row, strict=True)):
            # The sd of equal values is rounding noise, on the scale of the mean before it.
            scale = row[index - 1] if str(column).endswith(" sd") else 0
            if new != _ANYTHING and not _same(old, new, scale):
                yield f"{name}: {label}: {_change(column, old, new)}"


def _change(column: float | str, old: str, new: float | str) -> str:
    return f"{column} was {old}, now {csv_field(new)}"


def _same(stored: str, fresh: float | str, scale: float | str = 0) -> bool:
    """Equal as written, or a number that lay on the edge between two roundings."""
    if stored in (fresh, csv_field(fresh)):
        return True
    if isinstance(fresh, str) or isinstance(scale, str) or not math.isfinite(fresh):
        return False
    try:
        last_digit = 10.0 ** (Decimal(stored).adjusted() - DIGITS + 1)
        return abs(float(stored) - fresh) <= 0.51 * last_digit + 1e-14 * abs(scale)
    except (ArithmeticError, ValueError):
        return False


def _lacking_numbers(tables: Sequence[Table], path: Path) -> list[str]:
    """For LaTeX, whose layout depends on how wide the times are, and for HTML."""
    if not path.is_file():
        return [f"{path.name}: missing"]
    rows = [row[table.keys :] for table in tables for row in (*table.rows, *table.footer)]
    cells = [cell for row in rows for cell in row]
    fresh = Counter(_NUMBER.findall(" ".join(cell.text for cell in cells if not cell.timed)))
    stored = Counter(_NUMBER.findall(path.read_text(encoding="utf-8", errors="replace")))
    return [f"{path.name}: lacks {number}" for number in fresh - stored]


def _without_times(table: Table) -> Table:
    def mask(row: Row) -> Row:
        return [
            Cell(_ANYTHING, details=dict.fromkeys(cell.details, _ANYTHING)) if cell.timed else cell
            for cell in row
        ]

    return replace(table, rows=list(map(mask, table.rows)), footer=list(map(mask, table.footer)))


def _read_csv(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(filter(None, csv.reader(file))) or [[]]


def _markdown_tables(text: str) -> dict[str, list[list[list[str]]]]:
    """By heading, the cells of each table, without the rule under its header."""
    tables: dict[str, list[list[list[str]]]] = {}
    for section in re.split(r"^#+ ", text, flags=re.MULTILINE):
        title, *lines = section.split("\n")
        rows = [line[2:-2].split(" | ") for line in lines if line.startswith("| ")]
        if rows:
            tables.setdefault(title, []).append([rows[0], *rows[2:]])
    return tables
