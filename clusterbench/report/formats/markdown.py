"""Tables as GitHub shows them."""

import re

from clusterbench.messages import one_line
from clusterbench.report.table import Cell, Table


def escape(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", one_line(text).strip())
    # At the start of a line these would begin a list.
    return re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", text)


def to_markdown(table: Table, level: int = 3) -> str:
    indices = range(len(table.columns))
    lines = [
        [escape(title) for title in table.columns],
        ["---:" if table.is_numeric(index) else "---" for index in indices],
        *([_cell(cell) for cell in row] for group in table.groups() for row in group),
    ]
    blocks = [
        f"{'#' * level} {escape(table.title)}",
        "\n".join(f"| {' | '.join(line)} |" for line in lines),
        "\n".join(f"- {escape(note)}" for note in table.all_notes(second="italics")),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cell(cell: Cell) -> str:
    stars = "**" if cell.bold else "*" if cell.second else ""
    text = stars + escape(cell.text) + stars
    return f"{text} ({escape(cell.remark)})" if cell.remark else text
