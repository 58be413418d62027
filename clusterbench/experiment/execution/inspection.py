"""Learning about the classes that a config names, without running a plug-in in this process."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from joblib import cpu_count

from clusterbench.errors import InputError
from clusterbench.experiment.code.code import TRUSTED, Code, describe_error
from clusterbench.experiment.code.interface import Interface, callable_in, interface_of
from clusterbench.experiment.code.packages import BASE_PACKAGES, describe_package
from clusterbench.experiment.execution.process import Process, ProcessLostError
from clusterbench.experiment.execution.protocol import Inspect

Inspected = tuple[Code, Interface] | str
"""Text says why the class cannot be used."""

_loaded_package = cache(describe_package)


def inspect_classes(targets: Iterable[str], folder: Path) -> dict[str, Inspected]:
    """Each target is `package.module.Class` or `file.py:Class`."""
    found: dict[str, Inspected] = {}
    plugins: list[tuple[str, Inspect]] = []
    for target in dict.fromkeys(targets):
        where, _, class_name = target.rpartition(":" if ":" in target else ".")
        request = Inspect(where, class_name, folder.resolve())
        if class_name == "py":
            found[target] = f"name the class or function as well, as in '{target}:MyClass'"
        elif where.partition(".")[0] in TRUSTED and not where.endswith(".py"):
            found[target] = _inspect_here(*request)
        else:
            plugins.append((target, request))
    while plugins:
        cores = cpu_count()
        found |= _inspect_apart(dict(plugins[:cores]), cores)
        del plugins[:cores]
    return found


def _inspect_here(module: str, class_name: str, folder: Path) -> Inspected:
    try:
        interface = interface_of(callable_in(module, class_name))
    except InputError as error:
        return str(error)
    except ImportError as error:
        return f"cannot import {module!r}: {describe_error(error, [])}"
    names = {module.partition(".")[0], *BASE_PACKAGES}
    return Code(module, class_name, folder, {one: _loaded_package(one) for one in names}), interface


def _inspect_apart(requests: dict[str, Inspect], threads: int) -> dict[str, Inspected]:
    found = {}
    with ExitStack() as stack:
        processes = {target: stack.enter_context(closing(Process(threads))) for target in requests}
        for target, process in processes.items():
            process.send(requests[target])
        for target, process in processes.items():
            try:
                found[target] = process.receive()
            except ProcessLostError as cause:
                found[target] = f"cannot import {requests[target].where!r}: the process {cause}"
    return found
