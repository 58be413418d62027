"""One algorithm against each of the others: Wilcoxon's signed-rank test with Holm's correction."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clusterbench.analysis.scores import Scores, rounded
from clusterbench.analysis.summary import ALPHA
from clusterbench.analysis.wilcoxon import signed_ranks, two_sided_p


class Comparison(NamedTuple):
    """From the control's side, counting the data sets on which both have a value."""

    other: str
    wins: int
    ties: int
    losses: int
    p: float
    adjusted_p: float
    is_ahead: bool
    """Whether the signed ranks favour the control."""
    is_decidable: bool
    """Whether a clean sweep of the untied data sets would be significant."""


def compare(scores: Scores, control: str) -> list[Comparison]:
    if control not in scores.losses:
        return []
    leads = {name: _leads(scores, control, name) for name in scores.losses if name != control}
    ps = [two_sided_p(signed_ranks(lead)) for lead in leads.values()]
    adjusted = holm(ps)
    least = holm([2 * 0.5 ** int(np.count_nonzero(lead)) for lead in leads.values()])
    comparisons = []
    for i, (name, lead) in enumerate(leads.items()):
        wins, ties, losses = (int(np.sum(np.sign(lead) == sign)) for sign in (1, 0, -1))
        findings = ps[i], adjusted[i], bool(signed_ranks(lead).sum() > 0), least[i] <= ALPHA
        comparisons.append(Comparison(name, wins, ties, losses, *findings))
    return comparisons


def holm(ps: Sequence[float]) -> list[float]:
    order = np.argsort(ps)
    adjusted = np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(np.sort(ps) * np.arange(len(ps), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def datasets_needed(n_comparisons: int) -> int:
    """The fewest with which a comparison can be significant: n wins of n give p = 2 / 2ⁿ."""
    return math.ceil(math.log2(2 * n_comparisons / ALPHA))


def _leads(scores: Scores, control: str, other: str) -> np.ndarray:
    """For each data set, by how much the control is better."""
    both = scores.losses[[other, control]].dropna()
    dataset = both.index.factorize()[0]
    by_case = scores.differences(*both.to_numpy().T)
    return rounded(np.bincount(dataset, by_case) / np.bincount(dataset))
