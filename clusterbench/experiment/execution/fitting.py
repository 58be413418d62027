"""Fitting one estimator: warmed up, timed, and with its labels checked."""

import gc
import os
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from importlib import import_module
from numbers import Integral
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from numba.core import event

from clusterbench.experiment.code.code import Code, describe_error
from clusterbench.experiment.code.importer import SnapshotImporter
from clusterbench.experiment.code.packages import OURS, differences_from
from clusterbench.experiment.code.reads import Watcher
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

    def __init__(self, scratch: Path) -> None:
        self.set_clock: Callable[[bool], Any] = lambda _: None
        """Told whenever time that counts against the timeout starts or stops."""
        self._scratch = scratch
        self._importer: SnapshotImporter | None = None
        self._watcher: Watcher | None = None
        self._classes: dict[str, type] = {}
        self._warm: set[tuple[str, str]] = set()
        self._fitting = self._compiled = False
        self._compiler_depth = 0
        self._pid = os.getpid()
        event.register("numba:compiler_lock", self)

    def on_start(self, _: event.Event) -> None:
        self._compiled = True
        self._compiler_depth += 1
        if self._fitting and self._compiler_depth == 1 and os.getpid() == self._pid:
            self.set_clock(False)

    def on_end(self, _: event.Event) -> None:
        self._compiler_depth -= 1
        if self._fitting and self._compiler_depth == 0 and os.getpid() == self._pid:
            self.set_clock(True)

    def run(self, fit: Fit, code: Code, features: np.ndarray) -> Outcome:
        with warnings.catch_warnings(record=True) as caught:
            try:
                cls = self._classes.get(fit.code) or self._load(code)
                if fit.is_measured:
                    self._warm_up(cls, fit, features)
                    outcome = self._measure(cls, fit, features, is_ours=code.package == OURS)
                else:
                    outcome = self._fit_once(cls, fit, features)
            except BaseException as error:
                own_paths = self._importer.paths if self._importer else ()
                outcome = Outcome("error", describe_error(error, own_paths))
        self.set_clock(False)
        return outcome._replace(
            reads=self._watcher.reads(code) if self._watcher else None,
            warnings={(w.filename, w.lineno): describe_error(w.message, ()) for w in caught},  # type: ignore[arg-type]
        )

    def _load(self, code: Code) -> type:
        if differences := differences_from(code.packages):
            raise ImportError(f"changed since the run began: {'; '.join(differences)}")
        for name, value in code.environment.items():  # A remote worker has other values.
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})
        if code.sources and not self._importer:
            self._importer = SnapshotImporter(code, self._scratch)
        if code.is_plugin and not self._watcher:
            self._watcher = Watcher(self._scratch)
        with end_if_forked():
            self._classes[code.digest] = getattr(import_module(code.module), code.class_name)
        gc.freeze()  # Searching the libraries for cycles would disturb the times.
        return self._classes[code.digest]

    def _warm_up(self, cls: type, fit: Fit, features: np.ndarray) -> None:
        """Pay for lazy imports and thread pools once, on a sample."""
        settings = [value for value in fit.arguments.values() if isinstance(value, str)]
        variant = (fit.code, repr(settings))
        if variant not in self._warm:
            self._warm.add(variant)
            step = max(len(features) // max(SAMPLE_ROWS, 10 * (fit.k or 0)), 1)
            # A sample may rightly be refused; a real fault shows in the fit itself.
            with suppress(Exception), warnings.catch_warnings(record=True):
                self._fit_once(cls, fit, features[::step])

    def _measure(self, cls: type, fit: Fit, features: np.ndarray, is_ours: bool) -> Outcome:
        self._compiled, n_modules = False, len(sys.modules)
        outcome = self._fit_once(cls, fit, features)
        if self._compiled or len(sys.modules) > n_modules:
            outcome = self._fit_once(cls, fit, features)
        if fit.seed is not None:
            return outcome
        # Another's class counts as deterministic only if two whole fits agree, however slow.
        least = 1 if is_ours else 2
        times = [outcome.seconds or 0.0]
        while len(times) < least or (len(times) < MAX_REPEATS and sum(times) < REPEAT_SECONDS):
            again = self._fit_once(cls, fit, features, global_seed=len(times))
            if not np.array_equal(np.asarray(outcome.labels), np.asarray(again.labels)):
                raise ValueError(
                    "two fits gave different labels, yet no seed reaches the class: it needs a "
                    "'random_state' that 'params' leaves open, or 'seed_parameter' to name its own"
                )
            times.append(again.seconds or 0.0)
        return outcome._replace(seconds=median(times))

    def _fit_once(self, cls: type, fit: Fit, features: np.ndarray, global_seed: int = 0) -> Outcome:
        # Code that draws from the global generators is then reproducible too.
        random.seed(fit.seed or global_seed)
        np.random.seed(fit.seed or global_seed)
        own_copy = features.copy()
        self._fitting = True
        self.set_clock(True)
        try:
            with end_if_forked():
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


@contextmanager
def end_if_forked() -> Iterator[None]:
    """A plug-in's forked child ends when it leaves the block, so it never answers for a fit."""
    parent, status = os.getpid(), 0
    try:
        yield
    except SystemExit as exit:
        status = exit.code if isinstance(exit.code, int) else int(exit.code is not None)
        raise
    except BaseException:
        status = 1
        raise
    finally:
        if os.getpid() != parent:
            os._exit(status)
