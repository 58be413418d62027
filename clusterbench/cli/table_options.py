"""What `cluster` and `assign` share. Taking the options from the library would slow the help."""

import shutil
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from clusterbench.errors import InputError
from clusterbench.messages import as_flags, one_line, say

FILE = click.Path(dir_okay=False, path_type=Path)

out = click.option(
    "-o", "--out", type=FILE, help="Write the rows with their clusters: .csv, .xlsx, .parquet..."
)
overwrite = click.option(
    "--overwrite",
    is_flag=True,
    help="Let an output replace a file that is not an unchanged output.",
)
_LAYOUT = [
    click.option(
        "--header/--no-header", default=None, help="Whether the first row names the columns."
    ),
    click.option(
        "--separator",
        type=click.Choice([",", ";", "|", "tab", "space"]),
        metavar="SEP",
        help="What stands between the cells: ',', ';', '|', tab or space.",
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet, by name or number."),
]


def layout(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_LAYOUT):
        command = option(command)
    return command


def missing(default: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--missing",
        type=click.Choice(["refuse", "drop", "impute"]),
        help="If a number is missing: stop, give the row no cluster, or use the column's median.  "
        f"[default: {default}]",
    )


@contextmanager
def with_flags() -> Iterator[None]:
    """The library's errors and warnings name its keywords, which the command spells as flags."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(_as_flags(str(message)))
            yield
    except InputError as error:
        raise InputError(_as_flags(str(error))) from None


def print_notes(lines: Sequence[str]) -> None:
    """Wrapped at spaces in a terminal; whole in a pipe, like the tables."""
    for line in lines:
        line = one_line(_as_flags(line))
        if sys.stdout.isatty():
            line = textwrap.fill(line, shutil.get_terminal_size().columns, subsequent_indent="  ")
        print(line, flush=True)


def say_what_was_written(column: object, table: Path | None, *others: Path | None) -> None:
    if table:
        say(f"Wrote {table}, with the column {column!r}.")
    else:
        say("No table was saved: -o FILE writes the rows with their clusters.")
    for path in filter(None, others):
        say(f"Wrote {path}.")


def _as_flags(message: str) -> str:
    parameters = click.get_current_context().command.params
    return as_flags(message, [str(one.name) for one in parameters if isinstance(one, click.Option)])
