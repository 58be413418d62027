"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import atexit
import gc
import sys
from typing import Any

import click

from clusterbench import __version__
from clusterbench.cli.assign import assign
from clusterbench.cli.cluster import cluster
from clusterbench.cli.fetch import fetch
from clusterbench.cli.init import init
from clusterbench.cli.list import list_command
from clusterbench.cli.plot import plot
from clusterbench.cli.reproduce import reproduce
from clusterbench.cli.run import run
from clusterbench.errors import InputError, UnavailableError
from clusterbench.messages import say


class _Commands(click.Group):
    """Turns the expected failures into a message and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            message, status = f"Error: {error}", 2
        except UnavailableError as error:
            message, status = f"Error: {error}", 1
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            message, status = f"Error: {place}{error.strerror or error}", 1
        except KeyboardInterrupt:
            message, status = "Interrupted.", 130
        say(message)
        sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="clusterbench")
def main() -> None:
    """Run, compare and reproduce clustering experiments.

    \b
    Examples:
      clusterbench run table2           a paper's table, with nothing to download
      clusterbench plot                 draw the figures of everything that was run
      clusterbench reproduce            judge the claims of all three papers
      clusterbench init study           start a comparison of your own
      clusterbench cluster a.csv -k 4   cluster the rows of your own table
      clusterbench assign m.json b.csv  put new rows into saved segments
      clusterbench list                 algorithms, data sets, metrics and configs

    Tables go to standard output, messages to standard error. The exit status is 0 when all is
    done, 1 when a run or a check failed or data was unavailable, and 2 for bad input.
    """
    # Searching the libraries for cycles, as they load and at exit, would double a small job.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # A console that cannot show ± or a user's names must not stop the tables.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]


for command in (run, plot, reproduce, cluster, assign, fetch, list_command, init):
    main.add_command(command)
