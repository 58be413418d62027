from pathlib import Path
from typing import Any

import click

FILE = click.Path(dir_okay=False, path_type=Path)
DEFAULT_MAX_K = 60


def _number_or_auto(ctx: click.Context, parameter: click.Parameter, value: str) -> int | None:
    if value.casefold() == "auto":
        return None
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
    help="Any that `clusterbench list` shows.",
)
@click.option(
    "--scale",
    type=click.Choice(["none", "minmax", "standard"]),
    default="standard",
    show_default=True,
    help="How the columns are made comparable.",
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
    "--max-k",
    type=click.IntRange(2, 500),
    help=f"The largest k that auto tries.  [default: {DEFAULT_MAX_K}]",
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
def cluster(
    file: Path,
    k: int | None,
    out: Path | None,
    plot: Path | None,
    overwrite: bool,
    algorithm: str,
    scale: Any,
    effort: str | None,
    seed: int,
    max_k: int | None,
    **read_options: Any,
) -> None:
    """Cluster the rows of your own table, and describe the clusters.

    FILE is CSV or other text, xlsx, Parquet, ARFF or .npy. Its layout is detected, and text, date
    and id columns are left out. The output is the same table with a `cluster` column, in which 1
    is the largest cluster.

    \b
    Examples:
      clusterbench cluster shop.xlsx -k auto -o clustered.xlsx --plot shop.png
      clusterbench cluster shop.csv -k 4 --drop region --missing impute -o out.csv
      clusterbench cluster iris.csv -k 3 --label species --algorithm ward
    """
    if k and max_k:
        raise click.UsageError("--max-k goes with -k auto")

    from clusterbench.cli.destinations import check_destinations

    check_destinations(file, out, plot, overwrite)

    from clusterbench.experiment.startup import load_sklearn

    load_sklearn()
    from clusterbench.cli.clustering import Settings, cluster_file
    from clusterbench.tableio.options import ReadOptions

    settings = Settings(k, max_k or DEFAULT_MAX_K, algorithm, effort, scale, seed)
    cluster_file(file, ReadOptions(**read_options), settings, out, plot, overwrite)
