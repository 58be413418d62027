"""The coordinates of the nodes in a TSPLIB file."""

import re
from itertools import takewhile

from clusterbench.errors import InputError
from clusterbench.tableio.lines import check_row_count, text_lines, to_columns
from clusterbench.tableio.table import Kind, UserTable


def read_tsplib(raw: bytes, encoding: str | None) -> UserTable:
    lines = text_lines(raw, encoding)
    head = takewhile(lambda line: not line[1].upper().startswith("NODE_COORD_SECTION"), lines)
    pairs = (line.upper().partition(":") for _, line in head)
    keywords = {keyword.strip(): value.strip() for keyword, _, value in pairs}
    body = takewhile(lambda line: not re.match(r"(?i)EOF|\w+_SECTION", line[1]), lines)
    rows = [(number, line.split()) for number, line in body]
    if not rows:
        raise InputError("is a TSPLIB file without coordinates, which is not supported")
    check_row_count(keywords.get("DIMENSION", str(len(rows))), len(rows))
    distance = keywords.get("EDGE_WEIGHT_TYPE", "")
    names = ["node", "x", "y", "z"][: 4 if "3D" in distance or len(rows[0][1]) == 4 else 3]
    columns, place = to_columns(iter(rows), len(names))
    declared: dict[int, Kind] = {i: "numbers" if i else "the index" for i in range(len(names))}
    notes = ["Took latitude and longitude for points in a plane."] * distance.startswith("GEO")
    return UserTable(columns, names, place, notes, declared=declared)
