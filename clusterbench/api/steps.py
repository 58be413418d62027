"""The steps from configs to written results."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from clusterbench.analysis.tuning import as_reported
from clusterbench.api.results import Results
from clusterbench.errors import InputError
from clusterbench.experiment.cache import Cache
from clusterbench.experiment.config.bundled import find_config
from clusterbench.experiment.config.document import Document
from clusterbench.experiment.config.load import load_experiment
from clusterbench.experiment.execution.executor import Executor
from clusterbench.experiment.fit import OK
from clusterbench.experiment.origin import remember_origin, require_same_config
from clusterbench.experiment.plan import Plan, make_plan
from clusterbench.experiment.runner import fit_missing, forecast, missing_fits, workload
from clusterbench.experiment.scoring import score_runs
from clusterbench.experiment.store import open_store, read_store, scratch_store
from clusterbench.messages import count, say, say_first
from clusterbench.report.publish import compose, own_results, require_own_folder, write_files
from clusterbench.report.reference import differences
from clusterbench.report.table import Cell, Table


def plan_all(
    configs: Sequence[str | Document], data_dir: str | os.PathLike[str] | None
) -> list[Plan]:
    """Check every config, then load all the data, before anything is fitted."""
    documents: dict[str, Document] = {}
    for config in configs:
        new = config if isinstance(config, Document) else Document(find_config(config))
        other = documents.setdefault(new.path.stem.casefold(), new)
        if other is not new and not other.path.samefile(new.path):
            raise InputError(f"{other} and {new} would write to the same folder; rename one")
    experiments = [load_experiment(document) for document in documents.values()]
    folder = Path(data_dir or os.environ.get("CLUSTERBENCH_DATA") or "data")
    return [make_plan(experiment, folder) for experiment in experiments]


def run_plans(
    plans: Sequence[Plan], executor: Executor, out: Path, fresh: bool
) -> Iterator[Results]:
    inputs = [path for plan in plans for path in plan.input_files]
    with read_store(out) as store:  # It creates nothing, in case the folder is refused.
        for plan in plans:
            require_own_folder(plan, out / plan.experiment.name, inputs)
            require_same_config(plan, store, out)
    for plan in plans:
        with open_store(out) as store:
            require_same_config(plan, store, out)  # Another command may have run in between.
            cache = Cache(plan, store)
            fit_missing(cache, executor, fresh)
            results = results_of(cache, out)
            publish(results, cache)
        say(f"{results.name}: wrote {results.folder / 'report.html'}")
        say_failures(results)
        yield results


def check_plans(
    plans: Sequence[Plan], executor: Executor, reference: Path
) -> Iterator[tuple[Results, list[str]]]:
    for plan in plans:
        if not (runs := reference / plan.experiment.name / "runs.csv").is_file():
            raise InputError(f"no {runs} to compare with; --reference names another folder")
    with scratch_store() as store:
        for plan in plans:
            cache = Cache(plan, store)
            fit_missing(cache, executor, fresh=False)
            results = results_of(cache, reference)
            say_failures(results)
            yield results, differences(results.publication, results.folder)


def forecast_tables(plans: Sequence[Plan], out: Path, fresh: bool) -> Iterator[Table]:
    """What is cached, what would be fitted and why."""
    columns = ["Data set", "Algorithm", "Cached", "To fit", "Why"]
    with read_store(out) as store:
        for plan in plans:
            cache = Cache(plan, store)
            rows = [
                [Cell(dataset), Cell(algorithm), *(Cell(str(n), n) for n in counts), Cell(why)]
                for dataset, algorithm, *counts, why in forecast(cache, fresh)
            ]
            title = f"{plan.experiment.name}: {workload(plan, missing_fits(cache, fresh))}"
            yield Table("plan", title, columns, rows, keys=2)


def results_of(cache: Cache, out: Path) -> Results:
    experiment = cache.plan.experiment
    reported = as_reported(score_runs(cache))
    return Results(compose(reported, experiment.config.claims), out / experiment.name)


def publish(results: Results, cache: Cache) -> list[Path]:
    """Write the files in place of the last run's, and keep what finds the experiment again."""
    with own_results(results.folder).replacing(cache.input_files) as staging:
        written = write_files(results.publication, staging, results.folder)
    remember_origin(cache.plan, cache.store, results.folder.parent)
    return [results.folder / path.name for path in written]


def say_failures(results: Results) -> None:
    runs = results.publication.results.failed_runs
    unavailable = runs["status"] == "unavailable"
    for message in runs.loc[unavailable, "message"].unique():
        say(message)
    groups = runs[~unavailable].groupby(["algorithm", "dataset", "status", "message"], sort=False)
    say_first(
        f"{algorithm} on {dataset}: in {count(size, 'run')} {message}"
        if status == OK
        else f"{algorithm} on {dataset}: {count(size, 'run')} failed: {message}"
        for (algorithm, dataset, status, message), size in groups.size().items()
    )
