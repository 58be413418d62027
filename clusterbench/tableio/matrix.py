"""Formats that hold a matrix of features, and perhaps a class for each of its rows."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from clusterbench.errors import InputError
from clusterbench.messages import count, listed
from clusterbench.tableio.limits import check_shape, check_sparse_shape
from clusterbench.tableio.table import Matrix, UserTable

FEATURE_NAMES = ("x", "fea", "data", "features")
CLASS_NAMES = ("y", "gnd", "labels", "label", "target", "class", "classes", "gt", "arr_1")


def numbered_matrix(values: np.ndarray | sparse.sparray, first: int = 1) -> Matrix:
    """The matrix within the limits, with its columns named by their numbers."""
    if values.dtype.kind not in "biuf":
        raise InputError(f"holds a matrix of the type {values.dtype}, not of real numbers")
    if values.ndim != 2 or 0 in values.shape:
        raise InputError(f"holds an array of shape {values.shape}, not rows and columns")
    if isinstance(values, np.ndarray):
        check_shape(*values.shape)
        values = np.ascontiguousarray(values, float)
    else:
        check_sparse_shape(values.shape[0], values.shape[1], values.nnz)
        if values.format in ("csr", "csc", "bsr"):
            try:  # SciPy's compiled loops trust the indices
                values.check_format(full_check=True)
            except ValueError as error:
                raise InputError(f"holds a damaged sparse matrix: {error}") from None
        values = sparse.csr_array(values, dtype=float)
        values.sum_duplicates()
    return Matrix(values, list(map(str, range(first, first + values.shape[1]))))


def with_classes(matrix: Matrix, name: str, classes: np.ndarray) -> UserTable:
    """Fractions are no classes, but what a regression should predict."""
    if classes.dtype.kind in "biuf":
        classes = classes.astype(float if classes.dtype.kind == "f" else np.int64)
    table = UserTable([pa.chunked_array([classes])], [name], matrix=matrix, has_types=True)
    if classes.dtype.kind == "f" and (classes > np.floor(classes)).any():
        return replace(table, declared={0: "the target of a regression"})
    return replace(table, label_column=0)


def from_named_arrays(
    shapes: Mapping[str, tuple[int, ...]], load: Callable[[str], np.ndarray]
) -> UserTable:
    """The table in a file of arrays, such as X and Y. Only those that are needed are loaded."""
    y_name = _named(shapes, CLASS_NAMES)
    matrices = [name for name, shape in shapes.items() if len(shape) > 1 and min(shape) > 1]
    x_name = _named(shapes, FEATURE_NAMES) or (matrices[0] if len(matrices) == 1 else None)
    if x_name is None:
        held = listed([f"{name!r} ({_size(shape)})" for name, shape in shapes.items()], 10)
        raise InputError(f"holds {held or 'nothing'}; name the features X, and any classes Y")
    x, notes = load(x_name), []
    if x.dtype.kind not in "biuf" or x.ndim not in (1, 2):
        raise InputError(
            f"{x_name!r} ({_size(x.shape)}, of the type {x.dtype}) is no matrix of real numbers"
        )
    x = x.reshape(-1, 1) if x.ndim == 1 else x
    if unread := [repr(name) for name in shapes if name not in (x_name, y_name)]:
        notes.append(f"Took the features from {x_name!r}, and did not read {listed(unread)}.")
    if y_name in (None, x_name):
        return UserTable([], [], notes=notes, matrix=numbered_matrix(x))

    assert y_name
    y = _one_class_a_row(y_name, load(y_name), x.shape[0], notes)
    if len(y) not in x.shape:
        raise InputError(
            f"{y_name!r} has {count(len(y), 'value')}, but {x_name!r} is {_size(x.shape)}; "
            "each row needs one class"
        )
    if 1 in x.shape and 2 * len(np.unique(y)) > len(y):
        raise InputError(f"{x_name!r} and {y_name!r} look like coordinates; save them as one X")
    if len(y) != x.shape[0]:
        notes.append(f"Transposed {x_name!r}, as {y_name!r} has a class for each of its columns.")
        x = x.T
    return replace(with_classes(numbered_matrix(x), y_name, y), notes=notes)


def _named(names: Iterable[str], wanted: tuple[str, ...]) -> str | None:
    """The name that comes first in `wanted`, whatever its case. X goes before x."""
    found = sorted(name for name in names if name.lower() in wanted)
    return min(found, key=lambda name: wanted.index(name.lower()), default=None)


def _one_class_a_row(name: str, y: np.ndarray, n_rows: int, notes: list[str]) -> np.ndarray:
    if isinstance(y, sparse.sparray):
        check_shape(max(y.shape), min(y.shape))
        y = y.toarray()
    if y.dtype.kind not in "biufSU":
        raise InputError(f"{name!r} holds neither numbers nor text, so it gives no classes")
    y = np.strings.decode(y, "utf-8", "replace") if y.dtype.kind == "S" else y
    if y.size in y.shape:  # a row or a column
        return y.ravel()
    if y.ndim == 2 and y.dtype.kind != "U" and np.isin(y, (-1, 0, 1)).all():
        for marks in (y == 1, y.T == 1) if len(y) == n_rows else (y.T == 1, y == 1):
            if (marks.sum(axis=1) == 1).all():
                notes.append(f"Read {name!r} as one-hot classes, numbered from 1.")
                return marks.argmax(axis=1) + 1
    raise InputError(f"{name!r} is {_size(y.shape)} and not one-hot; each row needs one class")


def _size(shape: tuple[int, ...]) -> str:
    return " × ".join(f"{length:,}" for length in shape) or "one value"
