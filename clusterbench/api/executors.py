"""Choosing where fits run. Light to import, so that a worker starts while the rest loads."""

import socket
from contextlib import closing
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from clusterbench.errors import InputError
from clusterbench.experiment.execution.executor import Executor
from clusterbench.experiment.execution.local import LocalExecutor


def open_executor(jobs: int, scheduler: str | None, out: Path) -> closing[Executor]:
    if jobs < 1 or (scheduler and jobs > 1):
        raise InputError("jobs (-j) is at least 1, and is not for a cluster, whose size decides")
    if scheduler is None:
        return closing(LocalExecutor(jobs))
    if find_spec("distributed") is None:
        raise InputError('--scheduler needs Dask: in the clone, run pip install ".[dask]"')

    from clusterbench.experiment.execution.on_dask import DaskExecutor

    owner = sha256(f"{socket.gethostname()} {out.resolve()}".encode()).hexdigest()[:16]
    return closing(DaskExecutor(scheduler, owner))
