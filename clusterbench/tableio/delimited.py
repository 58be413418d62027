"""Splitting text into cells, and finding what separates them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from clusterbench.errors import InputError
from clusterbench.tableio.layout import SAMPLE_ROWS, usual_width
from clusterbench.tableio.spelling import is_number
from clusterbench.tableio.table import filled

SPACE = " "
"""As a separator: any run of spaces and tabs."""

BLOCK_BYTES = 2**20
"""As much as is scanned at a time, to stay in the processor's cache."""
_HEAD_BYTES = 1_000_000

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def start_of_line(data: bytes, number: int) -> int:
    return len("".join(islice(lines(data), number - 1)).encode())


def count_lines(data: bytes, start: int) -> int:
    """From byte `start` on."""
    text, n_ends, has_returns = np.frombuffer(data, np.uint8), 0, b"\r" in data
    for at in range(start, len(text), BLOCK_BYTES):
        block = text[at : at + BLOCK_BYTES + 1]
        is_end = block[:-1] == ord("\n")
        if has_returns:
            is_end |= (block[:-1] == ord("\r")) & (block[1:] != ord("\n"))
        n_ends += int(np.count_nonzero(is_end))
    return n_ends + 1


def split(text: Iterable[str], separator: str, **dialect: object) -> Iterator[Record]:
    """The rows that are not blank."""
    if separator == SPACE:
        text = (line.replace("\t", " ").strip() + "\n" for line in text)
        dialect["skipinitialspace"] = True
    reader = csv.reader(text, delimiter=separator, strict=True, **dialect)  # type: ignore[arg-type]
    line = 1
    try:
        for row in reader:
            if filled(row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line}: a quotation mark is not closed where its cell ends, "
            f"or the cell is too long ({error})"
        ) from None


def records(data: bytes, separator: str) -> Iterator[Record]:
    return split(lines(data), separator, skipinitialspace=pads_quotes(data, separator))


def pads_quotes(data: bytes, separator: str) -> bool:
    head = data[:_HEAD_BYTES]
    return b'"' in head and f'{separator} "'.encode() in head


def spaced_headings(data: bytes, rows: dict[int, list[str]]) -> dict[int, list[str]]:
    """Lines whose names have spaces in them, and line up with the data by wider gaps."""
    width = usual_width(list(rows.values()))
    wide = {
        number: re.split(r"\s{2,}|\t", line.strip())
        for number, line in enumerate(islice(lines(data), max(rows)), 1)
        if len(rows.get(number, ())) > width and not any(map(is_number, rows[number]))
    }
    return {number: names for number, names in wide.items() if len(names) == width}


def find_separator(data: bytes) -> str:
    head = data[:_HEAD_BYTES]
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
        if len(splitting) == 1:
            return splitting[0]
        return max(splitting, key=lambda separator: _plausibility(samples[separator]))
    return ";" if any("," in line for line in whole_lines) else ","


def _sample(head: bytes, separator: str) -> list[list[str]]:
    rows = []
    with suppress(InputError):
        for _, row in islice(records(head, separator), SAMPLE_ROWS):
            rows.append(row)
    return rows


def _plausibility(rows: list[list[str]]) -> tuple[float, ...]:
    """How much the rows look like a table of numbers, weightiest sign first."""
    width = usual_width(rows)
    numbers = [sum(map(is_number, row[:5] + row[5:][-5:])) for row in rows]
    data = [i for i, row in enumerate(rows) if numbers[i] and len(row) == width]
    has_header = bool(data) and data[0] > 0 and len(rows[data[0] - 1]) == width
    all_numbers = sum(numbers[i] == min(width, 10) for i in data)
    return 2 * len(data) >= len(rows), has_header, len(data), all_numbers
