import sys
from pathlib import Path

import click

from clusterbench.cli import options
from clusterbench.cli.run import print_differences
from clusterbench.messages import say


@click.command()
@click.argument("papers", metavar="[PAPER]...", nargs=-1)
@options.out
@options.data_dir
@options.fresh
@options.check
@options.reference
def reproduce(
    papers: tuple[str, ...], out: Path, data_dir: Path, fresh: bool, check: bool, reference: Path
) -> None:
    """Regenerate the papers' tables and figures, and judge each published claim.

    PAPER is pifkm, dissimilarity or pyramid; the default is all three. A claim that is not
    reproduced is a result, and does not change the exit status.

    \b
    Examples:
      clusterbench reproduce
      clusterbench reproduce pyramid --out pyramid-results
      clusterbench reproduce --check
    """
    from clusterbench.api import papers as api
    from clusterbench.report.formats.terminal import print_table

    if check:
        outcome = api.check_papers(papers, reference, data_dir)
    else:
        outcome = api.reproduce(papers, out, data_dir, fresh)
    for table in outcome.verdicts:
        print_table(table)
    for name, lines in outcome.differences.items():
        print_differences(name, lines)
    if not outcome.is_complete:
        say("Some runs are missing, as said above, so the claims that need them are not testable.")
    sys.exit(0 if outcome.is_complete and not any(outcome.differences.values()) else 1)
