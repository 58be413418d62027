"""Parquet files, whose columns have declared types."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile, write_table

from clusterbench.errors import InputError
from clusterbench.tableio.arrow import Column, matches
from clusterbench.tableio.limits import check_limit, check_shape
from clusterbench.tableio.numbers import with_numbers
from clusterbench.tableio.table import Kind, UserTable


def read_parquet(raw: bytes) -> UserTable:
    # Arrow takes periods for plain integers until pandas has given it one.
    pa.array(pd.PeriodIndex([], freq="D"))
    try:
        file = ParquetFile(pa.BufferReader(raw))
        groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        check_limit("bytes when unpacked", sum(group.total_byte_size for group in groups))
        table = file.read()
        table.validate(full=True)
        names, declared = table.column_names, declared_kinds(table.schema)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"is a damaged Parquet file: {error}") from None
    if not table.num_rows or not names:
        raise InputError("has no rows of data")
    return UserTable(table.columns, names, declared=declared, has_types=True)


def declared_kinds(schema: pa.Schema) -> dict[int, Kind]:
    """The columns that are not numbers. Parquet stores numbered categories as plain integers."""
    pandas = schema.pandas_metadata or {"columns": [], "index_columns": []}
    in_pandas = {
        column.get("field_name", column["name"]): column["pandas_type"]
        for column in pandas["columns"]
    }
    declared: dict[int, Kind] = {}
    for column, field in enumerate(schema):
        if field.name in pandas["index_columns"]:
            declared[column] = "the index"
        elif pa.types.is_dictionary(field.type) or in_pandas.get(field.name) == "categorical":
            declared[column] = "categories"
        elif pa.types.is_temporal(field.type) or _is_period(field.type):
            declared[column] = "dates or times"
        elif pa.types.is_nested(field.type):
            declared[column] = "lists"
        elif field.type in (pa.string(), pa.large_string(), pa.string_view()):
            declared[column] = "text"
    return declared


def _is_period(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ExtensionType) and kind.extension_name == "pandas.period"


def write_parquet(table: UserTable, name: str, clusters: Column, path: Path) -> None:
    columns = [_one_type(column, numbers) for column, numbers in with_numbers(table)]
    with path.open("wb") as file:  # Arrow's own errors would name the scratch file.
        write_table(pa.table([*columns, clusters], [*table.names, name]), file)


def _one_type(column: Column, numbers: np.ndarray | None) -> Column:
    """The column as numbers if that loses no cell, and otherwise as it is."""
    if numbers is None or matches(column, r"\S", among=np.isnan(numbers)).any():
        return column
    typed = pa.chunked_array([pa.array(numbers, mask=np.isnan(numbers))])
    return typed.cast(pa.int64()) if matches(column, r"^\s*[-+]?\d*\s*$").all() else typed
