"""NumPy's .npy files."""

import io
import math
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from clusterbench.errors import InputError
from clusterbench.tableio.arrow import from_numpy, from_strings
from clusterbench.tableio.limits import check_shape
from clusterbench.tableio.table import UserTable


def read_npy(raw: bytes) -> UserTable:
    array = _load(raw)
    names = array.dtype.names
    if array.ndim not in ((1,) if names else (1, 2)) or not array.size:
        raise InputError(f"holds an array of shape {array.shape}, not rows and columns")
    check_shape(len(array), len(names) if names else array.size // len(array))
    columns = [array[name] for name in names] if names else list(array.reshape(len(array), -1).T)
    header = list(names) if names else None
    typed = [pa.chunked_array([_to_arrow(column)]) for column in columns]
    return UserTable(typed, header, has_types=True)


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
