"""Parquet and NumPy files, whose columns have types."""

import io
import math
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from clusterbench.errors import InputError
from clusterbench.tableio.arrow import from_numpy, from_strings
from clusterbench.tableio.limits import check_limit, check_shape
from clusterbench.tableio.table import Kind, UserTable


def read_parquet(raw: bytes) -> UserTable:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(raw))
        groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        check_limit("bytes when unpacked", sum(group.total_byte_size for group in groups))
        table = file.read()
        table.validate(full=True)
        names, declared = table.column_names, _declared(table.schema)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"is a damaged Parquet file: {error}") from None
    if not table.num_rows or not names:
        raise InputError("has no rows of data")
    return UserTable(table.columns, names, _row, declared=declared, has_types=True)


def _declared(schema: pa.Schema) -> dict[int, Kind]:
    """The columns that are no numbers. Parquet stores some of pandas' types as plain integers."""
    pandas = schema.pandas_metadata or {"columns": [], "index_columns": []}
    in_pandas = {
        column.get("field_name", column["name"]): f"{column['pandas_type']} {column['numpy_type']}"
        for column in pandas["columns"]
    }
    declared: dict[int, Kind] = {}
    for column, field in enumerate(schema):
        pandas_type = in_pandas.get(field.name, "")
        if field.name in pandas["index_columns"]:
            declared[column] = "the index"
        elif pa.types.is_dictionary(field.type) or "categorical" in pandas_type:
            declared[column] = "categories"
        elif pa.types.is_temporal(field.type) or "period[" in pandas_type:
            declared[column] = "dates or times"
        elif pa.types.is_nested(field.type):
            declared[column] = "lists"
        elif field.type in (pa.string(), pa.large_string(), pa.string_view()):
            declared[column] = "text"
    return declared


def read_npy(raw: bytes) -> UserTable:
    array = _load(raw)
    names = array.dtype.names
    if array.ndim not in ((1,) if names else (1, 2)) or not array.size:
        raise InputError(f"holds an array of shape {array.shape}, not rows and columns")
    check_shape(len(array), len(names) if names else array.size // len(array))
    columns = [array[name] for name in names] if names else list(array.reshape(len(array), -1).T)
    header = list(names) if names else None
    typed = [pa.chunked_array([_to_arrow(column)]) for column in columns]
    return UserTable(typed, header, _row, has_types=True)


def _row(row: int) -> str:
    return f"row {row + 1}"


def _load(raw: bytes) -> np.ndarray:
    npy, stream = np.lib.format, io.BytesIO(raw)
    try:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(stream)
        if not dtype.hasobject:
            values = np.frombuffer(raw, dtype, math.prod(shape), stream.tell())
            return values.reshape(shape, order="F" if is_fortran else "C")
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        raise InputError(f"is a damaged .npy file: {error}") from None
    raise InputError("holds pickled objects, which could run code; save an array of numbers")


def _to_arrow(column: np.ndarray) -> pa.Array:
    if column.ndim == 1 and column.dtype.kind in "iuf":
        is_common = column.dtype.kind != "f" or column.dtype.itemsize == 4
        return from_numpy(column.astype(column.dtype.newbyteorder("=") if is_common else float))
    try:
        return from_strings([c.decode() if type(c) is bytes else str(c) for c in column.tolist()])
    except (ValueError, SystemError) as error:
        raise InputError(f"holds text that cannot be read: {error}") from None
