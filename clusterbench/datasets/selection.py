"""Which of a table's columns are clustered on, and why not the others."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from clusterbench.datasets.account import (
    HOLDS_CLASSES,
    NAMED_IN_DROP,
    NOT_IN_COLUMNS,
    list_reasons,
)
from clusterbench.datasets.categories import (
    CategoryChoice,
    are_most_of_table,
    found_categories,
    named_categories,
)
from clusterbench.datasets.classes import guess_label
from clusterbench.datasets.prepare import dense
from clusterbench.errors import InputError
from clusterbench.tableio.columns import may_be_id, why_left_out
from clusterbench.tableio.numbers import Numbers, read_numbers
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.rows import find_margins, find_records
from clusterbench.tableio.table import Matrix, UserTable, quoted

_NOT_A_VECTOR = "it is not among the vectors; `columns` can add it"
_FEW_CATEGORIES = "categories count only if they are most of the table, or with `categories=True`"


@dataclass(frozen=True, eq=False)
class Selection:
    features: Matrix
    categories: list[int]
    label: int | None
    left_out: dict[str, str]
    records: np.ndarray
    """Which rows are records, and not headings, totals or notes."""
    notes: list[str]


def with_label_column(table: UserTable, label: str | None) -> UserTable:
    """If the classes lie in the table's matrix, they become an ordinary column too."""
    if not table.matrix or label not in table.matrix.names:
        return table
    values, names = table.matrix
    column = pa.chunked_array([dense(values[:, [names.index(label)]]).ravel()])
    return replace(table, columns=[*table.columns, column], header=[*table.names, label])


def select_columns(
    table: UserTable, options: ReadOptions, choice: CategoryChoice | None
) -> Selection:
    """Without a `choice`, only numbers are clustered on. A matrix loses no column unasked."""
    dropped, named = _find(table, options.drop), _find(table, options.columns)
    categories = _find(table, list(choice.named)) if choice else []
    label = None if options.label is None else table.find(options.label)
    _refuse_conflicts(table, options, choice)
    if choice and table.matrix and (both := {*choice.named} & {*table.matrix.names}):
        raise InputError(f"the column {min(both)!r} is part of a matrix, so it is no category")
    reasons = dict.fromkeys(dropped, NAMED_IN_DROP)
    own = table.label_column
    if (
        own is not None
        and own not in dropped + named + categories
        and (label is None or table.matrix)
    ):
        label = own if label is None else label
        reasons[own] = HOLDS_CLASSES
    if options.label is not None:
        reasons[table.find(options.label)] = f"{HOLDS_CLASSES} (`label`)"

    is_automatic = bool(table.matrix) or not named
    others = [i for i in range(len(table.columns)) if i not in table.vector_columns]
    free = [i for i in others if i not in reasons and i not in named and i not in categories]
    readable = [i for i in free if not table.matrix or table.declared.get(i) != "lists"]
    numbers, _ = read_numbers(table, named + (readable if is_automatic else []))
    records, notes = np.ones(table.n_rows, bool), list[str]()
    if not table.matrix and numbers:
        records, notes = find_records(table, numbers)
    unnamed = {i: each for i, each in numbers.items() if i not in named}
    used = {i: numbers[i] for i in named if i not in categories}
    if choice:
        categories += named_categories(table, used, records, choice)
        used = {i: each for i, each in used.items() if i not in categories}
    for column, each in used.items():
        if np.isnan(each.values[records]).all():
            raise InputError(f"the column {table.names[column]!r} holds no numbers")

    if not table.matrix:
        margins = find_margins(table, unnamed, records)
        reasons |= dict.fromkeys(margins, "it holds the rows' totals")
    guess, class_reasons = guess_label(table, unnamed, records, may_choose=label is None)
    label, reasons = guess if label is None else label, reasons | class_reasons
    unnamed = {i: each for i, each in unnamed.items() if i not in reasons}
    for column, each in unnamed.items():
        if reason := why_left_out(table, column, each, records):
            reasons[column] = reason
        elif not table.matrix:
            used[column] = each
    if choice and (choice.use or (choice.use is None and not table.matrix)):
        found = found_categories(table, unnamed, records)
        measurements = [each.values for each in used.values()]
        if choice.use or (found and are_most_of_table(len(found + categories), measurements)):
            categories += found
        else:
            reasons |= dict.fromkeys(found, _FEW_CATEGORIES)

    left_out = {
        table.names[i]: reasons.get(i, _NOT_A_VECTOR if table.matrix else NOT_IN_COLUMNS)
        for i in others
        if i not in used and i not in categories
    }
    features = join_features(table, _kept_of_matrix(table, options, left_out), used)
    if not features.names and not categories:
        raise InputError(
            f"has no column of measurements to cluster on{list_reasons(left_out)}"
            + ". The option `columns` overrides the choice" * (not table.matrix)
        )
    if not named and 0 in used and may_be_id(used[0].values[records]):
        notes.append(
            f"Clustered on the column {table.names[0]!r}, whose whole numbers rise from row to "
            "row. If it is an id, leave it out with the option `drop`."
        )
    return Selection(features, sorted(categories), label, left_out, records, notes)


def join_features(table: UserTable, kept: list[int], numbers: dict[int, Numbers]) -> Matrix:
    """These columns of the table's matrix, and then its columns of numbers."""
    values, names = table.matrix or Matrix(np.empty((table.n_rows, 0)), [])
    if kept != list(range(len(names))):
        values, names = values[:, kept], [names[i] for i in kept]
    for column, each in numbers.items():
        _refuse_ambiguity(table, column, each)
    added = [each.values[:, None] for each in numbers.values()]
    if sparse.issparse(values):
        values = sparse.hstack([values, *added], format="csr") if added else values
    else:
        values = np.ascontiguousarray(np.hstack([values, *added]) if added else values)
    return Matrix(values, names + [table.names[column] for column in numbers])


def _find(table: UserTable, names: list[str]) -> list[int]:
    """The named columns, other than those of the table's matrix."""
    in_matrix = set(table.matrix.names) if table.matrix and names else ()
    return list(dict.fromkeys(table.find(name) for name in names if name not in in_matrix))


def _refuse_conflicts(
    table: UserTable, options: ReadOptions, choice: CategoryChoice | None
) -> None:
    in_matrix = set(table.matrix.names) if table.matrix and options.columns else ()

    def spelt(names: list[str]) -> set[str]:
        return {*names} & {*in_matrix} | {table.names[i] for i in _find(table, names)}

    wanted = {"columns": options.columns, "as_category": list(choice.named) if choice else []}
    unwanted = {"label": [] if options.label is None else [options.label], "drop": options.drop}
    for option, names in wanted.items():
        for other, other_names in unwanted.items():
            if both := spelt(names) & spelt(other_names):
                raise InputError(
                    f"the column {min(both)!r} is in the option `{option}`, but also in `{other}`"
                )


def _kept_of_matrix(table: UserTable, options: ReadOptions, left_out: dict[str, str]) -> list[int]:
    """The matrix's columns that the options allow. The others are added to `left_out`."""
    names = table.matrix.names if table.matrix else []
    if wanted := set(options.columns):
        left_out |= {n: NOT_IN_COLUMNS for n in names if n not in wanted and n not in left_out}
    left_out |= {name: NAMED_IN_DROP for name in options.drop if name in names}
    return [i for i, name in enumerate(names) if name not in left_out]


def _refuse_ambiguity(table: UserTable, column: int, numbers: Numbers) -> None:
    if (row := numbers.ambiguous) is not None:
        raise InputError(
            f"{table.where(row, column)}: {quoted(table.cell(row, column))} is ambiguous, as its "
            "mark could set off decimals or thousands. Set the option `decimal` to '.' or ','"
        )
    if (row := numbers.fraction) is not None:
        raise InputError(
            f"{table.where(row, column)}: {quoted(table.cell(row, column))} is ambiguous, as other "
            "cells there are percentages. Write the whole column one way"
        )
