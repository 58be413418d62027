"""A user's table as it was written, whatever the format."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, zip_longest
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from clusterbench.errors import InputError, unknown_name
from clusterbench.tableio.arrow import Column, as_text

Kind = Literal[
    "numbers",
    "categories",
    "text",
    "dates or times",
    "lists",
    "the index",
    "no input",
    "the target of a regression",
]


class Matrix(NamedTuple):
    values: np.ndarray | csr_array
    names: list[str]


@dataclass(frozen=True)
class TextStyle:
    separator: str = ","
    encoding: str = "utf-8"
    newline: str = "\n"


@dataclass(frozen=True, eq=False)
class UserTable:
    columns: list[Column]
    """Text, unless the format has types. There is at least one row."""
    header: list[str] | None
    place: Callable[[int], str] = field(default=lambda row: f"row {row + 1}")
    """Where the user finds a row, such as "line 12"."""
    notes: list[str] = field(default_factory=list)
    style: TextStyle = TextStyle()
    decimal: str | None = None
    """The decimal mark, if the user has named it."""
    declared: Mapping[int, Kind] = field(default_factory=dict)
    """What the file itself says that its columns hold."""
    class_column: int | None = None
    """Where the format keeps the classes by custom."""
    label_column: int | None = None
    """The column that the file itself declares to hold the classes."""
    matrix: Matrix | None = None
    """The features, if the file holds them as one matrix. `columns` are then only the others."""
    vector_columns: Sequence[int] = ()
    """The columns that `matrix` was unpacked from, if any."""
    keys: list[str] | None = None
    """What another file calls the rows."""
    has_types: bool = False
    """Whether the file gives each column a type, so that text in it is meant as text."""
    sheet_cells: list[Sequence[object]] | None = None
    """Of a workbook, where each cell has a type of its own: the columns with those types."""
    sheet_numbers: Sequence[np.ndarray] = ()
    """The cells of those columns that are numbers, with NaN for the others."""

    @property
    def n_rows(self) -> int:
        return self.matrix.values.shape[0] if self.matrix else len(self.columns[0])

    @cached_property
    def categories(self) -> frozenset[int]:
        """Columns that the file declares to be no measurements."""
        return frozenset(column for column, kind in self.declared.items() if kind != "numbers")

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column: its heading, or else its number."""
        headings = [plain(cell.removeprefix("# ")) for cell in self.header or []]
        taken, names = set(headings), dict[str, None]()
        for number, (_, heading) in enumerate(zip_longest(self.columns, headings), 1):
            name = heading or str(number)
            while name in names or (name != heading and name in taken):
                name = f"{name} (column {number})" if heading else f"column {name}"
            names[name] = None
        return list(names)

    def find(self, name: str) -> int:
        for fold in (str, str.casefold):
            folded = [fold(known) for known in self.names]
            if folded.count(fold(plain(name))) == 1:
                return folded.index(fold(plain(name)))
        if self.header is None and not self.matrix:
            raise InputError(
                f"has no column {name!r}: without a header, its columns are named "
                f"1 to {len(self.columns)}"
            )
        in_matrix = self.matrix.names[:10_000] if self.matrix else []
        raise InputError(unknown_name("column", name, self.names + in_matrix))

    def free_name(self, wanted: str) -> str:
        taken = {
            name.casefold() for name in self.names + (self.matrix.names if self.matrix else [])
        }
        names = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
        return next(name for name in names if name not in taken)

    def cell(self, row: int, column: int) -> str:
        return as_text(self.columns[column][row : row + 1])[0].as_py()

    def where(self, row: int, column: int) -> str:
        return f"{self.place(row)}, column {self.names[column]!r}"


def plain(name: str) -> str:
    """A name without the differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 50 else f"{cell[:47]}...")


def filled(row: Sequence[str]) -> bool:
    return any(map(str.strip, row))
