"""The user's table again, cell for cell, with a column of clusters."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from clusterbench.errors import InputError
from clusterbench.files import atomic_path
from clusterbench.tableio.arrow import Column
from clusterbench.tableio.formats.parquet import write_parquet
from clusterbench.tableio.formats.text import write_text
from clusterbench.tableio.formats.workbook import check_fits_sheet, write_xlsx
from clusterbench.tableio.limits import check_shape
from clusterbench.tableio.table import UserTable

_TEXT = (".csv", ".tsv", ".txt", ".data", ".dat")


def check_output(out: Path, table: UserTable | None = None) -> None:
    """Refuse, before any clustering, an output that cannot be written."""
    if _text_suffix(out) not in _TEXT and out.suffix.lower() not in (".xlsx", ".parquet"):
        raise InputError(
            f"{out}: the output's name must end in .xlsx, .parquet or one of "
            f"{', '.join(_TEXT)}, which .gz may follow"
        )
    if table and table.matrix:
        try:
            check_shape(*table.matrix.values.shape)
        except InputError as error:
            raise InputError(f"{out}: with its zeros written out, the table {error}") from None
    if table and out.suffix.lower() == ".xlsx":
        check_fits_sheet(_in_columns(table), out)


def write_table(
    table: UserTable,
    name: str,
    clusters: Column,
    out: Path,
    profiles: Sequence[Sequence[object]] = (),
) -> None:
    """Write the table with `clusters` as its last column, in the format that `out` names.

    A workbook gets the rows of `profiles`, the first of which is a header, as a second sheet.
    """
    table = _in_columns(table)
    with atomic_path(out) as scratch:
        if out.suffix.lower() == ".xlsx":
            write_xlsx(table, name, clusters, scratch, profiles)
        elif out.suffix.lower() == ".parquet":
            write_parquet(table, name, clusters, scratch)
        else:
            write_text(table, name, clusters, scratch, _text_suffix(out))


def _in_columns(table: UserTable) -> UserTable:
    """With a column for each of its matrix's, before the others."""
    if not table.matrix:
        return table
    values, names = table.matrix
    dense = values if isinstance(values, np.ndarray) else values.toarray()
    return replace(
        table,
        columns=[pa.chunked_array([column]) for column in dense.T] + table.columns,
        header=names + table.names,
        declared={len(names) + column: kind for column, kind in table.declared.items()},
        matrix=None,
    )


def _text_suffix(out: Path) -> str:
    return Path(out.name.lower().removesuffix(".gz")).suffix
