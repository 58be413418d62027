"""Tables for a paper. They need booktabs and nothing else.

Only LaTeX knows the page and the fonts, so each file begins with the macros of latex_fit.tex,
which measure the table and choose its layout. Here we write the contents for them.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files

from clusterbench.messages import one_line
from clusterbench.report.formats.latex_text import escape, escape_breakable, escape_number
from clusterbench.report.table import Cell, Table

_NUMBER = re.compile(r"\(?(-?[\d.,]+)(?: ± ([\d.,]+))?\)?(e-?\d+| \w+|)")
"""A mean, perhaps its sd, and a power of ten or a unit."""
_FEW_ROWS = 20
"""Up to this many, a second line for the sd does not make a table long."""
_SHORT_TEXT = 14
"""Up to this many characters, text is never wrapped."""


def to_latex(table: Table) -> str:
    table = _with_unit_in_title(table)
    indices = range(len(table.columns))
    sides = [_side(table, i) for i in indices]
    headings = _headings(table, sides)
    label = re.sub(r"[^\w.+-]", "-", table.name, flags=re.ASCII)
    contents = {
        # LaTeX numbers the table itself.
        "Caption": escape_breakable(re.sub(r"^Table \d+[.:] +", "", table.title)),
        "Label": rf"\label{{tab:{label}}}",
        "Heads": r"\cbLine" + _groups(headings[: table.keys], headings[table.keys :]),
        "Rows": "%\n" + "".join(f"{row}%\n" for row in _rows(table, sides)),
        "Notes": "\n".join(_notes(table)),
        "LastRow": len(table.rows) + len(table.footer),
        # The closing rows and the notes do not go on alone.
        "LastBreak": max(0, len(table.rows) - 2),
        "LastColumn": len(indices) - table.keys,
        "Sides": "".join(sides[: table.keys])
        + "".join(rf"\cbSide{{{i}}}{side}" for i, side in enumerate(sides[table.keys :], 1)),
        "NoGroup": "&" * (table.keys - 1),
        "Layouts": "".join(rf"\cbTry{{{step}}}" for step in _ways_to_narrow(table)),
    }
    text = "".join(f"\\def\\cb{name}{{{value}}}%\n" for name, value in contents.items())
    needs = "" if text.isascii() else ", and XeLaTeX with a font for the text outside Latin script"
    macros = files(__package__).joinpath("latex_fit.tex").read_text(encoding="utf-8")
    return (
        f"% Needs \\usepackage{{booktabs}}{needs}.\n"
        f"\\begingroup\n{macros}%\n% The contents.\n{text}\\cbTypeset\\endgroup\n"
    )


def _with_unit_in_title(table: Table) -> Table:
    """If all the values have the same, as in a table of times."""
    values = [cell for row in table.rows for cell in row[table.keys :] if cell.value is not None]
    units = {parts[3] for cell in values if (parts := _NUMBER.fullmatch(cell.text))}
    if len(units) != 1 or not (unit := units.pop()).startswith(" "):
        return table

    def without_unit(cell: Cell) -> Cell:
        return cell if cell.value is None else replace(cell, text=cell.text.removesuffix(unit))

    rows = [list(map(without_unit, row)) for row in table.rows]
    return replace(table, title=f"{table.title} ({unit.strip()})", rows=rows)


def _side(table: Table, column: int) -> str:
    """A list of numbers, such as the values of k, goes right as numbers do."""
    are_lists = all(re.fullmatch(r"\d+(, \d+)*", cell.text) for cell in table.cells(column))
    return "r" if table.is_numeric(column) or (are_lists and column >= table.keys) else "l"


def _ways_to_narrow(table: Table) -> Iterator[str]:
    """Each is added to those before it, until the table fits."""
    texts = [cell.text for row in table.rows for cell in row]
    yield r"\cbPlain"
    if any(len(text) > 2 * _SHORT_TEXT for text in texts):
        yield from (rf"\def\cbWrap{{{width}em}}" for width in (22, 16, 12))
    has_sd = any(" ± " in text for text in texts)
    if has_sd and (len(table.rows) <= _FEW_ROWS or not table.note_without_sd):
        yield r"\cbSdBelow"
    if table.note_without_sd:
        yield r"\cbNoSd"
    yield from (r"\cbNarrowHeads", r"\cbNarrowType", r"\def\cbGap{1.5pt}", r"\def\cbWrap{9em}")


def _headings(table: Table, sides: list[str]) -> list[str]:
    """A heading takes several lines, rather than widen its column."""
    wrapped = [
        [
            escape(line)
            for words in textwrap.wrap(one_line(title), 10, break_long_words=False)
            for line in textwrap.wrap(words, 18)
        ]
        for title in table.columns
    ]
    # Narrow headings that cannot be turned (that takes graphicx) stand at two heights by turns.
    height = max(map(len, wrapped[table.keys :]), default=0)
    headings = []
    for index, lines in enumerate(wrapped):
        if sides[index] == "r" and index >= table.keys:
            headings.append(rf"\cbHead{{{index % 2 * height}}}" + _lines(lines))
        else:
            headings.append(_stack(lines, "b", sides[index]))
    return headings


def _rows(table: Table, sides: list[str]) -> Iterator[str]:
    """Each has its number, its group's name (shown atop a float too), its own, and its cells."""
    number, shared = 0, table.keys - 1
    pads = [_pad(table.cells(i)) for i in range(len(sides))]
    for group in table.groups():
        name = "".join(f"{_cell(group[0][i], sides[i])} &" for i in range(shared))
        for row in group:
            number += 1
            own, *cells = map(_cell, row[shared:], sides[shared:], pads[shared:])
            macro = r"\cbGroup" if row is group[0] else r"\cbRow"
            yield macro + _groups([str(number)], [name], [own], cells)


def _pad(column: list[Cell]) -> str:
    """The space that puts a number with no sd under the means, if the sds are of one length."""
    sds = {re.sub(r"\d", "0", cell.text.partition(" ± ")[2]) for cell in column} - {""}
    return rf"\cbPad{{{sds.pop()}}}" if len(sds) == 1 and not min(sds).strip("0.") else ""


def _cell(cell: Cell, side: str, pad: str = "") -> str:
    mark = r"\cbBest" if cell.bold else r"\underline" if cell.second else ""

    def marked(text: str) -> str:
        return f"{mark}{{{text}}}" if mark else text

    if side == "l" and len(cell.full_text) > _SHORT_TEXT:
        return rf"\cbText{{{marked(escape_breakable(cell.full_text))}}}"
    if cell.value is None:
        text = marked(escape(cell.text))
    elif parts := _NUMBER.fullmatch(cell.text):
        mean, sd, unit = parts.groups()
        macro = r"\cbSdPower" if unit.startswith("e") else r"\cbSd"
        mean = marked(mean.replace("-", r"\cbMinus "))
        unit = rf"${{\cdot}}10^{{{unit[1:]}}}$" if unit.startswith("e") else escape(unit)
        text = macro + _groups([mean], [sd], [unit]) if sd else mean + unit + pad
    else:
        text = marked(escape_number(cell.text))
    remark = textwrap.wrap(f"({one_line(cell.remark)})", 18) if cell.remark else []
    return _stack([text, *map(escape, remark)], "t", side)


def _notes(table: Table) -> Iterator[str]:
    for note in table.all_notes():
        if table.note_without_sd and note == table.notes[0]:
            yield r"\cbIfSd" + _groups([escape(note)], [escape(table.note_without_sd)])
        else:
            yield escape_breakable(note)


def _groups(*arguments: list[str]) -> str:
    """A macro's arguments, each of one cell or more."""
    return "".join("{" + " & ".join(cells) + "}" for cells in arguments)


def _lines(lines: list[str]) -> str:
    return "{" + r"\\".join(lines) + "}"


def _stack(lines: list[str], anchor: str, side: str) -> str:
    return lines[0] if len(lines) == 1 else rf"\cbStack {anchor}{side}{_lines(lines)}"
