"""The clustered rows and their clusters as pandas objects, in the table's own terms."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from clusterbench.datasets.categories import read_category, values_recur
from clusterbench.datasets.userfile import UserFile
from clusterbench.metrics.clustering import NOISE
from clusterbench.tableio.arrow import as_text
from clusterbench.tableio.columns import first_code, holds_words
from clusterbench.tableio.numbers import Numbers, read_numbers
from clusterbench.tableio.table import UserTable


def label_every_row(
    source: Path | pd.DataFrame, user_file: UserFile, numbers: np.ndarray
) -> pd.Series:
    """The output's new column. It is empty for noise, and for rows that were left out."""
    labels = np.full(user_file.table.n_rows, NOISE)
    labels[user_file.clustered] = numbers
    index = source.index if isinstance(source, pd.DataFrame) else None
    name = user_file.table.free_name("cluster")
    return pd.Series(pd.arrays.IntegerArray(labels, mask=labels == NOISE), index, name=name)


def column_names(user_file: UserFile) -> list[str]:
    """A vector's features come first, in place of any column that holds them."""
    own = set(user_file.table.names)
    in_matrix = [name for name in [*user_file.used, *user_file.left_out] if name not in own]
    known = {*user_file.used, *user_file.left_out}
    return in_matrix + [name for name in user_file.table.names if name in known]


def rows_as_written(user_file: UserFile) -> pd.DataFrame:
    table, data, clustered = user_file.table, user_file.dataset, user_file.clustered
    values = data.features
    if user_file.filled.size:
        values = values.copy()
        values[*user_file.filled] = np.nan
    others: dict[str, Any] = dict(user_file.categories)
    if user_file.label is not None:
        others[user_file.label] = pd.Categorical(data.classes)

    unread = [i for i, n in enumerate(table.names) if n in user_file.left_out and n not in others]
    numbers, _ = read_numbers(table, [i for i in unread if i not in table.categories])
    for i in unread:
        found = numbers.get(i)
        if found and _are_amounts(table, i, found, clustered):
            others[table.names[i]] = found.values[clustered]
        elif values_recur(table, i):
            others[table.names[i]] = read_category(table, i)[clustered]
        else:
            text = as_text(table.columns[i]).filter(clustered)
            others[table.names[i]] = pc.if_else(pc.equal(text, ""), None, text).to_pandas().array

    index = pd.Index(np.flatnonzero(clustered))
    parts = [
        pd.DataFrame(values, index, data.feature_names, copy=False),
        pd.DataFrame(others, index),
    ]
    frame = pd.concat(parts, axis=1)
    return frame[[name for name in column_names(user_file) if name in frame]]


def _are_amounts(table: UserTable, column: int, numbers: Numbers, rows: np.ndarray) -> bool:
    if numbers.ambiguous is not None or holds_words(numbers, rows):
        return False
    return first_code(table, column) is None
