"""Bringing the store up to date with a plan, and saying beforehand what that takes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.cache import Cache
from clusterbench.experiment.execution.executor import Executor, execute
from clusterbench.experiment.fit import OK, Fit, Outcome
from clusterbench.experiment.plan import Plan, Run, make_run
from clusterbench.experiment.precomputed import read_precomputed
from clusterbench.experiment.store import Store
from clusterbench.messages import count, progress, say, say_first


def fit_missing(cache: Cache, executor: Executor, fresh: bool) -> None:
    """Fit whatever has no successful result yet; with `fresh`, everything."""
    plan, name = cache.plan, cache.plan.experiment.name
    missing = missing_fits(cache, fresh)
    say(f"{name}: {workload(plan, missing)}")
    _fit(missing, cache, executor)
    if "memory" in plan.experiment.all_metrics:
        _measure_memory(cache, executor, fresh)
    if kept := len(cache.failed_refits):
        say(f"{name}: {count(kept, 'refit')} failed; a run without --fresh uses the earlier fits.")
    last = _last_inputs(plan, cache.store)
    for pair, runs in _by_pair(plan).items():
        if reads := {cache.reads.get(run.fit.key, "") for run in runs if run.fit}:
            last[pair] = _inputs(runs[0]) | {"reads": sorted(reads)}
    cache.store.remember("inputs", name, last)


def _fit(fits: Sequence[Fit], cache: Cache, executor: Executor) -> None:
    """A warning is said once for each algorithm and place in the code."""
    warned = defaultdict(list)
    for outcomes in _outcomes(fits, cache.plan, executor):
        cache.put(outcomes)
        for key, outcome in outcomes:
            for place, text in outcome.warnings.items():
                warned[cache.plan.run_of[key].algorithm.name, place].append(text)
    say_first(
        f"{name} warned in {count(len(texts), 'fit')}: {texts[0]}"
        for (name, _), texts in warned.items()
    )


def _measure_memory(cache: Cache, executor: Executor, fresh: bool) -> None:
    """In fits of their own, since measuring slows them. The stored labels and times stay."""
    plan = cache.plan
    fits = [
        fit._replace(for_memory=True)
        for key, fit in plan.fits.items()
        if cache.statuses[key] == OK and not plan.run_of[key].algorithm.spec.precomputed
        if fresh or not isinstance(cache.memory(key), int)
    ]
    if fits:
        say(f"{plan.experiment.name}: measuring the memory of {count(len(fits), 'fit')}")
    for key, outcome in chain.from_iterable(_outcomes(fits, plan, executor)):
        cache.store.remember("memory", cache.stored_key(key), outcome.message or outcome.memory)


def _outcomes(
    fits: Sequence[Fit], plan: Plan, executor: Executor
) -> Iterator[list[tuple[str, Outcome]]]:
    given = {key for key, run in plan.run_of.items() if run.algorithm.spec.precomputed}
    yield [(fit.key, read_precomputed(plan.run_of[fit.key])) for fit in fits if fit.key in given]
    if fits := [fit for fit in fits if fit.key not in given]:
        executor.prepare(plan.inputs, plan.experiment.config.timeout)
        with progress(plan.experiment.name, len(fits)) as advance:
            for outcomes in execute(fits, plan.inputs, executor):
                yield outcomes
                advance(len(outcomes))


def missing_fits(cache: Cache, fresh: bool) -> list[Fit]:
    return [fit for key, fit in cache.plan.fits.items() if fresh or cache.statuses.get(key) != OK]


def workload(plan: Plan, missing: list[Fit]) -> str:
    return f"{count(len(missing), 'fit')} to do, {len(plan.fits) - len(missing):,} cached"


def forecast(cache: Cache, fresh: bool) -> Iterator[tuple[str, str, int, int, str]]:
    """Each data set and algorithm, with how many fits are cached, how many are to do, and why."""
    earlier = _last_inputs(cache.plan, cache.store)
    for pair, runs in _by_pair(cache.plan).items():
        names = runs[0].case.name, runs[0].algorithm.name
        keys = {run.fit.key for run in runs if run.fit}
        if not keys:
            yield (*names, 0, 0, "data unavailable")
            continue
        statuses = Counter(cache.statuses.get(key) for key in keys)
        cached = 0 if fresh else statuses[OK]
        reasons = []
        if changed := sorted({cache.outdated[key] for key in keys & cache.outdated.keys()}):
            reasons.append(f"{changed[0].partition(':')[2] or 'code'} changed")
        elif statuses[None]:
            reasons.append(_what_changed(earlier.get(pair), _inputs(runs[0]), statuses[OK]))
        if statuses.keys() - {None, OK}:
            reasons.append("failed last time")
        why = "--fresh" if fresh else ", ".join(reasons)
        yield (*names, cached, len(keys) - cached, why)


def as_last_fitted(plan: Plan, store: Store) -> Cache:
    """For drawing: where an upgrade or an edit has changed a fit's key, take the last run's fit."""
    earlier = _last_inputs(plan, store)
    accepted = {digest for last in earlier.values() for digest in last.get("reads", []) if digest}
    cache = Cache(plan, store, accepted)
    if not (absent := plan.fits.keys() - cache.statuses.keys()):
        return cache
    old = {
        pair: (_algorithm_as_fitted(runs, earlier[pair]["code"], store), earlier[pair]["code"])
        for pair, runs in _by_pair(plan).items()
        if pair in earlier and any(run.fit and run.fit.key in absent for run in runs)
    }
    runs = []
    for run in plan.runs:
        then = _rekeyed(run, *old[_pair(run)]) if _pair(run) in old else run
        # If the earlier fit got no seed, it is one run, and not one for each seed.
        if then.seed is not None or run.seed in (None, plan.experiment.config.seeds[0]):
            runs.append(then)
    return Cache(replace(plan, runs=runs), store, accepted)


def _algorithm_as_fitted(runs: list[Run], code: str, store: Store) -> Algorithm:
    """The earlier code may have got no seed, or neither seed nor k. Find which was stored."""
    now = runs[0].algorithm
    unseeded = replace(now, seed_parameter=None)
    for then in now, unseeded, replace(unseeded, k_parameter=None):
        if (fit := _rekeyed(runs[0], then, code).fit) and store.starting_with(fit.key):
            return then
    return now


def _rekeyed(run: Run, algorithm: Algorithm, code: str) -> Run:
    return make_run(run.case, algorithm, run.k, run.seed if algorithm.seed_name else None, code)


def _last_inputs(plan: Plan, store: Store) -> dict[str, dict[str, Any]]:
    """By data set and algorithm, what the experiment's last run was made from."""
    return store.recall("inputs", plan.experiment.name) or {}


def _pair(run: Run) -> str:
    return repr((run.case.name, run.algorithm.name))


def _by_pair(plan: Plan) -> dict[str, list[Run]]:
    pairs: dict[str, list[Run]] = {}
    for run in plan.runs:
        pairs.setdefault(_pair(run), []).append(run)
    return pairs


def _inputs(run: Run) -> dict[str, Any]:
    return {
        "data": run.case.digest,
        "code": run.algorithm.code.digest,
        "parameters": json.dumps(run.algorithm.params, sort_keys=True),
    }


def _what_changed(before: dict[str, Any] | None, now: dict[str, Any], n_stored: int) -> str:
    if before is None:
        return "not finished" if n_stored else "new"
    changed = [part for part in now if before[part] != now[part]]
    return f"{' and '.join(changed)} changed" if changed else "new seeds, draws or k"
