"""The column of true classes."""

import math
import re
import unicodedata

import numpy as np
import pyarrow.compute as pc

from clusterbench.datasets.account import HOLDS_CLASSES
from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio.arrow import as_text, has_number_type
from clusterbench.tableio.limits import LIMITS, check_limit
from clusterbench.tableio.numbers import Numbers
from clusterbench.tableio.table import UserTable, plain

_CLASS_NAME = re.compile(r"(?i)(true|class|target)?[ _.-]?(class(es)?|labels?|target)")
_MOST_GUESSED_CLASSES = 100


def guess_label(
    table: UserTable, numbers: dict[int, Numbers], records: np.ndarray, may_choose: bool
) -> tuple[int | None, dict[int, str]]:
    """The column to take the classes from, and why each that looks like one is no feature.

    A guess never costs a record, so a column with a class missing is not taken.
    """
    found = [
        column
        for column in numbers
        if _CLASS_NAME.fullmatch(table.names[column])
        and table.declared.get(column) != "the target of a regression"
        and _has_few_values(table, column, numbers[column], records)
    ]
    sign = "its name"
    if may_choose and not found and table.class_column in numbers:
        found, sign = [table.class_column], "its place as the last nominal attribute"
    if len(found) != 1 or not may_choose:
        return None, dict.fromkeys(found, "it seems to hold classes, which `label` can choose")
    column = found[0]
    unknown = _class_names(table, column)[0] == ""
    if not len(numbers[column].words):  # among numbers, NA is no class
        unknown |= np.isnan(numbers[column].values)
    if (unknown := unknown & records).any():
        place = table.place(int(unknown.argmax()))
        advice = "To use them, name it in `label` and set `missing` to drop"
        return None, {column: f"it seems to hold classes, but {place} has none. {advice}"}
    return column, {column: f"{HOLDS_CLASSES}, to judge by {sign}"}


def _has_few_values(table: UserTable, column: int, numbers: Numbers, records: np.ndarray) -> bool:
    """A few words or whole numbers, unlike a `target` that is a price."""
    values = numbers.values[records & ~np.isnan(numbers.values)]
    names = pc.unique(as_text(table.columns[column]).filter(records))
    n_distinct = len(names) if len(numbers.words) else len(np.unique(values))
    n_records = int(records.sum())
    return (
        1 < n_distinct <= min(_MOST_GUESSED_CLASSES, 2 * math.sqrt(n_records), n_records / 2)
        and (column in table.categories or bool((values == np.floor(values)).all()))
        and pc.max(pc.utf8_length(names)).as_py() <= LIMITS["characters in a class name"]
    )


def read_classes(
    table: UserTable, column: int, records: np.ndarray, missing: str
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Every row's class as text, the records that have one, and notes. "NA" is a class."""
    classes, notes = _class_names(table, column)
    if (unknown := records & (classes == "")).any():
        row = int(unknown.argmax())
        first = table.where(row, column)
        if missing == "refuse":
            fault = "unknown" if table.cell(row, column).strip() else "empty"
            raise InputError(
                f"{first}: the class is {fault}. Mend the cell, or set the option `missing` to drop"
            )
        dropped = count(int(unknown.sum()), "row")
        notes.append(f"Dropped {dropped} without a class. The first is {first}.")
    return classes, records & ~unknown, notes


def _class_names(table: UserTable, column: int) -> tuple[np.ndarray, list[str]]:
    """Each row's class, empty if it is unknown, and notes on the spellings that were merged."""
    text = as_text(table.columns[column])
    distinct = pc.unique(text)
    unknown = "nan" if has_number_type(table.columns[column]) else "?"
    names = ["" if name == unknown else name for name in map(plain, distinct.to_pylist())]
    check_limit("characters in a class name", max(map(len, names)))
    key = str if table.declared.get(column) == "categories" else without_spelling
    first_spelling: dict[str, str] = {}
    merged = [first_spelling.setdefault(key(name), name) for name in names]
    notes = [
        f"Took {name!r} and {first!r} for one class."
        for name, first in zip(names, merged, strict=True)
        if name != first
    ]
    return np.array(merged)[pc.index_in(text, value_set=distinct).to_numpy()], notes[:5]


def without_spelling(name: str) -> str:
    """1 and 1.0 are one class, as are Retail and retail., but in codes like Aa the case counts."""
    if whole := re.fullmatch(r"\+?(-?\d+)(\.0*|,00?)?", name):
        return whole[1]
    word = unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
    is_code = len(word) < 3 or name[1:] not in (name[1:].lower(), name[1:].upper())
    return name if is_code else word
