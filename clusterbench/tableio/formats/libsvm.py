"""LIBSVM and SVMlight: on each line a class, and then pairs such as 3:0.5."""

import io
import re
from dataclasses import replace

from clusterbench.errors import InputError
from clusterbench.tableio.limits import check_sparse_shape
from clusterbench.tableio.lines import text_lines
from clusterbench.tableio.matrix import numbered_matrix, with_classes
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.table import UserTable, quoted

# A class and pairs, pairs alone, or a class alone. The last line may be cut short.
_LINE = re.compile(r"[-+.,\w]*+(\s+(\d+|qid):[-+.,\w]*)*+(\s+\d+)?|(\d+:[-+.\w]*\s*)++")
_PAIR_BUT_NO_TIME = re.compile(r"(^|\s)(?!\d\d?:[0-5]\d([\s:,;.]|$))\d+:")


def is_libsvm(head: str) -> bool:
    """Most lines must fit, and not only by times like 3:05. A damaged one is named later."""
    lines = [text for line in head.split("\n")[:100] if (text := line.partition("#")[0].strip())]
    fitting = list(filter(_LINE.fullmatch, lines))
    return 2 * len(fitting) >= len(lines) and any(map(_PAIR_BUT_NO_TIME.search, fitting))


def read_libsvm(raw: bytes, options: ReadOptions) -> UserTable:
    lines = [
        (number, text.encode())
        for number, line in text_lines(raw, options.encoding)
        if (text := line.partition("#")[0].strip())
    ]
    if not lines:
        raise InputError("has no rows of data")
    check_sparse_shape(len(lines), 0, sum(text.count(b":") for _, text in lines))
    values, classes = _load(lines)
    first = int(values.indices.all())  # most files count from 1, scikit-learn's from 0
    table = with_classes(numbered_matrix(values[:, first:], first), "class", classes)
    numbers = [number for number, _ in lines]
    return replace(table, place=lambda row: f"line {numbers[row]}")


def _load(lines: list[tuple[int, bytes]]) -> tuple:
    from sklearn.datasets import load_svmlight_file  # slow to import

    try:
        return load_svmlight_file(io.BytesIO(b"\n".join(t for _, t in lines)), zero_based=True)
    except (ValueError, OverflowError) as error:
        if len(lines) > 1:  # scikit-learn names no line, so find it by halving
            _load(lines[: len(lines) // 2])
            _load(lines[len(lines) // 2 :])
        number, text = lines[0]
        raise InputError(
            f"line {number}: {quoted(text.decode())} is not LIBSVM's one numeric class and then "
            f"pairs of a rising index and a value, such as 3:0.5 ({error})"
        ) from None
