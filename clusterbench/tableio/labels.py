"""Files that hold only labels, one for each row of some data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from clusterbench.errors import InputError, naming
from clusterbench.tableio.arrow import as_text
from clusterbench.tableio.formats.esom import read_cls, read_lrn
from clusterbench.tableio.formats.npy import read_npy
from clusterbench.tableio.formats.sipu import read_partition
from clusterbench.tableio.limits import check_limit
from clusterbench.tableio.lines import text_head, text_lines
from clusterbench.tableio.read import beside, read_bytes
from clusterbench.tableio.spelling import is_number, is_word
from clusterbench.tableio.table import plain, quoted

_HEADING = re.compile(r"(?i)(\w+[ _.])?(class(es)?|labels?|target|clusters?)([ _.]?(id|name))?")


def read_labels(
    path: Path, n_rows: int | None = None, keys: Sequence[str] | None = None
) -> list[str]:
    """One label a row, as text. The caller checks their number.

    `n_rows` helps to tell a header from a label. `keys` are the data's `UserTable.keys`, by
    which the classes in a .cls file find their rows.
    """
    with naming(path):
        labels = _read(path, n_rows, keys)
        if not labels:
            raise InputError("holds no labels")
        check_limit("characters in a class name", max(map(len, labels)))
    # NumPy's savetxt writes the class 1 as 1.000000000000000000e+00.
    names = {label: _whole(plain(label)) for label in set(labels)}
    return [names[label] for label in labels]


def _read(path: Path, n_rows: int | None, keys: Sequence[str] | None) -> list[str]:
    raw = read_bytes(path)
    if raw.startswith(b"\x93NUMPY"):
        table = read_npy(raw)
        if len(table.columns) > 1:
            raise InputError(f"has {len(table.columns):,} columns, not one label a row")
        labels = as_text(table.columns[0]).to_pylist()
        if "nan" in labels:
            raise InputError(f"row {labels.index('nan') + 1} has no label")
        return labels
    head = text_head(raw)
    if "\0" in head:
        raise InputError("is neither text with a label a line, nor a .npy, .pa or .cls file")
    if head.lstrip().startswith("VQ PARTITIONING"):
        return read_partition(raw)
    if re.match(r"(\s|#.*)*+%[ \t]*\d+\s*\n", head):
        if keys is None and (lrn := beside(path, ".lrn")):
            keys = read_lrn(read_bytes(lrn), None).keys
        return read_cls(raw, keys)
    return _read_lines(list(text_lines(raw, None)), n_rows)


def _read_lines(lines: list[tuple[int, str]], n_rows: int | None) -> list[str]:
    steps = [after[0] - before[0] for before, after in pairwise(lines)]
    if len(set(steps)) > 1:  # skipping a blank line would shift the labels below it
        raise InputError(f"line {lines[steps.index(max(steps))][0] + 1} has no label")
    lines = [line for line in lines if not line[1].startswith(("# ", "% "))]
    labels = [re.sub(r'^"([^"]*)"$', r"\1", line) for _, line in lines]
    if len(labels) > 1 and _is_header(labels[0], labels[1:], n_rows):
        lines, labels = lines[1:], labels[1:]
    strays = _strays_among_numbers(labels)
    for (number, line), label in zip(lines, labels, strict=True):
        if label.strip() in ("", "?"):
            raise InputError(f"line {number} has no label")
        if label in strays:
            raise InputError(
                f"line {number}: {quoted(line)} is no label, as the others are numbers"
            )
        if label == line and re.match(r'[-+."\d]*[,;\t]|[-+.\d]+ +[-+.\d]+( |$)', line):
            raise InputError(f"line {number}: {quoted(line)} has several cells, not one label")
    if len(labels) > 2 and len(set(labels)) == len(labels) and re.search(r"[,;\t ]", labels[-1]):
        raise InputError("its lines all differ, so they seem to hold more than one label each")
    return labels


def _strays_among_numbers(labels: list[str]) -> set[str]:
    """Signs of a missing value, and typos. A word such as "noise" is a label."""
    words = {label: n for label, n in Counter(labels).items() if not is_number(label)}
    if 2 * sum(words.values()) >= len(labels):
        return set()
    typos = {word for word, n in words.items() if n == 1 and re.search(r"\d", word)}
    return typos | {word for word in words if not is_word(word)}


def _is_header(first: str, others: list[str], n_rows: int | None) -> bool:
    """A line too many is a header only if it is unlike the labels, or the rows would shift."""
    if first in others:
        return False
    if _HEADING.fullmatch(first):
        return True
    if is_word(first) and all(map(is_number, set(others))):
        return True
    # pandas heads a column without a name with 0, and some programs begin with the count.
    may_be_heading = not is_number(first) or first in ("0", str(n_rows))
    return len(others) == n_rows and may_be_heading


def _whole(label: str) -> str:
    """Without its spelling as a float or in wide digits. The zeros of 007 stay."""
    if re.fullmatch(r"[-+]?(0|[^\D0]\d{0,14})(\.\d*)?([eE]\+?[01]?\d)?", label):
        return str(int(float(label))) if float(label).is_integer() else label
    return label
