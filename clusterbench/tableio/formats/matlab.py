"""MATLAB's .mat files, up to version 7."""

import io
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat

from clusterbench.errors import InputError
from clusterbench.tableio.limits import check_limit, check_sparse_shape
from clusterbench.tableio.matrix import from_named_arrays
from clusterbench.tableio.table import UserTable


def read_matlab(raw: bytes) -> UserTable:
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


def _call(reader: Callable[..., Any], raw: bytes, **options: object) -> Any:
    try:
        return reader(io.BytesIO(raw), **options)
    except Exception as error:  # SciPy raises a dozen kinds
        raise InputError(f"is a damaged MATLAB file: {error}") from None
