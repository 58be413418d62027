"""Average ranks over data sets, with Friedman's test and Nemenyi's critical difference.

See Demšar, Statistical Comparisons of Classifiers over Multiple Data Sets, JMLR 7, 2006.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import stats

from clusterbench.analysis.scores import Scores, rounded
from clusterbench.analysis.summary import ALPHA


@dataclass(frozen=True)
class Ranking:
    ranks: dict[str, float]
    """Each algorithm's average rank, where 1 is the best."""
    datasets: list[str]
    """Those on which every algorithm has a value."""
    p: float
    """Of the hypothesis that all rank alike: Iman and Davenport's, or for two the sign test's."""
    critical_difference: float

    @property
    def has_too_few_datasets(self) -> bool:
        """Whether not even first and last on every data set would differ significantly."""
        return self.critical_difference > len(self.ranks) - 1

    def cliques(self) -> list[list[str]]:
        """The largest groups, best first, within which no difference is significant."""
        order = sorted(self.ranks, key=self.ranks.__getitem__)
        if self.p > ALPHA:
            return [order]
        groups: list[list[str]] = []
        for start, first in enumerate(order):
            limit = self.ranks[first] + self.critical_difference
            group = [name for name in order[start:] if self.ranks[name] < limit]
            if len(group) > 1 and not (groups and group[-1] in groups[-1]):
                groups.append(group)
        return groups


def ranks_by_dataset(scores: Scores) -> pd.DataFrame:
    """A row for each data set on which every algorithm has a value. Ties share their ranks."""
    complete = scores.losses.dropna()
    losses = complete.to_numpy()
    # Wins less losses against the others order the algorithms, and let a rounding error be a tie.
    by_case = np.sign(scores.differences(losses[:, :, None], losses[:, None, :])).sum(axis=2)
    margins = pd.DataFrame(by_case, complete.index, complete.columns)
    return margins.groupby(level=0, sort=False).mean().apply(rounded).rank(axis="columns")


def rank(scores: Scores) -> Ranking | None:
    """None unless there are two algorithms and two data sets to compare."""
    by_dataset = ranks_by_dataset(scores)
    n_datasets, n_algorithms = by_dataset.shape
    if min(n_datasets, n_algorithms) < 2:
        return None
    ranks = by_dataset.to_numpy()
    spread = math.sqrt(n_algorithms * (n_algorithms + 1) / (6 * n_datasets))
    return Ranking(
        dict(zip(by_dataset.columns, ranks.mean(axis=0).tolist(), strict=True)),
        by_dataset.index.tolist(),
        _sign_test(ranks[:, 0]) if n_algorithms == 2 else _iman_davenport(ranks),
        _nemenyi_q(n_algorithms) * spread,
    )


def _sign_test(ranks: np.ndarray) -> float:
    """From one of two algorithms' ranks. Ties are split evenly, and an odd one is ignored."""
    half_of_ties = int((ranks == 1.5).sum()) // 2
    wins, losses = (int((ranks == place).sum()) + half_of_ties for place in (1, 2))
    return float(stats.binomtest(wins, wins + losses).pvalue)


def _iman_davenport(ranks: np.ndarray) -> float:
    """Friedman's test in the form of an F statistic, which is less conservative than his χ²."""
    n, k = ranks.shape
    # With few data sets that agree, F gives a p that no outcome could have, even 0. The true p is
    # at least the chance of these very ranks, whichever algorithm has which column of them.
    least_p = _n_orders(ranks.T) / math.prod(map(_n_orders, ranks))
    if (ranks == ranks[0]).all():  # F is infinite.
        return least_p
    chi2 = stats.friedmanchisquare(*ranks.T).statistic  # Corrected for ties.
    f = (n - 1) * chi2 / (n * (k - 1) - chi2)
    return max(float(stats.f.sf(f, k - 1, (k - 1) * (n - 1))), least_p)


def _n_orders(items: np.ndarray) -> int:
    """In how many distinct orders these numbers, or these rows, can stand."""
    repeats = np.unique(items, axis=0, return_counts=True)[1]
    return math.factorial(len(items)) // math.prod(map(math.factorial, repeats))


@cache
def _nemenyi_q(n_algorithms: int) -> float:
    return float(stats.studentized_range.ppf(1 - ALPHA, n_algorithms, np.inf)) / math.sqrt(2)
