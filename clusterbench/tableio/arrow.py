"""Ways into and out of Arrow. Its own (`pa.array`, `to_numpy`) import pandas, which is slow."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from typing import TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = pa.ChunkedArray
Item = TypeVar("Item")
Result = TypeVar("Result")

_ROWS_WORTH_THREADS = 10_000


def from_strings(cells: Sequence[str]) -> pa.Array:
    data = "".join(cells).encode()
    sizes = map(len, cells) if data.isascii() else (len(cell.encode()) for cell in cells)
    offsets = np.fromiter(chain([0], sizes), np.int32).cumsum(dtype=np.int32)
    return pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(data))


@cache
def scalar(text: str) -> pa.Scalar:
    return from_strings([text])[0]


def from_numpy(values: np.ndarray) -> pa.Array:
    if values.dtype == bool:
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def with_nulls(values: np.ndarray, is_present: np.ndarray) -> Column:
    numbers = from_numpy(values)
    buffers = [pa.py_buffer(np.packbits(is_present, bitorder="little")), numbers.buffers()[1]]
    return pa.chunked_array([pa.Array.from_buffers(numbers.type, len(numbers), buffers)])


def to_numpy(column: Column) -> np.ndarray:
    """Numbers or truth values without nulls. The result is read-only."""
    if column.type == pa.bool_():
        return to_numpy(column.cast(pa.uint8())).view(bool)
    return np.from_dlpack(column.chunk(0) if column.num_chunks == 1 else column.combine_chunks())


def as_text(column: Column) -> Column:
    """Any column as text, with nulls as empty cells."""
    if isinstance(column.type, pa.ExtensionType):  # pandas' periods and intervals
        cells = column.to_pandas().astype(object).map(str, na_action="ignore")
        column = pa.chunked_array([pa.array(cells, pa.string())])
    try:
        text = column if column.type == pa.string() else column.cast(pa.string())
    except pa.ArrowException:  # lists, structures and bytes
        cells = ["" if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.chunked_array([from_strings(cells)])
    return pc.coalesce(text, scalar("")) if text.null_count else text


def has_number_type(column: Column) -> bool:
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
    return any(is_kind(column.type) for is_kind in kinds)


def matches(text: Column, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
    """Which cells match. A search takes 50 ns a cell, so `among` marks those that might."""
    if among is None:
        return to_numpy(pc.match_substring_regex(text, pattern))
    found = np.zeros(len(text), bool)
    if among.any():
        found[among] = matches(text.filter(from_numpy(among)), pattern)
    return found


def packed(text: pa.Array) -> pa.Buffer:
    """The bytes of all the cells, end to end."""
    ends = _ends(text)
    return text.buffers()[2][int(ends[0]) : int(ends[-1])]


def _ends(text: pa.Array) -> np.ndarray:
    return np.frombuffer(text.buffers()[1], np.int32, len(text) + 1, 4 * text.offset)


def contains(text: Column, wanted: bytes) -> bool:
    """Whether any cell has any of these bytes. Far quicker than a search by cell."""
    for chunk in filter(len, text.chunks):
        if any(map(packed(chunk).to_pybytes().__contains__, wanted)):
            return True
    return False


def last_bytes(text: Column) -> np.ndarray:
    """The byte in which each cell ends, or 0 if it is empty."""
    parts = []
    for chunk in filter(len, text.chunks):
        ends, data = _ends(chunk), np.frombuffer(b"\0" + packed(chunk), np.uint8)
        parts.append(data.take(ends[1:] - ends[0]) * (ends[1:] > ends[:-1]))
    return np.concatenate(parts)


def commas_to_points(text: Column) -> Column:
    """Five times as fast as Arrow's `replace_substring`, as the cells keep their lengths."""
    chunks = []
    for chunk in filter(len, text.chunks):
        ends, data = _ends(chunk), packed(chunk).to_pybytes().replace(b",", b".")
        buffers = pa.py_buffer(ends - ends[0]), pa.py_buffer(data)
        chunks.append(pa.StringArray.from_buffers(len(chunk), *buffers))
    return pa.chunked_array(chunks)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], n_rows: int) -> list[Result]:
    """Arrow releases the interpreter lock, so long columns can be worked on side by side."""
    if n_rows < _ROWS_WORTH_THREADS:
        return list(map(work, items))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, items))
