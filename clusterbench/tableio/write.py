"""The user's table again, cell for cell, with a column of clusters."""

import codecs
import gzip
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from clusterbench.errors import InputError
from clusterbench.files import atomic_path
from clusterbench.tableio import arrow
from clusterbench.tableio.arrow import Column, scalar
from clusterbench.tableio.numbers import read_numbers
from clusterbench.tableio.table import UserTable
from clusterbench.tableio.write_typed import check_fits_sheet, write_parquet, write_xlsx

_TEXT = (".csv", ".tsv", ".txt", ".data", ".dat")
_BATCH_CELLS = 500_000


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
            _write_text(table, name, clusters, scratch, _text_suffix(out))


def _text_suffix(out: Path) -> str:
    return Path(out.name.lower().removesuffix(".gz")).suffix


def _write_text(table: UserTable, name: str, clusters: Column, path: Path, suffix: str) -> None:
    style = table.style
    separator = "\t" if suffix == ".tsv" else style.separator
    if suffix == ".csv" and separator.isspace():
        _, decimal = read_numbers(table, range(len(table.columns)))
        separator = ";" if decimal == "," else ","
    columns = [*table.columns, clusters]

    def batches() -> Iterator[list[Column]]:
        if table.header is not None:
            yield [pa.chunked_array([arrow.from_strings([cell])]) for cell in [*table.header, name]]
        step = max(1_000, _BATCH_CELLS // len(columns))
        for start in range(0, table.n_rows, step):
            yield [column[start : start + step] for column in columns]

    encoder = codecs.getincrementalencoder(style.encoding)()
    with path.open("wb") as file:
        is_packed = path.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", 1, file, mtime=0) if is_packed else file as stream:
            for batch in batches():
                for block in _lines(batch, separator, style.newline):
                    is_ready = style.encoding == "utf-8"
                    stream.write(block if is_ready else encoder.encode(str(block, "utf-8")))


def _lines(columns: list[Column], separator: str, newline: str) -> list[pa.Buffer]:
    """Arrow's own writer would put every cell in quotation marks."""
    cells = [_quoted_where_needed(arrow.as_text(column), separator) for column in columns]
    cells[-1] = pc.binary_join_element_wise(cells[-1], scalar(newline), scalar(""))
    lines = pc.binary_join_element_wise(*cells, scalar(separator))
    return [arrow.packed(chunk) for chunk in lines.chunks if len(chunk)]


def _quoted_where_needed(text: Column, separator: str) -> Column:
    special = f'{separator}"\r\n'
    if separator != " " and not arrow.contains(text, special.encode()):
        return text
    needed = pc.match_substring_regex(
        text, f"[{special}]" + (r"|\t|^$" if separator == " " else "")
    )
    mark, doubled = scalar('"'), pc.replace_substring(text, '"', '""')
    return pc.if_else(needed, pc.binary_join_element_wise(mark, doubled, mark, scalar("")), text)
