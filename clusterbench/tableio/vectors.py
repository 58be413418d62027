"""A column of Parquet or pandas in which each cell is a vector, such as an embedding."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clusterbench.errors import InputError
from clusterbench.messages import count, listed
from clusterbench.tableio.arrow import Column, has_number_type
from clusterbench.tableio.limits import check_shape
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.table import Matrix, UserTable

_LISTS = pa.ListType, pa.LargeListType, pa.FixedSizeListType


def unpack_vectors(table: UserTable, options: ReadOptions) -> tuple[UserTable, ReadOptions]:
    """The table with the vectors to cluster on as its matrix, and options that name them.

    Unasked, vectors are used only if they are longer than the table has other columns of numbers.
    """
    lengths = {i: n for i, column in enumerate(table.columns) if (n := _usual_length(column))}
    if not lengths:
        return table, options
    named = list(dict.fromkeys(map(table.find, options.columns)))
    chosen = [i for i in named if i in lengths]
    if not named:
        n_numeric = sum(map(has_number_type, table.columns))
        dropped = set(map(table.find, options.drop))
        chosen = [i for i in lengths if i not in dropped and _is_main(table, i, lengths, n_numeric)]
        if len(chosen) > 1:
            names = [repr(table.names[i]) for i in chosen]
            raise InputError(f"has vectors in {listed(names)}; choose with the option `columns`")
    if not chosen:
        return table, options
    check_shape(table.n_rows, sum(lengths[i] for i in chosen))
    values = np.hstack([_stacked(table, i, lengths[i]) for i in chosen])
    names = [f"{table.names[i]}[{at}]" for i in chosen for at in range(lengths[i])]
    others = [table.names[i] for i in named if i not in chosen]
    unpacked = replace(table, matrix=Matrix(values, names), vector_columns=chosen)
    return unpacked, options.model_copy(update={"columns": names + others})


def _is_main(table: UserTable, column: int, lengths: dict[int, int], n_numeric: int) -> bool:
    """Lists of whole numbers whose lengths vary are tokens or ids, and not damaged vectors."""
    cells = table.columns[column]
    is_even = pc.count_distinct(pc.list_value_length(cells)).as_py() == 1
    has_fractions = pa.types.is_floating(cells.type.value_type)
    return lengths[column] > n_numeric and (is_even or has_fractions)


def _usual_length(column: Column) -> int:
    """0 unless the cells are lists of numbers."""
    if not isinstance(column.type, _LISTS) or not has_number_type(pc.list_flatten(column[:1])):
        return 0
    commonest = pc.mode(pc.list_value_length(column))
    return commonest[0]["mode"].as_py() if len(commonest) else 0


def _stacked(table: UserTable, column: int, length: int) -> np.ndarray:
    """A cell without a vector gives a row of NaN."""
    cells = table.columns[column]
    lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
    if len(odd := np.flatnonzero((lengths != length) & (lengths > 0))):
        raise InputError(
            f"{table.where(odd[0], column)}: the vector has {count(lengths[odd[0]], 'number')}, "
            f"but most have {length:,}. Mend it, or leave the column out with the option `drop`"
        )
    values = np.full((table.n_rows, length), np.nan)
    numbers = pc.list_flatten(cells).cast(pa.float64(), safe=False).to_numpy()
    values[lengths > 0] = numbers.reshape(-1, length)
    return values
