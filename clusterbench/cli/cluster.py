import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import clusterbench
from clusterbench.errors import InputError
from clusterbench.messages import one_line, say

if TYPE_CHECKING:
    from clusterbench.segments.segments import Segments

FILE = click.Path(dir_okay=False, path_type=Path)


def _number_or_auto(ctx: click.Context, parameter: click.Parameter, value: str) -> int | str:
    if value.casefold() == "auto":
        return "auto"
    if not value.isdecimal() or len(value) > 18 or int(value) < 1:
        raise click.BadParameter(f"{value!r} is neither a whole number of at least 1 nor 'auto'")
    return int(value)


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "-k",
    metavar="N|auto",
    required=True,
    callback=_number_or_auto,
    help="The number of clusters, or auto to have it chosen.",
)
@click.option(
    "-o", "--out", type=FILE, help="Write the rows with their clusters: .csv, .xlsx, .parquet..."
)
@click.option("--plot", type=FILE, metavar="FILE.png", help="Draw the clusters.")
@click.option(
    "--overwrite",
    is_flag=True,
    help="Let -o and --plot replace a file that is not an unchanged output.",
)
@click.option(
    "--algorithm",
    metavar="NAME",
    default="split-merge",
    show_default=True,
    help="One that `clusterbench list` shows, or a class: module.Class or file.py:Class.",
)
@click.option(
    "--scale",
    type=click.Choice(["auto", "none", "minmax", "standard", "l2"]),
    default="auto",
    show_default=True,
    help="auto prepares each column by its kind. The others only scale the numbers; "
    "l2 compares the rows' directions.",
)
@click.option(
    "--categories/--no-categories",
    default=None,
    help="Cluster on the columns of categories.  [default: if they are most of the table]",
)
@click.option(
    "--as-category",
    metavar="COL",
    multiple=True,
    help="Cluster on this column as a category, even if it holds numbers. Repeatable.",
)
@click.option(
    "--compress/--no-compress",
    default=None,
    help="Compress skewed amounts like a logarithm.  [default: with --scale auto]",
)
@click.option(
    "--cap/--no-cap",
    default=None,
    help="Rein in wild cells, such as 99999.  [default: with --scale auto]",
)
@click.option(
    "--effort",
    type=click.Choice(["fast", "thorough"]),
    help="How long split-merge searches.  [default: fast]",
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="The same seed gives the same clusters.",
)
@click.option(
    "--max-k", type=click.IntRange(2, 500), help="The largest k that auto tries.  [default: 60]"
)
# The rest are the fields of ReadOptions, spelt out because importing it would slow the help.
@click.option("--label", metavar="COL", help="The column of true classes, to compare with.")
@click.option("--drop", metavar="COL", multiple=True, help="Leave out a column. Repeatable.")
@click.option(
    "--columns", metavar="COL", multiple=True, help="Cluster on exactly these. Repeatable."
)
@click.option(
    "--missing",
    type=click.Choice(["refuse", "drop", "impute"]),
    default="refuse",
    show_default=True,
    help="If a number is missing: stop, give the row no cluster, or use the column's median.",
)
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
@click.option(
    "--separator",
    type=click.Choice([",", ";", "|", "tab", "space"]),
    metavar="SEP",
    help="What stands between the cells: ',', ';', '|', tab or space.",
)
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252.")
@click.option("--sheet", metavar="NAME", help="The workbook's sheet, by name or number.")
def cluster(file: Path, **options: Any) -> None:
    """Cluster the rows of your own table, and describe the clusters.

    FILE is CSV or other text, xlsx, Parquet, ARFF, .npy, .npz, .mat, LIBSVM, .lrn, TSPLIB or word
    vectors. Its layout is detected, and text, date and id columns are left out. The output is the
    same table with a `cluster` column, in which 1 is the largest cluster.

    \b
    Examples:
      clusterbench cluster shop.xlsx -k auto -o clustered.xlsx --plot shop.png
      clusterbench cluster shop.csv -k 4 --drop region --missing impute -o out.csv
      clusterbench cluster iris.csv -k 3 --label species --algorithm ward
    """
    if options["max_k"] and options["k"] != "auto":
        raise click.UsageError("--max-k goes with -k auto")
    try:
        segments = clusterbench.cluster(file, **options)
    except InputError as error:
        raise InputError(_with_flags(str(error))) from None
    _print_segments(segments)
    if out := options["out"]:
        say(f"Wrote {out}, with the column {segments.labels.name!r}.")
    else:
        say("No table was saved: -o FILE writes the rows with their clusters.")
    if plot := options["plot"]:
        say(f"Wrote {plot}.")


def _print_segments(segments: "Segments") -> None:
    from clusterbench.report.formats.terminal import print_table
    from clusterbench.segments.describe_choice import choice_table, verdict
    from clusterbench.segments.describe_clusters import profile_tables

    _print_lines([*segments.notes, ""])
    if segments.choice:
        print_table(choice_table(segments.choice, len(segments.clustering.labels)))
    for table in profile_tables(segments.clustering, segments.features):
        print_table(table)
    if segments.choice:
        _print_lines(verdict(segments.choice))


def _print_lines(lines: Sequence[str]) -> None:
    """Wrapped at spaces in a terminal; whole in a pipe, like the tables."""
    for line in lines:
        line = one_line(_with_flags(line))
        if sys.stdout.isatty():
            line = textwrap.fill(line, shutil.get_terminal_size().columns, subsequent_indent="  ")
        print(line, flush=True)


def _with_flags(message: str) -> str:
    """The library's messages name its keywords, which the command spells as flags."""
    names = "|".join(option.name or "" for option in cluster.params)
    message = re.sub(rf"(?:[Tt]he option )?`({names})(?:=True)?`", _as_flag, message)
    return message.replace("set --header to false", "add --no-header")


def _as_flag(keyword: re.Match[str]) -> str:
    return next(option.opts[-1] for option in cluster.params if option.name == keyword[1])
