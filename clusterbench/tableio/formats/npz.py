"""The .npz archives of NumPy's `savez` and of SciPy's `save_npz`."""

import io
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from clusterbench.errors import InputError
from clusterbench.tableio.formats.npy import load_array
from clusterbench.tableio.limits import check_limit
from clusterbench.tableio.matrix import from_named_arrays, numbered_matrix
from clusterbench.tableio.table import UserTable


def read_npz(raw: bytes) -> UserTable:
    try:
        archive = ZipFile(io.BytesIO(raw))
        check_limit("bytes when unpacked", sum(each.file_size for each in archive.infolist()))
        names = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]
        if {"format", "shape", "data"} <= {*names}:
            return UserTable([], [], matrix=numbered_matrix(sparse.load_npz(io.BytesIO(raw))))
        if {"indptr", "indices"} <= {*names}:
            raise InputError("holds the parts of a sparse matrix; save it with SciPy's save_npz")
        shapes = {name: _shape(archive, name) for name in names}
        return from_named_arrays(shapes, lambda name: _load(archive, name))
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, NumPy and SciPy each have their own
        raise InputError(f"is a damaged .npz file: {error}") from None


def _shape(archive: ZipFile, name: str) -> tuple[int, ...]:
    with archive.open(f"{name}.npy") as member:
        is_first_version = npy.read_magic(member) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        return read_header(member)[0]


def _load(archive: ZipFile, name: str) -> np.ndarray:
    try:
        return load_array(archive.read(f"{name}.npy"))
    except InputError as error:
        raise InputError(f"{name!r} {error}") from None
