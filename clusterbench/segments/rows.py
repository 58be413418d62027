"""The clustered rows as a DataFrame, for describing the clusters in the table's own terms."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from clusterbench.datasets.userfile import UserFile
from clusterbench.tableio.arrow import as_text
from clusterbench.tableio.columns import holds_words
from clusterbench.tableio.numbers import read_numbers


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

    unread = [i for i, name in enumerate(table.names) if name in user_file.left_out.keys() - others]
    numbers, _ = read_numbers(table, [i for i in unread if i not in table.categories])
    for i in unread:
        found = numbers.get(i)
        is_code = user_file.left_out[table.names[i]].startswith("it holds codes")
        if found and not is_code and found.ambiguous is None and not holds_words(found, clustered):
            others[table.names[i]] = found.values[clustered]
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
