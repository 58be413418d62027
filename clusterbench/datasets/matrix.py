"""The features in a matrix. Unlike a table's columns, none is left out unasked."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from clusterbench.datasets.account import (
    HOLDS_CLASSES,
    NAMED_IN_DROP,
    NOT_IN_COLUMNS,
    list_reasons,
)
from clusterbench.datasets.classes import guess_label
from clusterbench.datasets.prepare import dense
from clusterbench.errors import InputError
from clusterbench.tableio.columns import why_left_out
from clusterbench.tableio.numbers import read_numbers
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.table import Matrix, UserTable


def matrix_features(
    table: UserTable, options: ReadOptions
) -> tuple[UserTable, Matrix, int | None, dict[str, str]]:
    """The table with any class column added, the features, that column, and what is left out."""
    assert table.matrix
    values, names = table.matrix
    if options.label in names:  # it then becomes an ordinary column
        column = pa.chunked_array([dense(values[:, [names.index(options.label)]]).ravel()])
        header = [*table.names, options.label]
        table = replace(table, columns=[*table.columns, column], header=header)
    if both := {*options.columns} & {options.label, *options.drop}:
        raise InputError(f"the column {min(both)!r} is in `columns`, but also in `label` or `drop`")

    records = np.ones(table.n_rows, bool)
    label, left_out = _other_columns(table, options, records)
    return table, _chosen(table, options, left_out), label, left_out


def _other_columns(
    table: UserTable, options: ReadOptions, records: np.ndarray
) -> tuple[int | None, dict[str, str]]:
    """Among the columns beside the matrix: the classes, and why each is no feature."""
    named = _named(table, [*options.drop, *options.columns])
    free = [i for i in range(len(table.columns)) if i not in (*named, *table.vector_columns)]
    numbers, _ = read_numbers(table, [i for i in free if table.declared.get(i) != "lists"])
    label = table.label_column if table.label_column in free else None
    reasons = {label: HOLDS_CLASSES}
    if options.label is not None:
        label = table.find(options.label)
        reasons[label] = f"{HOLDS_CLASSES} (`label`)"
    elif label is None:
        label, guessed = guess_label(table, numbers, records, may_choose=True)
        reasons.update(guessed.items())
    left_out = {table.names[i]: NAMED_IN_DROP for i in _named(table, options.drop)}
    for i in free:
        reason = reasons.get(i) or (i in numbers and why_left_out(table, i, numbers[i], records))
        left_out[table.names[i]] = reason or "it is not among the vectors; `columns` can add it"
    return label, left_out


def _named(table: UserTable, names: list[str]) -> list[int]:
    """The columns beside the matrix that are among these names."""
    assert table.matrix
    in_matrix = set(table.matrix.names) if names else ()
    return list(dict.fromkeys(table.find(name) for name in names if name not in in_matrix))


def _chosen(table: UserTable, options: ReadOptions, left_out: dict[str, str]) -> Matrix:
    """The columns that the options allow. The others are added to `left_out`."""
    assert table.matrix
    values, names = table.matrix
    if wanted := set(options.columns):
        left_out |= {n: NOT_IN_COLUMNS for n in names if n not in wanted and n not in left_out}
    left_out |= {name: NAMED_IN_DROP for name in options.drop if name in names}
    kept = [i for i, name in enumerate(names) if name not in left_out]
    if len(kept) < len(names):
        values, names = values[:, kept], [names[i] for i in kept]
    if added := read_numbers(table, _named(table, options.columns))[0]:
        for column, numbers in added.items():
            if np.isnan(numbers.values).all():
                raise InputError(f"the column {table.names[column]!r} holds no numbers")
        parts = [values, np.column_stack([numbers.values for numbers in added.values()])]
        is_sparse = sparse.issparse(values)
        values = sparse.hstack(parts, format="csr") if is_sparse else np.hstack(parts)
        names = names + [table.names[column] for column in added]
    if not names:
        raise InputError(f"has no column of measurements to cluster on{list_reasons(left_out)}")
    return Matrix(values if sparse.issparse(values) else np.ascontiguousarray(values), names)
