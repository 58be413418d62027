import sys
from pathlib import Path

import click

from clusterbench.cli import options
from clusterbench.errors import InputError, unknown_name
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
    from clusterbench.cli.executors import open_executor

    # One fit at a time, since some claims are about time.
    with open_executor(1, None, out) as executor:
        from clusterbench.cli import workflow
        from clusterbench.experiment.config.load import configs_by_paper
        from clusterbench.experiment.store import open_store
        from clusterbench.report import index
        from clusterbench.report.formats.terminal import print_table

        known = configs_by_paper()
        for paper in papers:
            if paper not in known:
                raise InputError(unknown_name("paper", paper, known))
        chosen = {paper: known[paper] for paper in known if paper in papers or not papers}
        plans = workflow.plan_all(
            [str(path) for paths in chosen.values() for path in paths], data_dir
        )
        if check:
            publications, same = workflow.check_all(plans, executor, reference)
        else:
            index.require_own_index(out)
            publications, same = workflow.run_all(plans, executor, out, fresh, False), True

    by_name = {one.results.name: one for one in publications}
    by_paper = {paper: [by_name[path.stem] for path in paths] for paper, paths in chosen.items()}
    complete = workflow.all_succeeded(publications)
    if not check:
        for table in index.verdict_tables(by_paper):
            print_table(table)
        with open_store(out):  # for its lock
            say(f"Wrote {index.write_index(by_paper, out)}")
    elif complete:
        same &= workflow.print_differences("claims", index.differences(by_paper, reference))
    if not complete:
        say("Some runs are missing, as said above, so the claims that need them are not testable.")
    sys.exit(0 if complete and same else 1)
