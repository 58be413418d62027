"""pandas DataFrames, which are read like the Parquet file that pandas would save."""

import pandas as pd
import pyarrow as pa

from clusterbench.errors import InputError
from clusterbench.tableio.formats.parquet import declared_kinds
from clusterbench.tableio.limits import check_shape
from clusterbench.tableio.table import UserTable


def read_frame(frame: pd.DataFrame) -> UserTable:
    if frame.empty:
        raise InputError("has no rows of data")
    check_shape(*frame.shape)
    named = list(frame.items())
    if not isinstance(frame.index, pd.RangeIndex):
        for level, name in enumerate(frame.index.names):
            values = pd.Series(frame.index.get_level_values(level))
            named.append((f"__index_level_{level}__" if name is None else name, values))
    columns, mixed = [], []
    for position, (_, values) in enumerate(named):
        if isinstance(values.dtype, pd.SparseDtype):
            values = values.sparse.to_dense()
        if isinstance(getattr(values.dtype, "categories", None), pd.IntervalIndex):
            values = values.cat.rename_categories(str)  # Arrow would spell out their ends.
        try:
            columns.append(pa.array(values))
        except (pa.ArrowException, OverflowError):
            columns.append(pa.array(values.astype(object).map(str, na_action="ignore")))
            if values.dtype == object:
                mixed.append(position)
    table = pa.table(columns, [_heading(name) for name, _ in named])
    # A column of several types declares none, so its cells decide, as they do in a CSV.
    declared = {i: kind for i, kind in declared_kinds(table.schema).items() if i not in mixed}
    declared |= dict.fromkeys(range(frame.shape[1], len(named)), "the index")
    return UserTable(table.columns, table.column_names, declared=declared, has_types=True)


def _heading(name: object) -> str:
    """The levels of a name such as ("price", "mean") are joined by spaces."""
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
