"""Choosing k: follow the gaps between the rows, or else take the finest slices that are stable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from clusterbench.algorithms.split_merge import SplitMergeKMeans
from clusterbench.errors import InputError
from clusterbench.kernels.arrays.checks import count_distinct
from clusterbench.kernels.runtime.threads import map_ranges
from clusterbench.messages import progress
from clusterbench.segments.prepared import Prepared
from clusterbench.segments.sample import draw_sample
from clusterbench.segments.separation import Separation, find_borders
from clusterbench.segments.stability import STABLE, Stability, resample

MOST_SLICES = 8
LEAST_ROWS, LEAST_SHARE = 6, 0.02
"""A smaller slice is of no use."""
AS_STABLE, AS_SEPARATE = 0.05, 0.5
"""Stabilities, and scores for gaps, that differ by less are taken as equal."""
NAMED = 3


@dataclass(frozen=True)
class Candidate:
    k: int
    separation: Separation
    smallest: int
    """The rows of the sample in its smallest cluster."""
    stability: Stability | None = None


@dataclass(frozen=True)
class Choice:
    candidates: Sequence[Candidate]
    """Those that were resampled, best first."""
    as_good: Sequence[int]
    """Other k that do about as well as the chosen one."""
    basis: Literal["gaps", "stable", "unstable", "small"]
    """What decided: gaps, or stable slices. Or no slices were stable, or none large enough."""
    rows: int
    """How many rows the search used."""
    largest: Candidate
    """The largest k that was tried."""
    max_k: int
    passed_over: Candidate | None = None
    """One that follows the gaps better than the chosen one, but has a border through a mass."""

    @property
    def chosen(self) -> Candidate:
        return self.candidates[0]

    @property
    def runners_up(self) -> Sequence[Candidate]:
        return self.candidates[1:NAMED]


def choose_k(prepared: Prepared, max_k: int, seed: int = 0) -> Choice:
    """Search from 2 to `max_k`. The seed starts each k's fit; the resamples are always the same.

    `cluster` never passes its own seed, so that a table has one answer.
    """
    sample = draw_sample(prepared, max_k)
    points, n = sample.points, len(sample.points)
    top = min(n // 2, count_distinct(points, max_k, 0.0))
    if top < 2:
        raise InputError(f"too few different rows among {n:,} to choose k from; give `k` a number")
    labels: dict[int, np.ndarray] = {}

    def fit(rows: np.ndarray, k: int, seed: int = 0) -> np.ndarray:
        return SplitMergeKMeans(count_distinct(rows, k, 0.0), random_state=seed).fit_predict(rows)

    def attempt(k: int) -> Candidate:
        labels[k] = fit(points, k, seed)
        separation = Separation(k, find_borders(sample, labels[k]))
        return Candidate(k, separation, int(np.bincount(labels[k]).min()))

    def with_stability(k: int) -> Candidate:
        return replace(tried[k], stability=resample(points, labels[k], k, lambda x: fit(x, k)))

    tried = _search(attempt, top)
    ranked = sorted(tried.values(), key=_rank_by_gaps)
    first = next(filter(_is_allowed, ranked))
    passed_over = ranked[0] if ranked[0] is not first and _follows_gaps(ranked[0]) else None
    if _follows_gaps(first):
        others = [c.k for c in ranked if c is not first and (c.k < first.k or _is_allowed(c))]
        best = _for_each("Resampling", with_stability, [first.k, *others][:NAMED])
        # Another fit of unstable clusters may well lose a gap.
        close = first.separation.score - AS_SEPARATE - (_weakest(best[0]) < STABLE)
        as_good = [c.k for c in best[1:] if _follows_gaps(c) and c.separation.score > close]
        return Choice(best, as_good, "gaps", n, tried[top], max_k, passed_over)
    slices = _for_each("Resampling", with_stability, range(2, min(top, MOST_SLICES) + 1))
    return replace(_choose_slices(slices, n, tried[top], max_k), passed_over=passed_over)


def _search(attempt: Callable[[int], Candidate], top: int) -> dict[int, Candidate]:
    """Try k in growing steps, then each skipped k beside the best."""
    steps = [2]
    while steps[-1] < top:
        steps.append(min(top, steps[-1] + max(1, steps[-1] // 5)))
    coarse = _for_each("Choosing k", attempt, steps)
    at = steps.index(min(coarse, key=_rank_by_gaps).k)
    nearby = range(steps[max(at - 1, 0)], steps[min(at + 1, len(steps) - 1)])
    fine = _for_each("Refining k", attempt, [k for k in nearby if k not in steps])
    return {candidate.k: candidate for candidate in coarse + fine}


def _for_each(title: str, work: Callable[[int], Candidate], ks: Sequence[int]) -> list[Candidate]:
    with progress(title, len(ks)) as advance:

        def task(index: int, _: int) -> Candidate:
            candidate = work(ks[index])
            advance(1)
            return candidate

        return map_ranges(task, len(ks), 1) if ks else []


def _is_allowed(candidate: Candidate) -> bool:
    """Many clusters are worth reading only if no border plainly cuts through a mass of rows."""
    borders = candidate.separation.borders
    return candidate.k <= MOST_SLICES or all(border.p_value < 1 for border in borders)


def _follows_gaps(candidate: Candidate) -> bool:
    return candidate.separation.kind != "slices" and candidate.separation.score >= 0


def _rank_by_gaps(candidate: Candidate) -> tuple[bool, float, int]:
    return not _follows_gaps(candidate), -candidate.separation.score, candidate.k


def _weakest(candidate: Candidate) -> float:
    return candidate.stability.weakest if candidate.stability else 0


def _choose_slices(slices: Sequence[Candidate], rows: int, top: Candidate, max_k: int) -> Choice:
    """The finest that are stable. Failing that, the fewest that are about as stable as any."""
    usable = [one for one in slices if one.smallest >= max(LEAST_ROWS, LEAST_SHARE * rows)]
    basis: Literal["stable", "unstable", "small"]
    if not usable:
        basis, good = "small", list(slices[:1])
    elif (best := max(map(_weakest, usable))) >= STABLE:
        basis, good = "stable", [one for one in usable if _weakest(one) > STABLE - AS_STABLE]
        good.sort(key=lambda one: (_weakest(one) < STABLE, -one.k))
    else:
        basis, good = "unstable", [one for one in usable if _weakest(one) > best - AS_STABLE]
    others = [one for one in slices if one not in good]
    others.sort(key=lambda one: (one not in usable, -_weakest(one)))
    return Choice(good + others, [one.k for one in good[1:]], basis, rows, top, max_k)
