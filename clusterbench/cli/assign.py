from pathlib import Path
from typing import Any

import click

import clusterbench
from clusterbench.cli import table_options
from clusterbench.cli.table_options import FILE, print_notes, say_what_was_written, with_flags
from clusterbench.messages import count


@click.command()
@click.argument("model_file", metavar="MODEL.json", type=FILE)
@click.argument("file", type=FILE)
@table_options.out
@table_options.overwrite
@click.option(
    "--unlike",
    type=click.Choice(["nearest", "blank"]),
    help="Whether a row unlike any segment joins the nearest, or none.  [default: nearest]",
)
@table_options.missing(default="as when the model was saved")
@table_options.layout
def assign(model_file: Path, file: Path, **options: Any) -> None:
    """Put new rows into the segments that `cluster --save` saved, with the same numbers.

    FILE needs the columns that were clustered on, in any order. Unseen categories, wild cells and
    rows unlike any segment are reported.

    \b
    Example:
      clusterbench cluster may.csv -k 4 --save model.json
      clusterbench assign model.json june.csv -o june-segments.csv
    """
    from clusterbench.report.formats.terminal import print_table
    from clusterbench.report.table import Cell, Table

    with with_flags():
        model = clusterbench.load_model(model_file)
        labels, notes, doubts = model.assignment(file, **options)
    assigned = f"{labels.count():,} of {count(len(labels), 'row')}"
    print_notes(
        [f"{file.name}: {assigned} put into {count(model.k, 'segment')}.", *notes, *doubts, ""]
    )

    sizes, trained = labels.value_counts(), [segment.size for segment in model.content.segments]
    rows = []
    for number, size_then in enumerate(trained, 1):
        size = int(sizes.get(number, 0))
        shares = size / (sizes.sum() or 1), size_then / sum(trained)
        cells = [Cell(f"{share:.1%}", share) for share in shares]
        rows.append([Cell(str(number), 0), Cell(f"{size:,}", size), *cells])
    print_table(Table("sizes", "Clusters", ["Cluster", "Rows", "Share", "When saved"], rows))
    say_what_was_written(labels.name, options["out"])
