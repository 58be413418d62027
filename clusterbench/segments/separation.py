"""Whether the rows thin out between neighbouring clusters, or k-means has cut through one mass.

Where density has a single peak, however skewed, no stretch of a line is thinner than both of the
stretches beside it. So the rows in a tube through two centres are counted, and a binomial test
asks whether the middle holds too few for either end.
"""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import bdtr

from clusterbench.kernels.distances.nearest import distances
from clusterbench.metrics.contingency import group
from clusterbench.metrics.geometry import moments

# Half the width of the window at each centre and of the one between, in distances between the
# centres. A narrow middle finds the dip between large clusters, a wide one the gap between small.
_WINDOWS = [(1 / 8, 1 / 8), (1 / 4, 1 / 4), (1 / 8, 3 / 8), (1 / 32, 15 / 32)]
_TUBE_HOLDS = 0.9
"""The tube is wide enough for this share of each cluster's rows."""


def gap_p_values(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A p-value for each edge of the centres' minimum spanning tree. Small means a gap."""
    clusters = group(labels)
    sizes, centres = clusters.sizes, moments(points, clusters).means_from(np.zeros(1))
    squares = np.square(distances(points, centres).T, order="C")
    between = distances(centres, centres) ** 2
    # A row pulls its own centre towards it, which with many columns would open a false gap.
    # This is its distance from the mean of the others.
    squares[labels, np.arange(len(points))] *= (sizes / np.maximum(sizes - 1, 1))[labels] ** 2

    p_values = []
    for a, b in zip(*minimum_spanning_tree(between / between.max() + 1).nonzero(), strict=True):
        along = (squares[a] - squares[b]) / (2 * between[a, b]) + 0.5
        across = squares[a] / between[a, b] - along**2
        radius = max(np.quantile(across[labels == one], _TUBE_HOLDS) for one in (a, b))
        p_values.append(_gap_p(along[across <= radius + 1e-6]))  # rounding, in one dimension
    return np.array(p_values)


def _gap_p(along: np.ndarray) -> float:
    """The centres lie at 0 and 1. The best of the windows counts, with Bonferroni's correction."""
    least = 1.0
    for end, middle in _WINDOWS:
        at_end = min(np.count_nonzero(abs(along - centre) <= end) for centre in (0, 1))
        between = np.count_nonzero(abs(along - 0.5) < middle)
        if at_end:
            least = min(least, bdtr(between, between + at_end, middle / (middle + end)))
    return min(1.0, least * len(_WINDOWS))
