"""From a user's file to a data set, with an account of all that was left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from clusterbench.datasets.account import Reading, note_possible_codes
from clusterbench.datasets.categories import CategoryChoice, read_category, refuse_free_text
from clusterbench.datasets.classes import read_classes
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.missing import resolve_missing
from clusterbench.datasets.selection import select_columns, with_label_column
from clusterbench.errors import InputError, naming
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.read import read_table
from clusterbench.tableio.table import UserTable
from clusterbench.tableio.vectors import unpack_vectors
from clusterbench.tableio.write import write_table


@dataclass(frozen=True, eq=False)
class UserFile(Reading):
    table: UserTable
    clustered: np.ndarray
    """For each row of the table, whether it is in the data set."""
    categories: dict[str, pd.Categorical]
    """The data set's rows in the columns of categories that are clustered on."""
    filled: np.ndarray
    """The data set's rows, and its features, of the cells that were imputed."""
    label: str | None
    """The column of classes."""

    @property
    def used(self) -> list[str]:
        names = [*self.dataset.feature_names, *self.categories]
        if self.table.matrix or not self.categories:
            return names
        position = {name: i for i, name in enumerate(self.table.names)}
        return sorted(names, key=lambda name: position.get(name, -1))

    def place(self, row: int) -> str:
        """Where the user finds a row of the data set."""
        return self.table.place(int(np.flatnonzero(self.clustered)[row]))


def place_of(source: Path | pd.DataFrame) -> str:
    return str(source) if isinstance(source, Path) else "DataFrame"


def read_file(
    source: Path | pd.DataFrame, options: ReadOptions, choice: CategoryChoice | None = None
) -> UserFile:
    """Read a file, or a DataFrame as if it had been saved as Parquet."""
    with naming(place_of(source)):
        table = read_table(source, options)
        unpacked, options = unpack_vectors(table, options)
        unpacked = with_label_column(unpacked, options.label)
        chosen = select_columns(unpacked, options, choice)
        features, records, notes = chosen.features, chosen.records, table.notes + chosen.notes
        classes = label = None
        if chosen.label is not None:
            label = unpacked.names[chosen.label]
            classes, records, said = read_classes(unpacked, chosen.label, records, options.missing)
            notes += said
        for column in chosen.categories:
            refuse_free_text(table, column)
        categories = {table.names[i]: read_category(table, i) for i in chosen.categories}
        records, filled, said = resolve_missing(
            unpacked, features, categories, records, options.missing
        )
        if not records.any():
            raise InputError(
                "has no complete row; leave out the emptiest columns with the option `drop`"
            )
    values = features.values if records.all() else features.values[records]
    classes = None if classes is None else classes[records]
    dataset = Dataset(values, tuple(features.names), classes, Path(place_of(source)).name)
    notes += said
    if not unpacked.matrix and not options.columns and not categories:
        notes += note_possible_codes(
            dataset, "`as_category`, " * bool(choice) + "`drop` or `label`"
        )
    kept = {name: each[records].remove_unused_categories() for name, each in categories.items()}
    filled[0] = np.searchsorted(np.flatnonzero(records), filled[0])
    return UserFile(
        dataset, table.n_rows, chosen.left_out, notes, table, records, kept, filled, label
    )


def write_clusters(
    user_file: UserFile, labels: np.ndarray, out: Path, profiles: Sequence[Sequence[object]] = ()
) -> str:
    """`labels` has an entry for each row of the data set, -1 for none. Return the column's name."""
    name = user_file.table.free_name("cluster")
    every_row = np.full(len(user_file.clustered), -1, np.int64)
    every_row[user_file.clustered] = labels
    clusters = pa.chunked_array([pa.array(every_row, mask=every_row < 0)])
    write_table(user_file.table, name, clusters, out, profiles)
    return name
