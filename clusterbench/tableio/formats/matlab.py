"""MATLAB's .mat files, up to version 7."""

import io
import math
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat

from clusterbench.errors import InputError
from clusterbench.tableio.limits import check_limit, check_sparse_shape
from clusterbench.tableio.matrix import from_named_arrays
from clusterbench.tableio.table import UserTable

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, _MATRIX, _COMPRESSED, 16, 17, 18}


def read_matlab(raw: bytes) -> UserTable:
    if raw.startswith(b"MATLAB"):  # version 4 has no header, and no elements
        _check_types(raw)
    variables = {name: (shape, kind) for name, shape, kind in _call(whosmat, raw)}

    def load(name: str) -> np.ndarray:
        shape, kind = variables[name]
        if kind in ("sparse", "logical"):  # a logical matrix may be sparse too
            check_sparse_shape(shape[0], shape[-1], 0)
        else:
            check_limit("cells", math.prod(shape))
        array = _call(loadmat, raw, variable_names=[name], spmatrix=False)[name]
        if kind == "cell" and all(np.size(cell) == 1 for cell in array.flat):  # such as names
            return np.array([np.ravel(cell)[0] for cell in array.flat]).reshape(array.shape)
        if kind in ("cell", "struct") or isinstance(array, str):
            raise InputError(f"{name!r} is a {kind} array; save one plain matrix under that name")
        return array

    return from_named_arrays({name: shape for name, (shape, _) in variables.items()}, load)


def _check_types(raw: bytes) -> None:
    """Each element begins with its type and size. On an unknown type, SciPy kills the process."""
    tag = struct.Struct("<II" if raw[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">II")
    at = _HEADER_BYTES
    while at + tag.size <= len(raw):
        kind, size = tag.unpack_from(raw, at)
        if kind >> 16:  # a small element, whose size and data fit in the tag
            kind, size = kind & 0xFFFF, 0
        if kind not in _DATA_TYPES:
            raise InputError(f"is a damaged MATLAB file: byte {at:,} names no type of data")
        padding = 0 if kind == _COMPRESSED else -size % 8
        at += tag.size + (0 if kind == _MATRIX else size + padding)  # a matrix holds elements


def _call(reader: Callable[..., Any], raw: bytes, **options: object) -> Any:
    try:
        return reader(io.BytesIO(raw), **options)
    except Exception as error:  # SciPy raises a dozen kinds
        raise InputError(f"is a damaged MATLAB file: {error}") from None
