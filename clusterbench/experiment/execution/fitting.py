"""Fitting one estimator: warmed up, timed, and with its labels checked."""

import random
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from numbers import Integral
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from numba.core import event
from numba.core.dispatcher import Dispatcher
from numba.np.ufunc.ufuncbuilder import UFuncDispatcher

from clusterbench.experiment.code.importer import Code, Importer
from clusterbench.experiment.execution.estimator import (
    checked_labels,
    count_outliers,
    fit_predict,
    starting_centres,
)
from clusterbench.experiment.fit import OK, Fit, Outcome

SAMPLE_ROWS = 256
# A deterministic fit has no seeds to average its time over, so a short one is repeated.
MAX_REPEATS = 5
REPEAT_SECONDS = 0.2


class Fitter(event.Listener):
    """Runs fits in this process. It listens to numba, to keep compilation out of the times."""

    def __init__(self, set_clock: Callable[[bool], None]) -> None:
        """`set_clock` is told whenever time that counts against the timeout starts or stops."""
        self._set_clock = set_clock
        self._importer = Importer()
        self._warm: set[tuple[str, str]] = set()
        self._fitting = self._compiled = False
        self._compiler_depth = 0
        event.register("numba:compiler_lock", self)
        _ignore_numba_cache(self._importer.serves)

    def on_start(self, _: event.Event) -> None:
        self._compiled = True
        self._compiler_depth += 1
        if self._fitting and self._compiler_depth == 1:
            self._set_clock(False)

    def on_end(self, _: event.Event) -> None:
        self._compiler_depth -= 1
        if self._fitting and self._compiler_depth == 0:
            self._set_clock(True)

    def run(self, fit: Fit, code: Code, features: np.ndarray) -> Outcome:
        try:
            cls = self._importer.load(code)
            self._warm_up(cls, fit, features)
            return self._measure(cls, fit, features)
        except (Exception, SystemExit) as error:
            return Outcome("error", code.describe(error))

    def _warm_up(self, cls: type, fit: Fit, features: np.ndarray) -> None:
        """Pay for lazy imports and thread pools once, on a sample."""
        settings = [value for value in fit.arguments.values() if isinstance(value, str)]
        variant = (fit.code, repr(settings))
        if variant not in self._warm:
            self._warm.add(variant)
            # A sample may rightly be refused; a real fault shows in the fit itself.
            with suppress(Exception):
                self._fit_once(cls, fit, _sample(features, fit))

    def _measure(self, cls: type, fit: Fit, features: np.ndarray) -> Outcome:
        self._compiled, n_modules = False, len(sys.modules)
        outcome = self._fit_once(cls, fit, features)
        if self._compiled or len(sys.modules) > n_modules:
            outcome = self._fit_once(cls, fit, features)
        times = [outcome.seconds or 0.0]
        while fit.seed is None and len(times) < MAX_REPEATS and sum(times) < REPEAT_SECONDS:
            again = self._fit_once(cls, fit, features, global_seed=len(times))
            _require_same(outcome, again)
            times.append(again.seconds or 0.0)
        if fit.seed is None and len(times) == 1:
            self._repeat_on_sample(cls, fit, features)
        return outcome._replace(seconds=median(times))

    def _repeat_on_sample(self, cls: type, fit: Fit, features: np.ndarray) -> None:
        """A fit too slow to repeat must still show that it is deterministic."""
        try:
            pair = [self._fit_once(cls, fit, _sample(features, fit), seed) for seed in (0, 1)]
        except Exception:
            return
        _require_same(*pair)

    def _fit_once(self, cls: type, fit: Fit, features: np.ndarray, global_seed: int = 0) -> Outcome:
        # Code that draws from the global generators is then reproducible too.
        random.seed(fit.seed or global_seed)
        np.random.seed(fit.seed or global_seed)
        own_copy = features.copy()
        self._fitting = True
        self._set_clock(True)
        try:
            estimator = cls(**deepcopy(fit.arguments))
            start = perf_counter()
            labels = fit_predict(estimator, own_copy)
            seconds = perf_counter() - start
        finally:
            self._fitting = False
        iterations = getattr(estimator, "n_iter_", None)
        return Outcome(
            OK,
            seconds=seconds,
            iterations=int(iterations) if isinstance(iterations, Integral) else None,
            outliers=count_outliers(estimator),
            labels=checked_labels(labels, len(features)),
            starts=starting_centres(estimator, features.shape[1]),
        )


def _ignore_numba_cache(is_plugin: Callable[[str], bool]) -> None:
    """Make `cache=True` do nothing in a plug-in: numba misses edits to a helper in another file."""

    def unless_in_plugin(enable: Callable[[Any], None]) -> Callable[[Any], None]:
        return lambda self: None if is_plugin(self.py_func.__code__.co_filename) else enable(self)

    kinds: list[Any] = [Dispatcher, UFuncDispatcher]
    for kind in kinds:
        kind.enable_caching = unless_in_plugin(kind.enable_caching)


def _sample(features: np.ndarray, fit: Fit) -> np.ndarray:
    return features[:: max(len(features) // max(SAMPLE_ROWS, 10 * (fit.k or 0)), 1)]


def _require_same(first: Outcome, second: Outcome) -> None:
    if not np.array_equal(np.asarray(first.labels), np.asarray(second.labels)):
        raise ValueError(
            "two fits gave different labels, yet no seed reaches the class: "
            "it needs a 'random_state' parameter that 'params' leaves open"
        )
