"""CSV, TSV and text separated by spaces."""

import gzip
import io
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from clusterbench.errors import InputError
from clusterbench.tableio.arrow import Column, as_text, concatenated, matches, text_column
from clusterbench.tableio.delimited import (
    HEAD_BYTES,
    SPACE,
    check_quotes,
    split_columns,
    split_rows,
    without_padding,
)
from clusterbench.tableio.layout import (
    NOTE_ROWS,
    SAMPLE_ROWS,
    count_notes,
    find_layout,
    usual_width,
)
from clusterbench.tableio.lines import lines, to_utf8
from clusterbench.tableio.numbers import read_numbers
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.spelling import is_number
from clusterbench.tableio.table import TextStyle, UserTable, filled, quoted

_SEPARATORS = {"tab": "\t", "space": SPACE}
_SIZE_LINE = re.compile(rb"[ \t]*(\d{1,9}[ \t,;]+){0,2}\d{1,9}[ \t,;]*(?=[\r\n])")
_TAIL_BYTES = 20_000
_BATCH_CELLS = 500_000


def read_text(raw: bytes, options: ReadOptions) -> UserTable:
    data, encoding = to_utf8(raw, options.encoding)
    separator = options.separator and _SEPARATORS.get(options.separator, options.separator)
    if hint := re.match(rb'"?sep=([,;|\t])"?(?=[\r\n])', data):  # Excel's; its line stays, blank
        data, separator = data[hint.end() :], separator or hint[1].decode()
    separator = separator or _find_separator(data)
    padded, data = data, without_padding(data, separator)
    check_quotes(data, separator)

    sample = list(islice(split_rows(data, separator), SAMPLE_ROWS))
    notes = []
    if options.header is None and (size := _size_line(data, [row for _, row in sample[1:]])):
        sample = sample[1:]
        notes.append(
            f"Took the first line, {quoted(size.decode().strip())}, for the size of the table. "
            "If it is data, set the option `header` to false."
        )
    rows = dict(sample)
    if separator == SPACE and rows:
        rows |= _spaced_headings(padded, rows)
    layout = find_layout(rows, options.header)
    if layout.start == len(sample):
        raise InputError("has no rows of data")

    first_line = sample[layout.start][0]
    above = "".join(islice(lines(data), first_line - 1)).encode()
    tail = data[max(len(above), len(data) - _TAIL_BYTES) :]
    if foot := _unsplittable_notes(tail, separator, layout.width):
        data = data[: -len(foot)]
        notes.append(f"Skipped the notes at the foot, from {quoted(foot.decode().strip())}.")
    commonest = usual_width([row for _, row in sample])
    columns, place = split_columns(data, separator, first_line, layout.width, commonest)
    header = layout.header
    while len(columns) > 1 and _is_empty_at_end(columns, header):  # a trailing separator
        columns.pop()
    style = TextStyle(separator, encoding, "\r\n" if b"\r\n" in data[:100_000] else "\n")
    return UserTable(columns, header and header[: len(columns)], place, notes + layout.notes, style)


def _is_empty_at_end(columns: list[Column], header: list[str] | None) -> bool:
    heading = header[len(columns) - 1] if header else ""
    return not heading.strip() and not matches(columns[-1], r"\S").any()


def _size_line(data: bytes, rows_below: list[list[str]]) -> bytes:
    """The first line, if it gives the number of rows, and perhaps those of columns and clusters."""
    if len(rows_below) < 10 or not (line := _SIZE_LINE.match(data)):
        return b""
    sizes, width = [int(size) for size in re.findall(rb"\d+", line[0])], usual_width(rows_below)
    if len(sizes) == 1:  # above one column of whole numbers, it is likelier one of them
        is_size = width > 1 or not all(row[0].strip().isdigit() for row in rows_below)
    else:  # a column of names or classes may not count
        is_size = width in sizes[:2] or sizes[1] == width - 1
    if not is_size:
        return b""
    n_rows = sum(bool(text.strip()) for text in data.splitlines()) - 1
    return line[0] if n_rows in sizes[:2] else b""


def _unsplittable_notes(tail: bytes, separator: str, width: int) -> bytes:
    """The notes at the foot, if the separators in their sentences do not fit the table."""
    last_lines = tail.splitlines(keepends=True)[1:][-NOTE_ROWS:]
    texts = {at: text for at, line in enumerate(last_lines) if (text := line.decode().strip())}
    is_spaced = separator == SPACE
    rows = {at: text.split(None if is_spaced else separator) for at, text in texts.items()}
    sentences = ([texts[at], *rows[at][1:]] if is_spaced else rows[at] for at in reversed(rows))
    notes = list(rows)[len(rows) - count_notes(sentences, width) :]
    if any('"' in texts[at] for at in notes):  # they may be cells, and span lines
        return b""
    if any(filled(rows[at][width:]) or (is_spaced and len(rows[at]) < width) for at in notes):
        return b"".join(last_lines[notes[0] :])
    return b""


def _spaced_headings(data: bytes, rows: dict[int, list[str]]) -> dict[int, list[str]]:
    """Lines whose names have spaces in them, and line up with the data by wider gaps."""
    width = usual_width(list(rows.values()))
    wide = {
        number: re.split(r"\s{2,}|\t", line.strip())
        for number, line in enumerate(islice(lines(data), max(rows)), 1)
        if len(rows.get(number, ())) > width and not any(map(is_number, rows[number]))
    }
    return {number: names for number, names in wide.items() if len(names) == width}


def _find_separator(data: bytes) -> str:
    head = data[:HEAD_BYTES]
    samples = {  # on a tie, the one least likely inside a cell
        separator: _sample(head, separator)
        for separator in ("\t", ";", "|", ",", SPACE)
        if separator.encode() in head or separator == ";" or (separator == SPACE and b"\t" in head)
    }
    whole_lines = [row[0].strip() if len(row) == 1 else ";" for row in samples[";"]]
    if whole_lines[1:] and not re.search(r"[,\t|]|^\W*\d", whole_lines[0]):
        column = "\n".join(whole_lines[1:]) + "\n"
        if "," in column and re.fullmatch(r"(-?\d+(,\d+)?\n)+", column):
            return ";"  # one heading, and so one column, with decimal commas
    if splitting := [each for each, rows in samples.items() if rows and usual_width(rows) > 1]:
        return max(splitting, key=lambda separator: _plausibility(samples[separator]))
    return ";" if any("," in line for line in whole_lines) else ","


def _sample(head: bytes, separator: str) -> list[list[str]]:
    rows = split_rows(without_padding(head, separator), separator)
    return [row for _, row in islice(rows, SAMPLE_ROWS)]


def _plausibility(rows: list[list[str]]) -> tuple[float, ...]:
    """How much the rows look like a table of numbers, weightiest sign first."""
    width = usual_width(rows)
    numbers = [sum(map(is_number, row[:5] + row[5:][-5:])) for row in rows]
    data = [i for i, row in enumerate(rows) if numbers[i] and len(row) == width]
    has_header = bool(data) and data[0] > 0 and len(rows[data[0] - 1]) == width
    all_numbers = sum(numbers[i] == min(width, 10) for i in data)
    return 2 * len(data) >= len(rows), has_header, len(data), all_numbers


def write_text(table: UserTable, name: str, clusters: Column, path: Path, suffix: str) -> None:
    style = table.style
    separator = "\t" if suffix == ".tsv" else style.separator
    if suffix == ".csv" and separator.isspace():
        _, decimal = read_numbers(table, range(len(table.columns)))
        separator = ";" if decimal == "," else ","
    columns = [*table.columns, clusters]
    step = max(1_000, _BATCH_CELLS // len(columns))

    def batch(start: int) -> str:
        parts = [column[start : start + step] for column in columns]
        return _joined(parts, separator, style.newline)

    is_packed = path.suffix.lower() == ".gz"
    with (
        path.open("wb") as file,
        gzip.GzipFile("", "wb", 1, file, mtime=0) if is_packed else file as stream,
        io.TextIOWrapper(stream, style.encoding, newline="") as text,
        ThreadPoolExecutor(pa.cpu_count()) as pool,
    ):
        if table.header is not None:
            headings = [text_column([heading]) for heading in [*table.header, name]]
            text.write(_joined(headings, separator, style.newline))
        text.writelines(pool.map(batch, range(0, table.n_rows, step)))


def _joined(columns: list[Column], separator: str, newline: str) -> str:
    """Arrow's writer would quote every cell, and Python's no empty one between spaces."""
    cells = [_quoted_where_needed(as_text(column), separator) for column in columns]
    return concatenated(pc.binary_join_element_wise(*cells, separator), newline) + newline


def _quoted_where_needed(text: Column, separator: str) -> Column:
    special, whole = f'{separator}"\r\n', concatenated(text)
    if separator != SPACE and not any(character in whole for character in special):
        return text  # One search of the whole is far quicker than one for each cell.
    needed = matches(text, f"[{special}]" + (r"|\t|^$" if separator == SPACE else ""))
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(needed, in_quotes, text)
