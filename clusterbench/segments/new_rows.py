"""Reading a table for a saved model, which decides what its columns are and what they hold."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from clusterbench.datasets import prepare
from clusterbench.datasets.categories import read_category
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.missing import resolve_missing
from clusterbench.datasets.selection import join_features
from clusterbench.datasets.userfile import UserFile, place_of
from clusterbench.errors import InputError
from clusterbench.messages import count, listed
from clusterbench.segments.model_file import ModelFile
from clusterbench.tableio.numbers import read_numbers
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.read import read_table
from clusterbench.tableio.rows import find_records
from clusterbench.tableio.table import Matrix, UserTable, plain, quoted
from clusterbench.tableio.vectors import unpack_vectors


def count_unnamed(table: UserTable) -> int | None:
    """The number of columns, if they go by their positions. Sparse ones go by their indices."""
    if not table.matrix:
        return len(table.columns) if table.header is None else None
    values, names = table.matrix
    return len(names) if names[0].isdigit() and not sparse.issparse(values) else None


def read_new_rows(source: Path | pd.DataFrame, model: ModelFile, options: ReadOptions) -> UserFile:
    """Its features are the recipe's numbers, in the recipe's order."""
    table = read_table(source, options)
    try:
        unpacked, columns = _match(table, model)
    except InputError as error:
        if options.header is not None or not isinstance(source, Path):
            raise
        try:  # A few rows may not show whether the first is a header, but the model knows.
            as_trained = options.model_copy(update={"header": model.unnamed_columns is None})
            table = read_table(source, as_trained)
            unpacked, columns = _match(table, model)
        except InputError:
            raise error from None

    recipe, records, notes = model.recipe, np.ones(table.n_rows, bool), list(table.notes)
    numbers, _ = read_numbers(table, sorted(columns.values()))
    if not unpacked.matrix:
        records, said = find_records(table, numbers)
        notes += said
    names = [number.name for number in recipe.numbers]
    own = {columns[name]: numbers[columns[name]] for name in names if name in columns}
    for column, each in own.items():  # Imputing would hide that it is the wrong column.
        words = each.words[records[each.words]]
        if len(words) > 1 and 2 * len(words) > records.sum():
            example = quoted(table.cell(int(words[0]), column))
            name = table.names[column]
            raise InputError(f"the column {name!r} should hold numbers, but has {example}")
    position = {name: i for i, name in enumerate(unpacked.matrix.names)} if unpacked.matrix else {}
    # In the recipe too, the columns of a matrix come first.
    features = join_features(unpacked, [position[n] for n in names if n not in columns], own)
    values = prepare.dense(features.values)
    if (joined := sorted(names, key=columns.__contains__)) != names:
        values = values[:, pd.Index(joined).get_indexer(names)]
        features = features._replace(names=names)

    categories = {c.name: read_category(table, columns[c.name]) for c in recipe.categories}
    medians = np.array([number.median for number in recipe.numbers])
    records, filled, said = resolve_missing(
        table, Matrix(values, features.names), categories, records, options.missing, medians
    )
    if not records.any():
        raise InputError("has no complete row")
    values = values if records.all() else values[records]
    dataset = Dataset(values, tuple(names), source=Path(place_of(source)).name)
    kept = {name: cells[records] for name, cells in categories.items()}
    return UserFile(dataset, table.n_rows, {}, notes + said, table, records, kept, filled, None)


def _match(table: UserTable, model: ModelFile) -> tuple[UserTable, dict[str, int]]:
    """The table with its vectors unpacked, and where it has the columns outside its matrix."""
    names = [column.name for column in model.recipe.columns]
    own = {name: i for i, name in enumerate(table.names)}
    vectors = {name.rpartition("[")[0] for name in names if name not in own} & own.keys()
    if vectors:
        table, _ = unpack_vectors(table, ReadOptions(columns=sorted(vectors)))
        if table.matrix and (extra := set(table.matrix.names) - set(names)):
            raise InputError(f"its vectors are longer than the model's, by {len(extra):,}")
    table = _with_absent_zeros(table, names)
    in_matrix = set(table.matrix.names) if table.matrix else set()
    in_matrix -= {category.name for category in model.recipe.categories}

    folded = Counter(name.casefold() for name in own)
    any_case = {name.casefold(): i for name, i in own.items() if folded[name.casefold()] == 1}
    exact = set(names)
    any_case = {name: i for name, i in any_case.items() if table.names[i] not in exact}
    found = {
        name: own.get(name, any_case.get(name.casefold(), -1))
        for name in names
        if name not in in_matrix
    }
    if absent := [repr(name) for name, column in found.items() if column < 0]:
        has = listed([repr(name) for name in [*own, *sorted(in_matrix)]], 10)
        raise InputError(
            f"lacks {count(len(absent), 'column')} that the model needs: {listed(absent, 10)}. "
            f"It has {has}"
        )
    headings = Counter(map(plain, table.header or []))
    for name in found:
        if headings[name] > 1 and not any(other.startswith(f"{name} (column") for other in names):
            raise InputError(f"has more than one column {name!r}")
    _check_positions(table, model, names)
    return table, found


def _with_absent_zeros(table: UserTable, names: list[str]) -> UserTable:
    """A sparse file does not mention the indices at which all its rows are zero."""
    if not table.matrix or not sparse.issparse(table.matrix.values):
        return table
    values, own = table.matrix
    known = set(own)
    absent = [name for name in names if name.isdigit() and name not in known]
    if not absent or not own[0].isdigit() or not table.columns:
        return table
    zeros = sparse.csr_array((table.n_rows, len(absent)))
    return replace(table, matrix=Matrix(sparse.hstack([values, zeros], format="csr"), own + absent))


def _check_positions(table: UserTable, model: ModelFile, names: list[str]) -> None:
    """With one column more or less, the others may have moved. Only unused last ones may go."""
    if not (expected := model.unnamed_columns):
        return
    width = len(table.matrix.names) if table.matrix else len(table.columns)
    is_numbered = table.matrix or table.header is None or "0" in table.names
    last_used = max((int(name) for name in names if name.isdigit()), default=0)
    if is_numbered and ("0" in table.names or width not in (expected, last_used)):
        raise InputError(
            f"has {count(width, 'column')}, but the model knows its columns by their positions, "
            f"as 1 to {expected:,}"
        )
