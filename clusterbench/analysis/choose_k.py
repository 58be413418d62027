"""Choosing the number of clusters, and saying whether the data has any."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from clusterbench.algorithms.split_merge import SplitMergeKMeans
from clusterbench.analysis.icl import icl
from clusterbench.analysis.valleys import column_p_value, valley_p_values
from clusterbench.errors import InputError
from clusterbench.kernels.checks import count_distinct
from clusterbench.kernels.threads import map_ranges
from clusterbench.messages import progress

SAMPLE_ROWS, SAMPLE_CELLS, SAMPLE_ROWS_PER_K = 10_000, 500_000, 40
SIGNIFICANCE = 0.05
_CLEARER = 0.1
"""The gain in score that overturns a clear choice: more than moving a few rows gives."""
MOST_WITHOUT_STRUCTURE = 8
"""Skewed data scores better the finer it is cut, which helps nobody who has to read the result."""


@dataclass(frozen=True, eq=False)
class Candidate:
    k: int
    score: float
    """The ICL a row, over that of one cluster."""
    p_values: np.ndarray
    """Of a valley on each link between neighbouring clusters."""

    @property
    def valleys(self) -> int:
        return int(np.count_nonzero(self.p_values < SIGNIFICANCE))

    @property
    def all_apart(self) -> bool:
        return self.valleys == self.k - 1

    @property
    def cuts(self) -> int:
        """Links with no hint of a valley, which says more than having too few rows to tell."""
        return int(np.count_nonzero(self.p_values == 1))


@dataclass(frozen=True)
class Choice:
    candidates: Sequence[Candidate]
    chosen: Candidate
    has_structure: bool
    rows: int
    """How many the search saw."""
    max_k: int
    noise: Sequence[int]
    """Columns that only blur the clusters. The candidates were found without them."""

    @property
    def best_scoring(self) -> Candidate:
        return _best(self.candidates)

    @property
    def is_clear(self) -> bool:
        return self.has_structure and self.chosen.all_apart


def choose_k(
    features: np.ndarray, points: np.ndarray, max_k: int, seed: int, may_drop: bool = True
) -> Choice:
    """Search from 2 to `max_k` on a sample of `points`, which are the `features` as scaled."""
    rng = np.random.default_rng(seed)
    size = max(min(SAMPLE_ROWS, SAMPLE_CELLS // points.shape[1]), SAMPLE_ROWS_PER_K * max_k)
    if len(points) > size:
        rows = rng.choice(len(points), size, replace=False)
        features, points = features[rows], points[rows]
    if _largest_k(points, max_k) < 2:
        raise InputError(
            f"too few different rows among {len(points):,} to choose k from; give -k a number"
        )
    varying = np.flatnonzero(points.max(axis=0) > points.min(axis=0))
    spread = _unrounded(features[:, varying], points[:, varying], rng)
    one_cluster = icl(spread, np.zeros(len(points), int))

    def choose_without(is_noise: np.ndarray) -> Choice:
        """Scores are of all the columns, so that two choices can be compared."""
        noise = varying[is_noise].tolist()
        used = np.ascontiguousarray(np.delete(points, noise, axis=1))
        used_spread = np.ascontiguousarray(spread[:, ~is_noise])

        def attempt(k: int) -> Candidate:
            labels = SplitMergeKMeans(k, random_state=seed).fit_predict(used)
            score = icl(spread, labels) - one_cluster
            return Candidate(k, score, valley_p_values(used_spread, labels))

        candidates = _search(attempt, _largest_k(used, max_k))
        return Choice(candidates, *_decide(candidates), len(points), max_k, noise)

    choice = choose_without(np.zeros(len(varying), bool))
    if not may_drop:
        return choice
    # Scaling gives noise the weight of any other column, and k-means then cuts along it.
    is_gapless = np.array([column_p_value(one) for one in spread.T]) > SIGNIFICANCE / len(varying)
    if is_gapless.any() and not is_gapless.all():
        narrow = choose_without(is_gapless)
        gain = narrow.chosen.score - choice.chosen.score
        if narrow.is_clear and gain > _CLEARER * choice.is_clear:
            return narrow
    return choice


def _largest_k(points: np.ndarray, max_k: int) -> int:
    return min(len(points) // 2, count_distinct(points, max_k, 0.0))


def _search(attempt: Callable[[int], Candidate], top: int) -> list[Candidate]:
    """Go up in growing steps, then fill the gaps beside the best and the cleanest k."""

    def attempt_all(title: str, ks: Sequence[int]) -> list[Candidate]:
        with progress(title, len(ks)) as advance:

            def task(index: int, _: int) -> Candidate:
                candidate = attempt(ks[index])
                advance(1)
                return candidate

            return map_ranges(task, len(ks), 1) if ks else []

    steps = [2]
    while steps[-1] < top:
        steps.append(min(top, steps[-1] + max(1, steps[-1] // 5)))
    coarse = attempt_all("Choosing k", steps)
    gaps = set[int]()
    for promising in _best(coarse), _cleanest(coarse):
        at = steps.index(promising.k)
        gaps.update(range(steps[max(at - 1, 0)], steps[min(at + 1, len(steps) - 1)]))
    fine = attempt_all("Refining k", sorted(gaps - set(steps)))
    return sorted(coarse + fine, key=lambda candidate: candidate.k)


def _decide(candidates: Sequence[Candidate]) -> tuple[Candidate, bool]:
    """The k to use, and whether the data has structure."""
    best = _best(candidates)
    # Fisher's method lets clusters of a few rows each, too few alone, make the case together.
    if not best.cuts and _fisher(best.p_values) < SIGNIFICANCE:
        return best, True
    # Skewed clusters score better in pieces, so the valleys decide.
    every_link = np.concatenate([c.p_values for c in candidates])
    if every_link.min() < SIGNIFICANCE / len(every_link):  # Bonferroni's correction
        return _cleanest([c for c in candidates if c.valleys]), True
    return _best([c for c in candidates if c.k <= MOST_WITHOUT_STRUCTURE]), False


def _best(candidates: Sequence[Candidate]) -> Candidate:
    return max(candidates, key=lambda candidate: candidate.score)


def _cleanest(candidates: Sequence[Candidate]) -> Candidate:
    return max(candidates, key=lambda c: (c.valleys - c.cuts, c.score))


def _unrounded(features: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The `points`, each value spread over the step it was rounded to.

    Otherwise the gaps between ratings or counts would pass for gaps between clusters. The step is
    the column's smallest, but at most one of its own units.
    """
    gaps = np.diff(np.sort(features, axis=0), axis=0)
    steps = gaps.min(axis=0, where=gaps > 0, initial=1) / np.ptp(features, axis=0)
    noise = rng.uniform(-0.5, 0.5, points.shape) * (steps * np.ptp(points, axis=0))
    return np.ascontiguousarray(points - np.median(points, axis=0) + noise)


def _fisher(p_values: np.ndarray) -> float:
    """Fisher's combined p. Importing scipy.stats for it would take longer than a small search."""
    return float(chdtrc(2 * len(p_values), -2 * np.log(np.maximum(p_values, 1e-300)).sum()))
