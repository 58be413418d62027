import sys
from pathlib import Path

import click

from clusterbench.cli import options
from clusterbench.messages import count, first_lines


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

    from clusterbench.api import experiments
    from clusterbench.report.formats.terminal import print_table

    is_good = True
    if dry_run:
        from clusterbench.api.steps import forecast_tables, plan_all

        for table in forecast_tables(plan_all(configs, data_dir), out, fresh):
            print_table(table)
    elif check:
        for results, lines in experiments.check_all(configs, reference, data_dir, jobs, scheduler):
            print_differences(results.name, lines)
            is_good &= results.is_complete and not lines
    else:
        for results in experiments.run_all(configs, out, data_dir, jobs, fresh, scheduler):
            for table in results.publication.headline_tables:
                print_table(table)
            is_good &= results.is_complete
    sys.exit(0 if is_good else 1)


def print_differences(name: str, lines: list[str]) -> None:
    print(f"{name}: {count(len(lines), 'difference')} from the reference")
    for line in first_lines(lines):
        print(f"  {line}")
