from pathlib import Path

import click
from click.core import ParameterSource

from clusterbench.cli import options
from clusterbench.errors import InputError
from clusterbench.messages import say


@click.command()
@click.argument("configs", metavar="[CONFIG]...", nargs=-1)
@options.out
@options.data_dir
@click.pass_context
def plot(ctx: click.Context, configs: tuple[str, ...], out: Path, data_dir: Path) -> None:
    """Draw the figures again from stored fits, and print their paths.

    Without a CONFIG, this draws every experiment that was run into the output folder. It fits
    nothing, and brings the tables and the report up to date too.

    \b
    Examples:
      clusterbench plot
      clusterbench plot study.yaml --out paper/results
    """
    from clusterbench.api.stored import redraw

    data_dir_given = ctx.get_parameter_source("data_dir") is not ParameterSource.DEFAULT
    status = 0
    for outcome in redraw(configs, out, data_dir if data_dir_given else None):
        if isinstance(outcome, InputError):
            say(f"Error: {outcome}")
            status = 2
            continue
        results, paths = outcome
        for path in paths:
            if path.suffix in (".png", ".pdf", ".svg"):
                click.echo(path)
        status = max(status, int(not results.is_complete))
    ctx.exit(status)
