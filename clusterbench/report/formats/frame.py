"""Tables as DataFrames: numbers, not their text, under an index of the columns that name a row."""

import pandas as pd

from clusterbench.report.table import Cell, Table


def to_frame(table: Table) -> pd.DataFrame:
    frame = pd.DataFrame([list(map(_content, row)) for row in table.rows], columns=table.columns)
    return frame.set_index(list(table.columns[: table.keys]))


def _content(cell: Cell) -> object:
    """Of a mean ± sd the mean, and of an interval its two ends."""
    return (cell.details["low"], cell.details["high"]) if "low" in cell.details else cell.content
