"""Splitting text with Arrow's parser, where that gives the same cells as Python's."""

import csv
import io
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from clusterbench.tableio.arrow import Column, from_numpy, last_bytes, matches
from clusterbench.tableio.delimited import BLOCK_BYTES, SPACE
from clusterbench.tableio.limits import check_shape
from clusterbench.tableio.table import filled, to_columns

_BLANK = r"^[\s\pZ\x0b\x1c-\x1f\x85]*$"  # all that `str.strip` removes


def split_quickly(
    data: bytes, start: int, separator: str, width: int, ragged: bool
) -> list[Column] | None:
    """The columns from byte `start` on, without blank rows, or None if it takes Python's parser."""
    has_quotes = data.find(b'"', start) >= 0
    body = np.frombuffer(data, np.uint8, offset=start)
    if has_quotes and (separator == SPACE or not _quotes_are_sound(body, separator)):
        return None
    if separator == SPACE:
        body = _single_spaced(data, start)
    names = [str(column) for column in range(width)]

    def parse(on_ragged_row: Callable[[pyarrow.csv.InvalidRow], str] | None = None) -> list[Column]:
        block_size = max(4 * BLOCK_BYTES, 2**12 * width)
        in_threads = not on_ragged_row and len(body) > block_size  # rows get no numbers in threads
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=block_size, use_threads=in_threads
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                invalid_row_handler=on_ragged_row,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        ).columns

    try:
        columns = parse()
    except pa.ArrowInvalid:
        columns = _with_ragged_rows(parse, separator, width) if ragged else []
    if not columns or not len(columns[0]):
        return None
    columns = _without_blank_rows(columns)
    check_shape(len(columns[0]), width)
    return columns if len(columns[0]) else None


def has_overlong_cell(columns: list[Column]) -> bool:
    """Whether Python's parser might refuse one, as Arrow's has no limit."""
    longest = (pc.max(pc.binary_length(column)).as_py() or 0 for column in columns)
    return max(longest) > csv.field_size_limit()


def _with_ragged_rows(
    parse: Callable[..., list[Column]], separator: str, width: int
) -> list[Column]:
    """Python splits just the rows that Arrow cannot. No columns, if one is to be refused."""
    places, texts = [], []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        places.append(row.number - 1)
        texts.append(row.text)
        return "skip"

    rows = partial(csv.reader, texts, delimiter=separator)
    try:
        columns = parse(set_aside)
        if not texts or has_overlong_cell(columns) or any(filled(row[width:]) for row in rows()):
            return []
    except (pa.ArrowInvalid, csv.Error):
        return []
    n_regular = len(columns[0])
    order = np.insert(
        np.arange(n_regular), places - np.arange(len(places)), n_regular + np.arange(len(places))
    )
    for i, ragged in enumerate(to_columns(rows(), width)):
        columns[i] = pa.chunked_array(columns[i].chunks + ragged.chunks)
        if places[0] < n_regular:  # a footer is in its place already
            columns[i] = columns[i].take(from_numpy(order))
    return columns


def _single_spaced(data: bytes, start: int) -> np.ndarray:
    stream, blocks = io.BytesIO(data), []
    stream.seek(start)
    while lines := stream.read(BLOCK_BYTES) + stream.readline():
        text = np.frombuffer(lines.replace(b"\t", b" ").replace(b"\r", b"\n") + b"\n", np.uint8)
        for side in (1, -1):  # spaces before a space or a line's end, then at a line's start
            is_space = text == ord(" ")
            is_spare = is_space & np.roll(is_space | (text == ord("\n")), -side)
            if is_spare.any():
                text = text[~is_spare]
        blocks.append(text)
    return np.concatenate(blocks)


def _quotes_are_sound(text: np.ndarray, separator: str) -> bool:
    """Arrow would let a stray quotation mark swallow the rows after it.

    Marks open and close by turns, and outside each stands the cell's edge or another mark.
    """
    may_border = np.isin(np.arange(256), list(f'{separator}\r\n"'.encode()))
    n_marks = 0
    for start in range(0, len(text), BLOCK_BYTES):
        outside = start - 1 + np.flatnonzero(text[start : start + BLOCK_BYTES] == ord('"'))
        outside[1 - n_marks % 2 :: 2] += 2
        if not may_border[text.take(outside, mode="clip")].all():
            return False
        n_marks += len(outside)
    return n_marks % 2 == 0


def _without_blank_rows(columns: list[Column]) -> list[Column]:
    blank = np.ones(len(columns[0]), bool)
    for column in columns:
        last = last_bytes(column)
        blank = matches(column, _BLANK, among=blank & ((last <= ord(" ")) | (last > 127)))
        if not blank.any():
            return columns
    return [column.filter(from_numpy(~blank)) for column in columns]
