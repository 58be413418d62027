"""A table, apart from any format. All of its text is plain: each format escapes it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from clusterbench.report.numbers import UNDEFINED


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None
    """The number behind the text, NaN for a gap. It aligns the column right, and goes in CSV."""
    bold: bool = False
    remark: str = ""
    """Follows the text in brackets, such as 29/30."""
    details: Mapping[str, float | str] = field(default_factory=dict)
    """What CSV gives in place of the value, a column each, such as the mean and the sd."""
    timed: bool = False
    """Whether it depends on measured times, and so differs from run to run."""
    second: bool = False
    """Whether it is the second best, which is underlined where a format can."""

    @property
    def content(self) -> float | str:
        """What a program wants of it: the number, or else the text."""
        return self.full_text if self.value is None else self.value

    @property
    def full_text(self) -> str:
        return f"{self.text} ({self.remark})" if self.remark else self.text


Row = Sequence[Cell]
GAP = Cell(UNDEFINED, math.nan)


def mark_best(cells: Row, higher_is_better: bool | None) -> list[Cell]:
    """Cells with the same text share a place. A shared first place leaves no second."""
    values = {cell.text: cell.value for cell in cells if cell.value is not None}
    texts = [cell.text for cell in cells if not math.isnan(values.get(cell.text, math.nan))]
    if len(texts) < 2 or higher_is_better is None:
        return list(cells)
    best, second, *others = sorted(texts, key=values.__getitem__, reverse=higher_is_better)
    has_second = bool(others) and second != best
    return [
        replace(cell, bold=cell.text == best, second=has_second and cell.text == second)
        for cell in cells
    ]


@dataclass(frozen=True)
class Table:
    name: str
    """The name of its files, without a suffix."""
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    keys: int = 1
    """How many leading columns name a row. Rows that differ only in the last form a group."""
    footer: Sequence[Row] = ()
    """Closing rows, which sum up the others."""
    bold_means: str = "the best"
    note_without_sd: str = ""
    """If set, a page too narrow for the sd may leave it out, with this as the first of `notes`."""

    def cells(self, column: int) -> list[Cell]:
        return [row[column] for row in (*self.rows, *self.footer)]

    def is_numeric(self, column: int) -> bool:
        return any(cell.value is not None for cell in self.cells(column))

    def groups(self, part: Sequence[int] = ()) -> Iterator[list[Row]]:
        """The rows between two rules. Only a group's first row names the group.

        A `part` (see `split`) with nothing in the footer goes without it.
        """
        shared = self.keys - 1
        has_footer = not part or any(row[i].text for row in self.footer for i in part[self.keys :])
        for rows in (self.rows, self.footer if has_footer else ()):
            for _, (first, *others) in groupby(rows, lambda row: [c.text for c in row[:shared]]):
                yield [first, *([Cell()] * shared + list(row[shared:]) for row in others)]

    def all_notes(self, bold: str = "Bold", second: str = "underlining") -> list[str]:
        """The notes, led by the meaning of the marks that cells have, as a format names them."""
        cells = [cell for row in (*self.rows, *self.footer) for cell in row]
        legend = f"{bold} marks {self.bold_means}"
        legend += f", {second} the second best" * any(cell.second for cell in cells)
        return [f"{legend}."] * any(cell.bold for cell in cells) + list(self.notes)

    def split(self, widths: Sequence[float], room: float) -> list[list[int]]:
        """Share the columns among as few parts as fit in `room`. Each repeats the keys."""
        keys, others = list(range(self.keys)), range(self.keys, len(self.columns))

        def fill(most: int) -> list[list[int]]:
            parts = [keys.copy()]
            for column in others:
                taken = len(parts[-1]) - self.keys
                fits = sum(widths[i] for i in parts[-1]) + widths[column] <= room
                if taken and (taken == most or not fits):
                    parts.append(keys.copy())
                parts[-1].append(column)
            return parts

        fullest = fill(len(others))
        even = fill(math.ceil(len(others) / len(fullest)))
        return even if len(even) == len(fullest) else fullest
