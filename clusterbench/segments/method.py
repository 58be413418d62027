"""The algorithm that `cluster` uses: loaded like a config's, and fitted."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from clusterbench.algorithms.builtin import BUILTINS
from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.code.interface import callable_in
from clusterbench.experiment.code.packages import OURS
from clusterbench.experiment.config.algorithm_entry import AlgorithmSpec
from clusterbench.experiment.config.problems import ProblemAt
from clusterbench.experiment.execution.executor import execute
from clusterbench.experiment.execution.local import LocalExecutor
from clusterbench.experiment.fit import OK, Fit
from clusterbench.experiment.resolve import resolve_one
from clusterbench.messages import count
from clusterbench.metrics.clustering import NOISE
from clusterbench.metrics.contingency import group
from clusterbench.segments.order import fixed_order, reordered
from clusterbench.segments.prepared import Prepared

Fitter = Callable[[np.ndarray], tuple[np.ndarray, list[str]]]
"""From points to their labels, and the warnings that the fit gave."""


def load_algorithm(name: str, effort: str | None) -> Algorithm:
    """`name` is a built-in algorithm, `package.module.Class` or `file.py:Class`."""
    if name == "split-merge":
        effort = effort or "fast"  # Spelt out, so that the description can state it.
    try:
        spec = AlgorithmSpec(use=name, params={"effort": effort} if effort else {})
    except ValidationError:
        hint = "Name a class as module.Class or file.py:Class."
        raise InputError(f"{unknown_name('algorithm', name, BUILTINS)} {hint}") from None
    try:
        return resolve_one(spec, Path())
    except InputError as error:
        if isinstance(error, ProblemAt) and error.place == ("params", "effort"):
            raise InputError(f"{name} has no `effort`; split-merge has") from None
        raise InputError(f"{name}: {error}") from None


def fit_segments(
    algorithm: Algorithm, prepared: Prepared, k: int | None, seed: int, reorder: bool
) -> tuple[np.ndarray, list[str]]:
    """Each row's cluster, from 1 for the largest, and the warnings that the fit gave.

    With `reorder`, the order of the table's rows and columns has no effect.
    """
    points = prepared.points
    rows: np.ndarray | slice = slice(None)
    if reorder:
        rows, features = fixed_order(points, prepared.feature_names)
        points = reordered(points, rows, features)
    with fitter(algorithm, k, seed) as fit:
        labels, warnings = fit(points)
    if (labels == NOISE).all():
        raise InputError(f"{algorithm.name} found no cluster: it labelled every row as noise")
    numbers = np.empty(len(points), int)
    numbers[rows] = number_by_size(labels)
    return numbers, [f"{algorithm.name} warned: {text}" for text in warnings]


def number_by_size(labels: np.ndarray) -> np.ndarray:
    """Number the clusters from 1, largest first, and equal ones by their first rows.

    Noise keeps its label.
    """
    in_cluster = labels != NOISE
    codes, sizes = group(labels[in_cluster])
    first_rows = np.full(len(sizes), len(codes))
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    numbers = np.full(len(labels), NOISE)
    numbers[in_cluster] = 1 + np.argsort(np.lexsort((first_rows, -sizes)))[codes]
    return numbers


@contextmanager
def fitter(algorithm: Algorithm, k: int | None, seed: int) -> Iterator[Fitter]:
    """Only our own classes run in this process. Any other may crash, print or return bad labels."""
    code, arguments = algorithm.code, algorithm.arguments(k, seed)
    if code.package == OURS:
        estimator = callable_in(code.module, code.class_name)
        yield lambda points: (estimator(**arguments).fit_predict(points), [])
        return

    names = map(str, itertools.count())  # A worker keeps the data that it was sent, by name.
    global_seed = seed % 2**32  # NumPy's global generator takes no more.

    def fit_in_worker(points: np.ndarray) -> tuple[np.ndarray, list[str]]:
        fit = Fit("", next(names), code.digest, arguments, k, global_seed, "", is_measured=False)
        inputs = {fit.data: points, fit.code: code}
        executor.prepare(inputs, timeout=None)
        [(_, outcome)] = next(execute([fit], inputs, executor))
        if outcome.status != OK:
            raise InputError(f"{algorithm.name} failed: {outcome.message}")
        return np.asarray(outcome.labels), list(outcome.warnings.values())

    with closing(LocalExecutor(jobs=1)) as executor:
        yield fit_in_worker


def describe_method(algorithm: Algorithm, k: int | None, seed: int, n_found: int) -> str:
    facts, remarks = [algorithm.name], [algorithm.note]
    if algorithm.k_name:
        facts.append(f"k = {k}")
    else:
        remarks.append(f"It takes no k, and found {count(n_found, 'cluster')} by itself.")
    if algorithm.k_name and n_found != k:
        remarks.append(f"It gave {count(n_found, 'cluster')}.")
    if "effort" in algorithm.params:
        facts.append(f"effort {algorithm.params['effort']}")
    if algorithm.seed_name:
        facts.append(f"seed {seed}")
    return " ".join([f"Method: {', '.join(facts)}.", *filter(None, remarks)])
