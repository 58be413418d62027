"""Word vectors as text: a word and its numbers on each line. GloVe's lack the line of sizes."""

import re

import numpy as np

from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio.arrow import text_column
from clusterbench.tableio.limits import check_shape
from clusterbench.tableio.lines import check_row_count, text_lines
from clusterbench.tableio.matrix import numbered_matrix
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.spelling import is_number
from clusterbench.tableio.table import UserTable

_SIZES = re.compile(r"(\d{1,12})[ \t]+(\d{1,9})")
_VECTOR = re.compile(r"[^ \t]+( -?\d+(\.\d+)?([eE][-+]?\d+)?)++")
_FEWEST_WITHOUT_SIZES = 25


def is_word2vec(head: str) -> bool:
    """Unlike in other tables, the first column's words all differ, and nothing is quoted."""
    if _SIZES.fullmatch(head.strip()):  # cut off before its first vector
        return True
    lines = [text for line in head.split("\n")[:-1][:20] if (text := line.strip(" \t"))]
    if len(lines) < 3:
        return False
    sizes = _SIZES.fullmatch(lines[0])
    lines = lines[1:] if sizes else lines
    width, words = lines[0].count(" "), {line.partition(" ")[0] for line in lines}
    if not sizes and (width < _FEWEST_WITHOUT_SIZES or "." not in lines[0].partition(" ")[2]):
        return False
    are_node_ids = bool(sizes) and all(re.fullmatch(r"\d+ .*\.\S*", line) for line in lines)
    return (
        (not sizes or width == int(sizes[2]))
        and all(map(_VECTOR.fullmatch, lines))
        and len(words) == len(lines)
        and (are_node_ids or not all(map(is_number, words)))
    )


def read_word2vec(raw: bytes, options: ReadOptions) -> UserTable:
    lines = list(text_lines(raw, options.encoding))
    width = lines[0][1].count(" ")
    if sizes := _SIZES.fullmatch(lines[0][1]):
        lines, width = lines[1:], int(sizes[2])
        check_row_count(sizes[1], len(lines))
    check_shape(len(lines), width)
    words, vectors = [], np.empty((len(lines), width))
    for row, (number, line) in enumerate(lines):
        word, _, rest = line.partition(" ")
        if len(cells := rest.split()) != width:
            raise InputError(f"line {number} has {count(len(cells), 'number')}, not {width:,}")
        try:
            vectors[row] = cells
        except ValueError as error:
            raise InputError(f"line {number}: {error}") from None
        words.append(word)
    numbers = [number for number, _ in lines]
    return UserTable(
        [text_column(words)],
        ["word"],
        lambda row: f"line {numbers[row]}",
        declared={0: "text"},
        matrix=numbered_matrix(vectors),
    )
