"""Wilcoxon's signed-rank test, with an exact p also where differences are tied or zero.

SciPy is exact in those cases only by trying all 2ⁿ patterns of signs, which soon takes too long.
"""

import math

import numpy as np
from scipy import stats

MOST_EXACT = 500
"""The exact p takes time in n³. Past this many nonzero differences, it is approximated."""


def signed_ranks(differences: np.ndarray) -> np.ndarray:
    """The ranks of the nonzero differences, with their signs.

    Zeros are treated as by Demšar (JMLR 7, 2006, section 3.1.3): if their number is odd one is
    ignored, and the others take the lowest ranks. Those ranks are split evenly between the positive
    and the negative sum, so they cancel, and are not returned.
    """
    nonzero = differences[differences != 0]
    n_zeros = len(differences) - len(nonzero)
    return np.sign(nonzero) * (stats.rankdata(np.abs(nonzero)) + n_zeros // 2 * 2)


def two_sided_p(ranks: np.ndarray) -> float:
    """The chance that random signs give these signed ranks a sum at least as far from zero."""
    if len(ranks) > MOST_EXACT:
        return float(2 * stats.norm.sf(abs(ranks.sum()) / math.hypot(*ranks)))
    doubled = (2 * ranks).astype(int)  # A tied rank may end in .5.
    smaller_sum = min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum())
    # chances[s] is the chance that the positive ones among the ranks so far add up to s.
    chances = np.zeros(smaller_sum + 1)
    chances[0] = 1
    for rank in np.abs(doubled):
        chances[rank:] += chances[:-rank]
        chances /= 2
    return min(1.0, float(2 * chances.sum()))
