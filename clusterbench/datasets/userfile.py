"""From a user's file to a data set, with an account of all that was left out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from clusterbench.datasets.account import (
    HOLDS_CLASSES,
    NAMED_IN_DROP,
    NOT_IN_COLUMNS,
    Reading,
    list_reasons,
    note_possible_codes,
)
from clusterbench.datasets.classes import guess_label, read_classes
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.matrix import matrix_features
from clusterbench.datasets.missing import resolve_missing
from clusterbench.errors import InputError
from clusterbench.tableio.columns import may_be_id, why_left_out
from clusterbench.tableio.numbers import Numbers, read_numbers
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.read import read_table
from clusterbench.tableio.rows import find_margins, find_records
from clusterbench.tableio.table import Matrix, UserTable, quoted
from clusterbench.tableio.vectors import unpack_vectors
from clusterbench.tableio.write import write_table


@dataclass(frozen=True, eq=False)
class UserFile(Reading):
    table: UserTable
    clustered: np.ndarray
    """For each row of the table, whether it is in the data set."""


def read_file(source: Path | pd.DataFrame, options: ReadOptions) -> UserFile:
    """Read a file, or a DataFrame as if it had been saved as Parquet."""
    place, name = (source, source.name) if isinstance(source, Path) else ("DataFrame",) * 2
    try:
        table = read_table(source, options)
        unpacked, options = unpack_vectors(table, options)
        if unpacked.matrix:
            unpacked, features, label, left_out = matrix_features(unpacked, options)
            records, notes = np.ones(table.n_rows, bool), list(table.notes)
        else:
            features, label, left_out, records, notes = _table_features(table, options)
        classes = None
        if label is not None:
            classes, records, class_notes = read_classes(unpacked, label, records, options.missing)
            notes += class_notes
        records, missing_notes = resolve_missing(unpacked, features, records, options.missing)
        if not records.any():
            raise InputError(
                "has no complete row; leave out the emptiest columns with the option `drop`"
            )
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    values = features.values if records.all() else features.values[records]
    classes = None if classes is None else classes[records]
    dataset = Dataset(values, tuple(features.names), classes, name)
    notes += missing_notes
    if not unpacked.matrix and not options.columns:
        notes += note_possible_codes(dataset)
    return UserFile(dataset, table.n_rows, left_out, notes, table, records)


def write_clusters(user_file: UserFile, labels: np.ndarray, out: Path) -> str:
    """`labels` has one entry for each row of the data set. Return the new column's name."""
    name = user_file.table.free_name("cluster")
    every_row = np.zeros(len(user_file.clustered), np.int64)
    every_row[user_file.clustered] = labels
    clusters = pa.chunked_array([pa.array(every_row, mask=~user_file.clustered)])
    write_table(user_file.table, name, clusters, out)
    return name


def _table_features(
    table: UserTable, options: ReadOptions
) -> tuple[Matrix, int | None, dict[str, str], np.ndarray, list[str]]:
    """The features, the column of classes, what is left out, which rows are records, and notes."""
    label = None if options.label is None else table.find(options.label)
    named = {table.find(name) for name in options.drop + options.columns}
    if label is None and table.label_column not in named:
        label = table.label_column
    numbers, _ = read_numbers(table, _candidates(table, options, label))
    records, footer_notes = find_records(table, numbers)
    notes = table.notes + footer_notes

    reasons = dict.fromkeys(map(table.find, options.drop), NAMED_IN_DROP)
    if label is not None:
        reasons[label] = HOLDS_CLASSES + " (`label`)" * (options.label is not None)
    if options.columns:
        for column in numbers:
            if np.isnan(numbers[column].values[records]).all():
                raise InputError(f"the column {table.names[column]!r} holds no numbers")
    else:
        guess, class_reasons = guess_label(table, numbers, records, may_choose=label is None)
        label = guess if label is None else label
        reasons |= dict.fromkeys(find_margins(table, numbers, records), "it holds the rows' totals")
        reasons |= class_reasons
        for column in numbers.keys() - reasons.keys():
            if reason := why_left_out(table, column, numbers[column], records):
                reasons[column] = reason
        numbers = {column: each for column, each in numbers.items() if column not in reasons}
    left_out = {
        name: reasons.get(column, NOT_IN_COLUMNS)
        for column, name in enumerate(table.names)
        if column not in numbers
    }
    if not numbers:
        raise InputError(
            f"has no column of measurements to cluster on{list_reasons(left_out)}. "
            "The option `columns` overrides the choice"
        )
    for column in numbers:
        _refuse_ambiguity(table, column, numbers[column])
    if not options.columns and 0 in numbers and may_be_id(numbers[0].values[records]):
        notes.append(
            f"Clustered on the column {table.names[0]!r}, whose whole numbers rise from row to "
            "row. If it is an id, leave it out with the option `drop`."
        )
    values = np.column_stack([column.values for column in numbers.values()])
    features = Matrix(values, [table.names[column] for column in numbers])
    return features, label, left_out, records, notes


def _candidates(table: UserTable, options: ReadOptions, label: int | None) -> list[int]:
    """The columns that the options allow to be clustered on."""
    excluded = {label, *map(table.find, options.drop)}
    chosen = list(dict.fromkeys(map(table.find, options.columns)))
    if (column := next((c for c in chosen if c in excluded), None)) is not None:
        raise InputError(
            f"the column {table.names[column]!r} is in the option `columns`, "
            f"but also in `{'label' if column == label else 'drop'}`"
        )
    return chosen or [column for column in range(len(table.columns)) if column not in excluded]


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
