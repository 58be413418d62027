"""Looking at the cells of a column, which Arrow holds."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = pa.ChunkedArray


def as_text(column: Column) -> Column:
    """Any column as text, with nulls as empty cells."""
    if isinstance(column.type, pa.ExtensionType):  # pandas' periods and intervals
        cells = column.to_pandas().astype(object).map(str, na_action="ignore")
        column = pa.chunked_array([pa.array(cells, pa.string())])
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowException:  # lists, structures and bytes
        return text_column(["" if cell is None else str(cell) for cell in column.to_pylist()])


def text_column(cells: list[str]) -> Column:
    return pa.chunked_array([cells], pa.string())


def has_number_type(column: Column) -> bool:
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
    return any(is_kind(column.type) for is_kind in kinds)


def concatenated(text: Column, between: str = "") -> str:
    cells = pa.ListArray.from_arrays([0, len(text)], text.combine_chunks())
    return pc.binary_join(cells, between)[0].as_py()


def matches(text: Column, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
    """Which cells match the regular expression. Given `among`, only the cells that it marks can."""
    if among is None:
        return pc.match_substring_regex(text, pattern).to_numpy()
    found = np.zeros(len(text), bool)
    found[among] = matches(text.filter(among), pattern)
    return found
