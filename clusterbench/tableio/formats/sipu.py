"""The .pa partitions of the SIPU data sets: a header, a line of dashes, and a label a line."""

from clusterbench.errors import InputError
from clusterbench.tableio.lines import check_row_count, text_lines
from clusterbench.tableio.table import quoted


def read_partition(raw: bytes) -> list[str]:
    lines = list(text_lines(raw, None))
    start = next((at + 1 for at, (_, line) in enumerate(lines) if line.startswith("--")), 0)
    if start < 4:
        raise InputError("needs the numbers of clusters and of rows, and then a line of dashes")
    for number, line in lines[start:]:
        if not line.removeprefix("-").isdecimal():
            raise InputError(f"line {number}: {quoted(line)} is not the number of a cluster")
    check_row_count(lines[2][1], len(lines) - start)
    return [line for _, line in lines[start:]]
