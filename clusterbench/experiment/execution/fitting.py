"""Fitting one estimator: warmed up, timed, and with its labels checked."""

import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from numbers import Integral
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from numba.core import event

from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.packages import OURS
from clusterbench.experiment.execution.estimator import (
    checked_labels,
    count_outliers,
    fit_predict,
    seed_globals,
    starting_centres,
)
from clusterbench.experiment.execution.loader import Loader, end_if_forked
from clusterbench.experiment.execution.memory import peak_memory
from clusterbench.experiment.execution.named_files import NamedFiles
from clusterbench.experiment.execution.program import ProgramError, run_program
from clusterbench.experiment.fit import OK, Fit, Outcome

SAMPLE_ROWS = 256
# A deterministic fit has no seeds to average its time over, so a short one is repeated.
MAX_REPEATS = 5
REPEAT_SECONDS = 0.2


class Fitter(event.Listener):
    """Runs fits in this process. It listens to numba, to keep compilation out of the times."""

    def __init__(self, loader: Loader, scratch: Path) -> None:
        self.set_clock: Callable[[bool], Any] = lambda _: None
        """Told whenever time that counts against the timeout starts or stops."""
        self._loader, self._scratch = loader, scratch
        self._warnings: dict[tuple[str, int], str] = {}
        warnings.showwarning = self._note_warning  # type: ignore[assignment]
        self._named_files = NamedFiles()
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
        self._warnings = {}
        _forget_warnings()
        try:
            outcome = self._run(self._loader.load(code), fit, code, features)
        except ProgramError as error:
            outcome = Outcome("error", " ".join(str(error).split()))
        except BaseException as error:
            outcome = Outcome("error", self._loader.describe(error))
        self.set_clock(False)
        reads = outcome.reads or self._loader.reads(code)
        return outcome._replace(reads=reads, warnings=self._warnings)

    def _note_warning(self, message: Any, category: Any, file: str, line: int, *_: Any) -> None:
        self._warnings[file, line] = f"{category.__name__}: {' '.join(str(message).split())[:500]}"

    def _run(self, target: Any, fit: Fit, code: Code, features: np.ndarray) -> Outcome:
        def program() -> Outcome:
            self.set_clock(True)
            return run_program(code, fit, features, self._scratch)

        def once(global_seed: int) -> Outcome:
            if code.command:
                return self._named_files.watch(code, fit, program)
            return self._fit_once(target, fit, features, global_seed)

        if not fit.is_measured:
            return once(0)
        if not code.command:
            self._warm_up(target, fit, features)
        self._compiled, n_modules = False, len(sys.modules)
        outcome = once(0)
        if not code.command and (self._compiled or len(sys.modules) > n_modules):
            outcome = once(0)
        if fit.seed is not None or fit.for_memory:
            return outcome
        # Another's code counts as deterministic only if two whole fits agree, however slow.
        return _repeated(outcome, once, least=1 if code.package == OURS else 2)

    def _warm_up(self, target: Any, fit: Fit, features: np.ndarray) -> None:
        """Pay for lazy imports and thread pools once, on a sample."""
        settings = [value for value in fit.arguments.values() if isinstance(value, str)]
        variant = (fit.code, repr(settings))
        if variant not in self._warm:
            self._warm.add(variant)
            step = max(len(features) // max(SAMPLE_ROWS, 10 * (fit.k or 0)), 1)
            earlier = dict(self._warnings)
            # A sample may rightly be refused; a real fault shows in the fit itself.
            with suppress(Exception):
                self._fit_once(target, fit._replace(for_memory=False), features[::step])
            self._warnings = earlier
            _forget_warnings()

    def _fit_once(
        self, target: Any, fit: Fit, features: np.ndarray, global_seed: int = 0
    ) -> Outcome:
        seed_globals(fit.seed or global_seed)
        own_copy, arguments = features.copy(), deepcopy(fit.arguments)
        self._fitting = True
        self.set_clock(True)
        try:
            with end_if_forked():
                estimator = target(**arguments) if isinstance(target, type) else None
                work = partial(target, own_copy, **arguments)
                if estimator is not None:
                    work = partial(fit_predict, estimator, own_copy)
                start = perf_counter()
                answer = peak_memory(work) if fit.for_memory else work()
                seconds = perf_counter() - start
        finally:
            self._fitting = False
        if fit.for_memory:
            return Outcome(OK, seconds=seconds, memory=answer)
        iterations = getattr(estimator, "n_iter_", None)
        return Outcome(
            OK,
            seconds=seconds,
            iterations=int(iterations) if isinstance(iterations, Integral) else None,
            outliers=count_outliers(estimator),
            labels=checked_labels(answer, len(features)),
            starts=starting_centres(estimator, features.shape[1]),
        )


def _repeated(first: Outcome, once: Callable[[int], Outcome], least: int) -> Outcome:
    """A fit that gets no seed, with the median of its times."""
    times, start = [first.seconds or 0.0], perf_counter() - (first.seconds or 0.0)
    while len(times) < least or (
        len(times) < MAX_REPEATS and perf_counter() - start < REPEAT_SECONDS
    ):
        again = once(len(times))
        if not np.array_equal(np.asarray(first.labels), np.asarray(again.labels)):
            raise ValueError(
                "two fits gave different labels, yet no seed reaches it: it needs a 'random_state' "
                "that 'params' leaves open, a 'seed_parameter', or {seed} in its command"
            )
        times.append(again.seconds or 0.0)
    return first._replace(seconds=median(times))


def _forget_warnings() -> None:
    """Python gives a warning once for each place. This resets that, and changes no filter."""
    with warnings.catch_warnings():
        pass
