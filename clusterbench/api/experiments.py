"""Running experiments, checking them, and opening them again.

`steps` is imported only once the executor is open, so that a worker starts while it loads.
"""

import os
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clusterbench.errors import InputError
from clusterbench.experiment.execution.executor import Executor
from clusterbench.experiment.execution.local import LocalExecutor

if TYPE_CHECKING:
    from clusterbench.api.results import Results

AnyPath = str | os.PathLike[str]


def run(
    config: AnyPath | Mapping[str, Any],
    out: AnyPath = "results",
    *,
    name: str = "experiment",
    data_dir: AnyPath | None = None,
    jobs: int = 1,
    fresh: bool = False,
    scheduler: str | None = None,
) -> "Results":
    """Fit what is not stored yet, and write the tables, figures and report to `out/NAME`.

    `config` is a path, the name of a bundled config, or a dict with a config's keys. A dict's
    experiment is called `name`. The other keywords are the options of `clusterbench run`.
    """
    from clusterbench.experiment.config.document import Document

    source = Document.of_dict(config, name) if isinstance(config, Mapping) else os.fspath(config)
    (results,) = run_all([source], Path(out), data_dir, jobs, fresh, scheduler)
    return results


def run_all(
    configs: Sequence[Any],
    out: Path,
    data_dir: AnyPath | None,
    jobs: int,
    fresh: bool,
    scheduler: str | None,
) -> Iterator["Results"]:
    """Check all the configs first, then yield each experiment as it finishes."""
    with _open_executor(jobs, scheduler, out) as executor:
        from clusterbench.api import steps

        yield from steps.run_plans(steps.plan_all(configs, data_dir), executor, out, fresh)


def check_all(
    configs: Sequence[str], reference: Path, data_dir: Path, jobs: int, scheduler: str | None
) -> Iterator[tuple["Results", list[str]]]:
    """Refit from nothing, and yield each experiment with its differences from the reference."""
    with _open_executor(jobs, scheduler, reference) as executor:
        from clusterbench.api import steps

        yield from steps.check_plans(steps.plan_all(configs, data_dir), executor, reference)


def load(folder: AnyPath, *, data_dir: AnyPath | None = None) -> "Results":
    """The experiment that was last run into `folder`, such as `results/study`.

    This fits nothing and writes nothing. It reads the experiment's data and plug-ins again.
    """
    from clusterbench.api import stored

    data_dir = data_dir or os.environ.get("CLUSTERBENCH_DATA")
    return stored.load(Path(folder), Path(data_dir) if data_dir else None)


def _open_executor(jobs: int, scheduler: str | None, out: Path) -> closing[Executor]:
    if jobs < 1 or (scheduler and jobs > 1):
        raise InputError("jobs (-j) is at least 1, and is not for a cluster, whose size decides")
    if scheduler is None:
        return closing(LocalExecutor(jobs))
    if find_spec("distributed") is None:
        raise InputError('--scheduler needs Dask: in the clone, run pip install ".[dask]"')

    from clusterbench.experiment.execution.on_dask import DaskExecutor

    owner = sha256(f"{socket.gethostname()} {out.resolve()}".encode()).hexdigest()[:16]
    return closing(DaskExecutor(scheduler, owner))
