"""Tables on standard output. A number is never cut or wrapped."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from clusterbench.messages import one_line
from clusterbench.report.table import Cell, Table

_GUTTER = 2
_NARROWEST_PROSE = 20
_UNLIMITED = 1_000_000
_RULES = box.Box("    \n    \n ── \n    \n    \n    \n    \n    \n")


def print_table(table: Table) -> None:
    """A narrow terminal gets wrapped prose and the columns in parts; a pipe gets it whole."""
    console = Console(highlight=False)
    room = console.width + _GUTTER if console.is_terminal else _UNLIMITED
    starred = [any(map(_mark, table.cells(i))) for i in range(len(table.columns))]
    widths = _widths(table, starred, room)

    console.print(Text(one_line(table.title), style="bold"), soft_wrap=not console.is_terminal)
    for part in table.split([width + _GUTTER for width in widths], room):
        grid = Grid(box=_RULES, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for i in part:
            grid.add_column(
                Text(one_line(table.columns[i])),
                justify="right" if table.is_numeric(i) else "left",
                width=widths[i],
                overflow="fold",
            )
        for group in table.groups(part):
            for row in group:
                grid.add_row(*(_text(row[i], starred[i]) for i in part))
            if len(group) > 1:
                grid.add_section()
        # Rich would squeeze the columns to the width of the console.
        Console(width=_UNLIMITED, height=console.height).print(grid)
        console.print()
    if notes := "".join(f"{one_line(note)}\n" for note in table.all_notes("*", "+")):
        console.print(Text(notes, style="dim"), soft_wrap=not console.is_terminal)


def _mark(cell: Cell) -> str:
    """It outlasts a pipe, which loses the bold."""
    return "*" if cell.bold else "+" if cell.second else ""


def _text(cell: Cell, starred: bool) -> Text:
    star = _mark(cell) or "\N{NO-BREAK SPACE}" * starred
    return Text(one_line(cell.full_text) + star, style="bold" if cell.bold else "")


def _widths(table: Table, starred: list[bool], room: int) -> list[int]:
    widths = []
    for index, title in enumerate(table.columns):
        cells = [_text(cell, starred[index]).cell_len for cell in table.cells(index)]
        may_wrap = room != _UNLIMITED and table.is_numeric(index)
        heading = title.replace(" /", "_/").split() if may_wrap else [title]
        widths.append(max([1, *cells, *map(cell_len, heading)]))
    prose = [i for i in range(len(widths)) if not table.is_numeric(i)]
    while prose and sum(widths) + _GUTTER * len(widths) > room:
        widest = max(prose, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_PROSE:
            break
        widths[widest] -= 1
    return widths
