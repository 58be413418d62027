"""NumPy's .npy files."""

import io
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from clusterbench.errors import InputError
from clusterbench.tableio.arrow import Column, text_column
from clusterbench.tableio.limits import check_shape
from clusterbench.tableio.table import UserTable


def read_npy(raw: bytes) -> UserTable:
    array = load_array(raw)
    names = array.dtype.names
    if array.ndim not in ((1,) if names else (1, 2)) or not array.size:
        raise InputError(f"holds an array of shape {array.shape}, not rows and columns")
    check_shape(len(array), len(names) if names else array.size // len(array))
    columns = [array[name] for name in names] if names else list(array.reshape(len(array), -1).T)
    header = list(names) if names else None
    return UserTable(list(map(_to_arrow, columns)), header, has_types=True)


def load_array(raw: bytes) -> np.ndarray:
    try:
        return np.load(io.BytesIO(raw), allow_pickle=False)
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError, MemoryError) as error:
        if "Object arrays" in str(error):
            raise InputError(
                "holds pickled objects, which could run code; save an array of numbers"
            ) from None
        raise InputError(f"is a damaged .npy file: {error}") from None


def _to_arrow(column: np.ndarray) -> Column:
    if column.ndim == 1 and column.dtype.kind in "iuf":
        arrow_has_type = column.dtype.kind != "f" or column.dtype.itemsize == 4
        dtype = column.dtype.newbyteorder("=") if arrow_has_type else float
        return pa.chunked_array([column.astype(dtype)])
    try:
        return text_column([c.decode() if type(c) is bytes else str(c) for c in column.tolist()])
    except (ValueError, SystemError) as error:
        raise InputError(f"holds text that cannot be read: {error}") from None
