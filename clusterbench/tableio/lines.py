"""For text formats with a fixed layout, which are read line by line."""

import codecs
from collections.abc import Iterator

from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio.delimited import lines, to_utf8
from clusterbench.tableio.table import quoted

_HEAD_BYTES = 200_000


def text_head(raw: bytes) -> str:
    """The start of a file, decoded well enough to tell its format."""
    is_wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    head = raw[:_HEAD_BYTES].decode("utf-16" if is_wide else "utf-8-sig", "replace")
    return head.replace("\r\n", "\n").replace("\r", "\n")


def text_lines(raw: bytes, encoding: str | None) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    for number, line in enumerate(lines(to_utf8(raw, encoding)[0]), 1):
        if line.strip():
            yield number, line.strip(" \t\r\n")


def check_row_count(stated: str, found: int) -> None:
    if stated.lstrip("0") != str(found):
        raise InputError(
            f"its header gives {quoted(stated)} as the number of rows, "
            f"but it has {count(found, 'row')}"
        )
