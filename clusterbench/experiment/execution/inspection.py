"""Learning about the classes that a config names, without running a plug-in in this process."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from joblib import cpu_count

from clusterbench.errors import InputError
from clusterbench.experiment.code.code import TRUSTED, Code, describe_error
from clusterbench.experiment.code.interface import callable_in, interface_of
from clusterbench.experiment.code.packages import BASE_PACKAGES, describe_package
from clusterbench.experiment.execution.process import Process, ProcessLostError

_loaded_package = cache(describe_package)


def inspect_classes(targets: Iterable[str], folder: Path) -> Callable[[str], Code]:
    """Returns a function that gives each target's code, or raises the reason why it is unusable.

    A target is `package.module.Class` or `file.py:Class`. Plug-ins are imported side by side.
    """
    folder, cores = folder.resolve(), cpu_count()
    plugins = [target for target in dict.fromkeys(targets) if _is_plugin(target)]
    found: dict[str, Code | InputError] = {}
    for start in range(0, len(plugins), cores):
        found |= _inspect_apart(plugins[start : start + cores], folder, cores)

    def code_of(target: str) -> Code:
        if isinstance(code := found.get(target), InputError):
            raise code
        return code or _inspect_here(target, folder)

    return code_of


def _split(target: str) -> tuple[str, str]:
    where, _, class_name = target.rpartition(":" if ":" in target else ".")
    return where, class_name


def _is_plugin(target: str) -> bool:
    where, class_name = _split(target)
    return class_name != "py" and (where.endswith(".py") or where.partition(".")[0] not in TRUSTED)


def _inspect_here(target: str, folder: Path) -> Code:
    module, class_name = _split(target)
    if class_name == "py":
        raise InputError(f"name the class or function as well, as in '{target}:MyClass'")
    try:
        interface = interface_of(callable_in(module, class_name))
    except ImportError as error:
        raise InputError(f"cannot import {module!r}: {describe_error(error, [])}") from None
    packages = {name: _loaded_package(name) for name in (module.partition(".")[0], *BASE_PACKAGES)}
    return Code(module, class_name, folder, interface, packages)


def _inspect_apart(targets: list[str], folder: Path, threads: int) -> dict[str, Code | InputError]:
    found = {}
    with ExitStack() as stack:
        processes = {target: stack.enter_context(closing(Process(threads))) for target in targets}
        for target, process in processes.items():
            process.send("inspect", *_split(target), folder)
        for target, process in processes.items():
            try:
                found[target] = process.receive()
            except ProcessLostError as loss:
                found[target] = InputError(f"cannot import {_split(target)[0]!r}: {loss}")
    return found
