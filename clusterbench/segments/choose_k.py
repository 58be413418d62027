"""Choosing the number of clusters, and saying whether the data has any."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import combine_pvalues

from clusterbench.algorithms.split_merge import SplitMergeKMeans
from clusterbench.errors import InputError
from clusterbench.kernels.arrays.checks import count_distinct
from clusterbench.kernels.runtime.threads import map_ranges
from clusterbench.messages import progress
from clusterbench.segments.icl import icl
from clusterbench.segments.separation import gap_p_values

DEFAULT_MAX_K = 60
SAMPLE_ROWS, SAMPLE_CELLS, SAMPLE_ROWS_PER_K = 10_000, 500_000, 40
SIGNIFICANCE = 0.05
MOST_WITHOUT_STRUCTURE = 8
"""Skewed data scores better the finer it is cut, which helps nobody who has to read the result."""


@dataclass(frozen=True, eq=False)
class Candidate:
    k: int
    score: float
    """The gain in ICL per row, compared with a single cluster."""
    p_values: np.ndarray
    """One for each border between neighbouring clusters. Small means that a gap lies there."""

    @property
    def gaps(self) -> int:
        return int(np.count_nonzero(self.p_values < SIGNIFICANCE))

    @property
    def all_apart(self) -> bool:
        return self.gaps == self.k - 1

    @property
    def cuts(self) -> int:
        """Borders that cut through a mass of rows: they show no hint of a gap."""
        return int(np.count_nonzero(self.p_values == 1))


@dataclass(frozen=True)
class Choice:
    candidates: Sequence[Candidate]
    chosen: Candidate
    has_structure: bool
    rows: int
    """How many rows the search used."""
    max_k: int

    @property
    def best_scoring(self) -> Candidate:
        return _best(self.candidates)


def choose_k(features: np.ndarray, points: np.ndarray, max_k: int, seed: int) -> Choice:
    """Search from 2 to `max_k` on a sample of `points`, which are the `features` as scaled."""
    rng = np.random.default_rng(seed)
    size = max(min(SAMPLE_ROWS, SAMPLE_CELLS // points.shape[1]), SAMPLE_ROWS_PER_K * max_k)
    if len(points) > size:
        rows = rng.choice(len(points), size, replace=False)
        features, points = features[rows], points[rows]
    top = min(len(points) // 2, count_distinct(points, max_k, 0.0))
    if top < 2:
        raise InputError(
            f"too few different rows among {len(points):,} to choose k from; give `k` a number"
        )
    varying = np.flatnonzero(points.max(axis=0) > points.min(axis=0))
    jittered = _jittered(features[:, varying], points[:, varying], rng)
    one_cluster = icl(jittered, np.zeros(len(points), int))

    def attempt(k: int) -> Candidate:
        labels = SplitMergeKMeans(k, random_state=seed).fit_predict(points)
        return Candidate(k, icl(jittered, labels) - one_cluster, gap_p_values(jittered, labels))

    candidates = _search(attempt, top)
    return Choice(candidates, *_decide(candidates), len(points), max_k)


def _search(attempt: Callable[[int], Candidate], top: int) -> list[Candidate]:
    """Try k in growing steps, then each skipped k beside the best-scoring and the cleanest."""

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
    nearby = set[int]()
    for promising in _best(coarse), _cleanest(coarse):
        at = steps.index(promising.k)
        nearby.update(range(steps[max(at - 1, 0)], steps[min(at + 1, len(steps) - 1)]))
    fine = attempt_all("Refining k", sorted(nearby - set(steps)))
    return sorted(coarse + fine, key=lambda candidate: candidate.k)


def _decide(candidates: Sequence[Candidate]) -> tuple[Candidate, bool]:
    """The k to use, and whether the data has structure."""
    best = _best(candidates)
    # Small clusters have too few rows for any one gap to be significant, so test them together.
    combined = combine_pvalues(np.maximum(best.p_values, 1e-300), method="fisher").pvalue
    if not best.cuts and combined < SIGNIFICANCE:
        return best, True
    # Skewed clusters score better in pieces, so the gaps decide.
    every_border = np.concatenate([c.p_values for c in candidates])
    if every_border.min() < SIGNIFICANCE / len(every_border):  # Bonferroni's correction
        return _cleanest([c for c in candidates if c.gaps]), True
    return _best([c for c in candidates if c.k <= MOST_WITHOUT_STRUCTURE]), False


def _best(candidates: Sequence[Candidate]) -> Candidate:
    return max(candidates, key=lambda candidate: candidate.score)


def _cleanest(candidates: Sequence[Candidate]) -> Candidate:
    """The one whose borders most often follow gaps, and least often cut."""
    return max(candidates, key=lambda c: (c.gaps - c.cuts, c.score))


def _jittered(features: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The `points`, each value spread over the step it was rounded to.

    Otherwise the gaps between ratings or counts would pass for gaps between clusters. The step is
    the column's smallest, but at most one of its own units.
    """
    differences = np.diff(np.sort(features, axis=0), axis=0)
    steps = differences.min(axis=0, where=differences > 0, initial=1) / np.ptp(features, axis=0)
    noise = rng.uniform(-0.5, 0.5, points.shape) * (steps * np.ptp(points, axis=0))
    return np.ascontiguousarray(points - np.median(points, axis=0) + noise)
