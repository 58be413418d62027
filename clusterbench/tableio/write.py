"""The user's table again, cell for cell, with a column of clusters."""

from pathlib import Path

from clusterbench.errors import InputError
from clusterbench.files import atomic_path
from clusterbench.tableio.arrow import Column
from clusterbench.tableio.formats.parquet import write_parquet
from clusterbench.tableio.formats.text import write_text
from clusterbench.tableio.formats.workbook import check_fits_sheet, write_xlsx
from clusterbench.tableio.table import UserTable

_TEXT = (".csv", ".tsv", ".txt", ".data", ".dat")


def check_output(out: Path, table: UserTable | None = None) -> None:
    """Refuse, before any clustering, an output that cannot be written."""
    if _text_suffix(out) not in _TEXT and out.suffix.lower() not in (".xlsx", ".parquet"):
        raise InputError(
            f"{out}: the output's name must end in .xlsx, .parquet or one of "
            f"{', '.join(_TEXT)}, which .gz may follow"
        )
    if table and out.suffix.lower() == ".xlsx":
        check_fits_sheet(table, out)


def write_table(table: UserTable, name: str, clusters: Column, out: Path) -> None:
    """Write the table with `clusters` as its last column, in the format that `out` names."""
    with atomic_path(out) as scratch:
        if out.suffix.lower() == ".xlsx":
            write_xlsx(table, name, clusters, scratch)
        elif out.suffix.lower() == ".parquet":
            write_parquet(table, name, clusters, scratch)
        else:
            write_text(table, name, clusters, scratch, _text_suffix(out))


def _text_suffix(out: Path) -> str:
    return Path(out.name.lower().removesuffix(".gz")).suffix
