"""An entry of a config's `algorithms`, resolved to code and checked parameters."""

import itertools
import math
import os
import re
import shutil
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from clusterbench.algorithms.builtin import BUILTINS, SHORT_NAMES
from clusterbench.errors import unknown_name
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.interface import Interface, callable_in
from clusterbench.experiment.code.packages import OURS
from clusterbench.experiment.code.reads import digest_of_file
from clusterbench.experiment.config.algorithm_entry import AlgorithmSpec
from clusterbench.experiment.config.problems import ProblemAt, Problems
from clusterbench.experiment.config.templates import fill, placeholders
from clusterbench.experiment.execution.inspection import inspect_classes
from clusterbench.messages import say

MAX_GRID = 1_000

# The first that a class has is the one used: SpectralClustering has n_components as well.
K_NAMES = ("n_clusters", "num_clusters", "k", "K", "n_components")
SEED_NAMES = ("random_state", "seed", "random_seed", "rng")


def resolve_all(
    specs: Sequence[AlgorithmSpec], folder: Path, problems: Problems
) -> list[Algorithm]:
    """One algorithm for each combination in each entry's grid."""
    code_of = inspect_classes([_class_path(spec) for spec in specs if not spec.is_external], folder)
    algorithms = []
    modules: dict[str, str] = {}
    for index, spec in enumerate(specs):
        with problems.at("algorithms", index):
            code = _external(spec, folder) if spec.is_external else code_of(_class_path(spec))
            # Equal files under two names may each read a file of their own name.
            if modules.setdefault(code.digest, code.module) != code.module:
                code = replace(code, place=f"{code.place}/{code.module}")
            algorithms += _expand_grid(spec, _with_depends(code, spec.depends))
            if not spec.is_external:
                _say_what_it_gets(algorithms[-1])
    return algorithms


def resolve_one(spec: AlgorithmSpec, folder: Path) -> Algorithm:
    """The same for a single entry without a grid. It prints nothing."""
    code_of = inspect_classes([_class_path(spec)], folder)
    return _expand_grid(spec, code_of(_class_path(spec)))[0]


def _external(spec: AlgorithmSpec, folder: Path) -> Code:
    """A command or a file of labels takes the parameters that its placeholders name."""
    key = "command" if spec.command else "precomputed"
    ours = {"data", "labels", "time"} if spec.command else {"dataset", "data_seed"}
    names = placeholders(*spec.command, spec.precomputed or "")
    known = ours.union(["k", "seed"], spec.params, spec.grid, *spec.per_dataset.values())
    for name in sorted(names - known):
        problem = unknown_name("placeholder", name, known)
        raise ProblemAt((key,), f"{problem} Double the braces to pass them on.")
    if spec.command and "data" not in names:
        raise ProblemAt((key,), 'needs "{data}", the path of the file to cluster')
    reads = {f"beside:{file}": digest_of_file(folder / file) for file in _scripts(spec, folder)}
    is_on_path = spec.command and Path(spec.command[0]).name == spec.command[0]
    if is_on_path and (program := shutil.which(spec.command[0])):
        reads["program:"] = digest_of_file(Path(program))
    interface = Interface(sorted(names - ours), sorted(names - ours), takes_any=False)
    return Code("", key, folder.resolve(), interface, reads=reads, command=spec.command)


def _scripts(spec: AlgorithmSpec, folder: Path) -> set[str]:
    """The files that a command's first two words name. Later ones may be its outputs."""
    words = set()
    for setting, own in itertools.product(_settings(spec), [{}, *spec.per_dataset.values()]):
        values = spec.params | setting | own
        words |= {
            fill(word, values) for word in spec.command[:2] if placeholders(word) <= {*values}
        }
    # Unlike Path.is_file, this does not raise on a word that is too long for a file's name.
    return {word for word in words if os.path.isfile(folder / word)}  # noqa: PTH113


def _settings(spec: AlgorithmSpec) -> list[dict[str, Any]]:
    """Every combination of the grid's values."""
    if (size := math.prod(map(len, spec.grid.values()))) > MAX_GRID:
        raise ProblemAt(("grid",), f"has {size:,} combinations; the limit is {MAX_GRID:,}")
    rows = itertools.product(*spec.grid.values())
    return [dict(zip(spec.grid, row, strict=True)) for row in rows]


def _class_path(spec: AlgorithmSpec) -> str:
    builtin = BUILTINS.get(spec.target)
    return f"{OURS}.{builtin.class_name}" if builtin else SHORT_NAMES.get(spec.target, spec.target)


def _with_depends(code: Code, names: Sequence[str]) -> Code:
    reads, environment = dict(code.reads), {}
    for index, name in enumerate(names):
        if (path := code.folder / name).exists():
            for file in path.rglob("*") if path.is_dir() else [path]:
                if file.is_file() and "__pycache__" not in file.parts:
                    reads[f"beside:{Path(name, file.relative_to(path))}"] = digest_of_file(file)
        elif name in os.environ or re.fullmatch(r"\$\w+|[A-Z_][A-Z0-9_]*", name):
            environment[name.lstrip("$")] = os.environ.get(name.lstrip("$"))
        else:
            raise ProblemAt(("depends", index), f"no file {path}; write a variable as $NAME")
    return replace(code, reads=reads, environment=environment)


def _expand_grid(spec: AlgorithmSpec, code: Code) -> list[Algorithm]:
    interface = code.interface.without_data
    by_dataset = [(("per_dataset", name), params) for name, params in spec.per_dataset.items()]
    for place, names in (("params",), spec.params), (("grid",), spec.grid), *by_dataset:
        for name in names:
            _require_parameter(name, interface, (*place, name))
    k_parameter = _parameter_for("k_parameter", spec, K_NAMES, interface)
    seed_parameter = _parameter_for("seed_parameter", spec, SEED_NAMES, interface)

    builtin = None if spec.is_external else BUILTINS.get(spec.target)
    note = spec.note or (builtin.note if builtin else "")
    algorithms = []
    for setting in _settings(spec):
        params = {**(builtin.params if builtin else {}), **spec.params, **setting}
        algorithm = Algorithm(spec, code, setting, params, k_parameter, seed_parameter, note)
        for dataset in spec.per_dataset:
            _check_arguments(algorithm.on(dataset), ("per_dataset", dataset))
        _check_arguments(algorithm, ("params",))
        algorithms.append(algorithm)
    return algorithms


def _say_what_it_gets(algorithm: Algorithm) -> None:
    title = algorithm.spec.title
    if not algorithm.k_parameter:
        say(f"{title} takes no k, so it finds its own number of clusters.")
    elif algorithm.code.is_plugin and algorithm.k_name:
        seed = f"the seed as {algorithm.seed_name!r}" if algorithm.seed_name else "no seed"
        say(f"{title} gets the number of clusters as {algorithm.k_name!r}, and {seed}.")


def _parameter_for(
    key: str, spec: AlgorithmSpec, usual_names: Sequence[str], interface: Interface
) -> str | None:
    """The parameter that the entry names under `key`, or else the first usual one."""
    if key not in spec.model_fields_set:
        return next((name for name in usual_names if name in interface.parameters), None)
    if (name := getattr(spec, key)) in (None, "none"):
        return None
    _require_parameter(name, interface, (key,))
    return name


def _require_parameter(name: str, interface: Interface, place: tuple[str, ...]) -> None:
    if name not in interface.parameters and not interface.takes_any:
        raise ProblemAt(place, unknown_name("parameter", name, interface.parameters))


def _check_arguments(algorithm: Algorithm, place: tuple[str, ...]) -> None:
    """Find now what would otherwise fail every fit. A plug-in's values are left to its fits."""
    code, arguments = algorithm.code, algorithm.arguments(k=2, seed=0)
    given = set(arguments).union(*algorithm.spec.per_dataset.values())
    try:
        for name in code.interface.without_data.required:
            if name not in given:
                raise TypeError(f"missing a required argument: {name!r}")
        if code.package == OURS:
            callable_in(code.module, code.class_name)(**arguments).check_params()
        elif not code.is_plugin and not code.interface.is_function:
            _check_with_scikit_learn(callable_in(code.module, code.class_name)(**arguments))
    except Exception as error:
        name = code.class_name if code.module else algorithm.spec.title
        raise ProblemAt(place, f"{name} rejects its parameters: {error}") from None


def _check_with_scikit_learn(estimator: Any) -> None:
    """Its `fit` checks the parameters before it looks at the data."""
    try:
        with warnings.catch_warnings(action="ignore"):  # The fits report them.
            estimator.fit(np.empty((0, 1)))
    except Exception as error:
        if type(error).__name__ == "InvalidParameterError":
            raise
