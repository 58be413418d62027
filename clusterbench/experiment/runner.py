"""Bringing the store up to date with a plan, and saying beforehand what that takes."""

import json
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import replace
from typing import NamedTuple

from clusterbench.experiment.execution.executor import Executor, execute
from clusterbench.experiment.fit import OK, Fit
from clusterbench.experiment.plan import Plan, Run, make_run
from clusterbench.experiment.store import Store
from clusterbench.messages import count, progress, say


class Forecast(NamedTuple):
    dataset: str
    algorithm: str
    cached: int
    to_fit: int
    why: str


def fit_missing(plan: Plan, store: Store, executor: Executor, fresh: bool) -> None:
    """Fit whatever has no successful result yet; with `fresh`, everything."""
    name = plan.experiment.name
    missing = missing_fits(plan, store, fresh)
    say(f"{name}: {workload(plan, missing)}")
    if missing:
        executor.prepare(plan.inputs, plan.experiment.config.timeout)
        with progress(name, len(missing)) as advance:
            for outcomes in execute(missing, executor):
                store.put(outcomes)
                advance(len(outcomes))
    if kept := len(store.failed_refits.keys() & plan.fits.keys()):
        say(f"{name}: {count(kept, 'refit')} failed; a run without --fresh uses the earlier fits.")
    inputs = {pair: _inputs(runs[0]) for pair, runs in _by_pair(plan).items() if runs[0].fit}
    store.remember("inputs", name, (store.recall("inputs", name) or {}) | inputs)


def missing_fits(plan: Plan, store: Store, fresh: bool) -> list[Fit]:
    return [fit for key, fit in plan.fits.items() if fresh or store.status(key) != OK]


def workload(plan: Plan, missing: list[Fit]) -> str:
    return f"{count(len(missing), 'fit')} to do, {len(plan.fits) - len(missing):,} cached"


def forecast(plan: Plan, store: Store, fresh: bool) -> Iterator[Forecast]:
    """For each data set and algorithm: what is cached, what would be fitted, and why."""
    earlier = store.recall("inputs", plan.experiment.name) or {}
    for pair, runs in _by_pair(plan).items():
        names = runs[0].case.name, runs[0].algorithm.name
        keys = {run.fit.key for run in runs if run.fit}
        if not keys:
            yield Forecast(*names, 0, 0, "data unavailable")
            continue
        statuses = Counter(store.status(key) for key in keys)
        cached = 0 if fresh else statuses[OK]
        reasons = []
        if statuses[None]:
            reasons.append(_what_changed(earlier.get(pair), _inputs(runs[0]), statuses[OK]))
        if statuses.keys() - {None, OK}:
            reasons.append("failed last time")
        why = "--fresh" if fresh else ", ".join(reasons)
        yield Forecast(*names, cached, len(keys) - cached, why)


def as_last_fitted(plan: Plan, store: Store, absent: Set[str]) -> Plan:
    """An upgrade or an edit changes the keys of fits. Seek the `absent` under their old ones."""
    earlier = store.recall("inputs", plan.experiment.name) or {}
    pairs = {_pair(run) for run in plan.runs if run.fit and run.fit.key in absent} & earlier.keys()
    runs = [
        make_run(run.case, run.algorithm, run.k, run.seed, earlier[pair]["code"])
        if (pair := _pair(run)) in pairs
        else run
        for run in plan.runs
    ]
    return replace(plan, runs=runs)


def _pair(run: Run) -> str:
    return repr((run.case.name, run.algorithm.name))


def _by_pair(plan: Plan) -> dict[str, list[Run]]:
    pairs: dict[str, list[Run]] = {}
    for run in plan.runs:
        pairs.setdefault(_pair(run), []).append(run)
    return pairs


def _inputs(run: Run) -> dict[str, str]:
    return {
        "data": run.case.digest,
        "code": run.algorithm.code.digest,
        "parameters": json.dumps(run.algorithm.params, sort_keys=True),
    }


def _what_changed(before: dict[str, str] | None, now: dict[str, str], n_stored: int) -> str:
    if before is None:
        return "not finished" if n_stored else "new"
    changed = [part for part in now if before[part] != now[part]]
    return f"{' and '.join(changed)} changed" if changed else "new seeds, draws or k"
