"""The steps that `run`, `plot` and `reproduce` share."""

from collections.abc import Sequence
from pathlib import Path

from clusterbench.errors import InputError
from clusterbench.experiment.cache import Cache
from clusterbench.experiment.config.bundled import find_config
from clusterbench.experiment.config.load import load_experiment
from clusterbench.experiment.execution.executor import Executor
from clusterbench.experiment.fit import OK
from clusterbench.experiment.origin import remember_origin, require_same_config
from clusterbench.experiment.plan import Plan, make_plan
from clusterbench.experiment.runner import fit_missing, forecast, missing_fits, workload
from clusterbench.experiment.scoring import collect_results
from clusterbench.experiment.store import open_store, read_store, scratch_store
from clusterbench.messages import count, first_lines, say
from clusterbench.report.formats.terminal import print_table
from clusterbench.report.publish import (
    Publication,
    compose,
    own_results,
    require_own_folder,
    write_files,
)
from clusterbench.report.reference import differences
from clusterbench.report.table import Cell, Table
from clusterbench.report.tables import headline_tables


def plan_all(configs: Sequence[str], data_dir: Path) -> list[Plan]:
    """Check every config, then load all the data, before anything is fitted."""
    paths: dict[str, Path] = {}
    for path in map(find_config, configs):
        other = paths.setdefault(path.stem.casefold(), path)
        if not other.samefile(path):
            raise InputError(f"{other} and {path} would write to the same folder; rename one")
    experiments = [load_experiment(path) for path in paths.values()]
    return [make_plan(experiment, data_dir) for experiment in experiments]


def print_forecast(plans: Sequence[Plan], out: Path, fresh: bool) -> None:
    with read_store(out) as store:
        for plan in plans:
            cache = Cache(plan, store)
            rows = [
                [
                    Cell(dataset),
                    Cell(algorithm),
                    Cell(str(cached), cached),
                    Cell(str(n), n),
                    Cell(why),
                ]
                for dataset, algorithm, cached, n, why in forecast(cache, fresh)
            ]
            columns = ["Data set", "Algorithm", "Cached", "To fit", "Why"]
            title = f"{plan.experiment.name}: {workload(plan, missing_fits(cache, fresh))}"
            print_table(Table("plan", title, columns, rows, keys=2))


def run_all(
    plans: Sequence[Plan], executor: Executor, out: Path, fresh: bool, show_tables: bool
) -> list[Publication]:
    inputs = [path for plan in plans for path in plan.input_files]
    with read_store(out):  # waits for any other command, and creates nothing
        for plan in plans:
            require_own_folder(plan, out / plan.experiment.name, inputs)
    publications = []
    with open_store(out) as store:
        for plan in plans:
            require_same_config(plan, store, out)
        for plan in plans:
            cache = Cache(plan, store)
            publication = _fit_and_compose(cache, executor, fresh)
            if show_tables:
                for table in headline_tables(publication.results, publication.tables):
                    print_table(table)
            publish(cache, publication, out)
            say(f"{plan.experiment.name}: wrote {out / plan.experiment.name / 'report.html'}")
            say_gaps(publication)
            publications.append(publication)
    return publications


def check_all(
    plans: Sequence[Plan], executor: Executor, reference: Path
) -> tuple[list[Publication], bool]:
    """Refit from nothing. Also returns whether everything equals the reference."""
    for plan in plans:
        if not (runs := reference / plan.experiment.name / "runs.csv").is_file():
            raise InputError(f"no {runs} to compare with; --reference names another folder")
    publications, same = [], True
    with scratch_store() as store:
        for plan in plans:
            name = plan.experiment.name
            publication = _fit_and_compose(Cache(plan, store), executor, fresh=False)
            same &= print_differences(name, differences(publication, reference / name))
            say_gaps(publication)
            publications.append(publication)
    return publications, same


def print_differences(name: str, lines: Sequence[str]) -> bool:
    """Returns whether there are none."""
    print(f"{name}: {count(len(lines), 'difference')} from the reference")
    for line in first_lines(lines):
        print(f"  {line}")
    return not lines


def publish(cache: Cache, publication: Publication, out: Path) -> list[Path]:
    """Write the files, remove those that an earlier version of the config left, and keep what
    `plot` needs to find the experiment again."""
    folder = out / cache.plan.experiment.name
    with own_results(folder).replacing(cache.input_files) as staging:
        written = write_files(publication, staging)
    remember_origin(cache.plan, cache.store, out)
    return [folder / path.name for path in written]


def all_succeeded(publications: Sequence[Publication]) -> bool:
    return all((one.results.runs["status"] == OK).all() for one in publications)


def _fit_and_compose(cache: Cache, executor: Executor, fresh: bool) -> Publication:
    fit_missing(cache, executor, fresh)
    return compose(collect_results(cache), cache.plan.experiment.config.claims)


def say_gaps(publication: Publication) -> None:
    runs = publication.results.runs
    unavailable = runs["status"] == "unavailable"
    for message in runs.loc[unavailable, "message"].unique():
        say(message)
    failed = runs[(runs["status"] != OK) & ~unavailable]
    groups = failed.groupby(["algorithm", "dataset", "message"], sort=False).size()
    lines = [
        f"{algorithm} on {dataset}: {count(size, 'run')} failed: {message}"
        for (algorithm, dataset, message), size in groups.items()
    ]
    for line in first_lines(lines):
        say(line)
