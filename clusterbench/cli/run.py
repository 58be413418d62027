import sys
from pathlib import Path

import click

from clusterbench.cli import options


@click.command()
@click.argument("configs", metavar="CONFIG...", nargs=-1, required=True)
@options.out
@options.data_dir
@options.jobs
@options.fresh
@click.option("--dry-run", is_flag=True, help="Say what is cached, what would be fitted and why.")
@options.check
@options.reference
@click.option("--scheduler", metavar="ADDRESS", help="Run the fits on this Dask cluster.")
def run(
    configs: tuple[str, ...],
    out: Path,
    data_dir: Path,
    jobs: int,
    fresh: bool,
    dry_run: bool,
    check: bool,
    reference: Path,
    scheduler: str | None,
) -> None:
    """Run experiments, and write their tables, figures and report.

    CONFIG is a YAML file, or the name of a bundled config. Finished fits are stored, so a run
    that was stopped resumes, and an edited one fits only what changed. A config's `use:` runs
    code: run only configs that you trust.

    \b
    Examples:
      clusterbench run table2
      clusterbench run study.yaml -j 4 --out paper/results
      clusterbench run study.yaml --dry-run
      clusterbench run table2 --check
    """
    if dry_run and check:
        raise click.UsageError("--check refits everything, so it has no --dry-run")
    if scheduler and jobs > 1:
        raise click.UsageError("the cluster's size, not -j, says how many fits run at a time")

    if dry_run:
        from clusterbench.cli import workflow

        return workflow.print_forecast(workflow.plan_all(configs, data_dir), out, fresh)

    from clusterbench.cli.executors import open_executor

    with open_executor(jobs, scheduler, out) as executor:
        from clusterbench.cli import workflow

        plans = workflow.plan_all(configs, data_dir)
        if check:
            publications, same = workflow.check_all(plans, executor, reference)
        else:
            publications, same = workflow.run_all(plans, executor, out, fresh, True), True
    sys.exit(0 if same and workflow.all_succeeded(publications) else 1)
