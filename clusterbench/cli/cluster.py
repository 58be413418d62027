from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import clusterbench
from clusterbench.cli import table_options
from clusterbench.cli.table_options import FILE, print_notes, say_what_was_written, with_flags

if TYPE_CHECKING:
    from clusterbench.segments.segments import Segments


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
    default="auto",
    show_default=True,
    callback=_number_or_auto,
    help="The number of clusters, or auto to have it chosen.",
)
@table_options.out
@click.option("--plot", type=FILE, metavar="FILE.png", help="Draw the clusters.")
@click.option("--report", type=FILE, metavar="FILE.html", help="Write a page that explains them.")
@click.option("--save", type=FILE, metavar="MODEL.json", help="Save the segments, for `assign`.")
@table_options.overwrite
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
@click.option("--label", metavar="COL", help="The column of true classes, to compare with.")
@click.option("--drop", metavar="COL", multiple=True, help="Leave out a column. Repeatable.")
@click.option(
    "--columns", metavar="COL", multiple=True, help="Cluster on exactly these. Repeatable."
)
@table_options.missing(default="refuse")
@table_options.layout
def cluster(file: Path, **options: Any) -> None:
    """Cluster the rows of your own table, and describe the clusters.

    FILE is CSV or other text, xlsx, Parquet, ARFF, .npy, .npz, .mat, LIBSVM, .lrn, TSPLIB or word
    vectors. Its layout is detected, and each column is prepared by its kind; dates, ids and
    free text are left out. The output is the same table with a `cluster` column, in which 1 is
    the largest cluster.

    \b
    Examples:
      clusterbench cluster shop.xlsx -k auto -o clustered.xlsx --report shop.html
      clusterbench cluster shop.csv -k 4 --drop region --missing impute -o out.csv
      clusterbench cluster iris.csv -k 3 --label species --algorithm ward
    """
    if options["max_k"] and options["k"] != "auto":
        raise click.UsageError("--max-k goes with -k auto")
    with with_flags():
        segments = clusterbench.cluster(file, **options)
    _print_segments(segments)
    say_what_was_written(
        segments.labels.name, *(options[name] for name in ("out", "plot", "report", "save"))
    )


def _print_segments(segments: "Segments") -> None:
    from clusterbench.report.formats.terminal import print_table
    from clusterbench.segments.describe_choice import choice_table
    from clusterbench.segments.profile_tables import terminal_tables

    print_notes([*segments.notes, ""])
    if segments.choice:
        print_table(choice_table(segments.choice, len(segments.clustering.labels)))
    for table in terminal_tables(segments.portrait):
        print_table(table)
    if segments.choice:
        print_notes(segments.verdict)
