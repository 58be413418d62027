"""Whether the rows thin out between neighbouring clusters, or a border cuts through one mass.

Where density has a single peak, however skewed, no stretch of a line is thinner than both of the
stretches beside it. So the rows in a tube through two centres are counted, and a binomial test
asks whether the middle holds too few for either end.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import betainc, chdtrc, ndtr

from clusterbench.kernels.distances.nearest import distances
from clusterbench.metrics.clustering import NOISE
from clusterbench.metrics.contingency import group
from clusterbench.metrics.geometry import moments
from clusterbench.segments.prepared import Prepared
from clusterbench.segments.sample import DEFAULT_MAX_K, MOST_CLUSTERS, Sample, draw_sample

LEVEL = 0.05
LEVEL_TOGETHER = 0.01
"""For all borders taken together. It is stricter, since many k may be tried."""

# Half the width of the window at each centre and of the one between, in distances between the
# centres. A narrow middle finds the dip between large clusters, a wide one the gap between small.
_ENDS = np.array([1 / 8, 1 / 4, 1 / 8, 1 / 32])
_MIDDLES = np.array([1 / 8, 1 / 4, 3 / 8, 15 / 32])
_COMPACT = 0.8
"""The test suits clusters in which this share of the rows lie nearest to their own centre."""


@dataclass(frozen=True)
class Border:
    clusters: tuple[int, int]
    p_value: float
    """Small where the rows thin out, and 1 where there is no hint of it."""

    @property
    def is_gap(self) -> bool:
        return self.p_value < LEVEL


@dataclass(frozen=True)
class Separation:
    k: int
    borders: tuple[Border, ...]
    """The edges of the centres' minimum spanning tree, without clusters that missed the sample."""

    @property
    def gaps(self) -> int:
        return sum(border.is_gap for border in self.borders)

    @property
    def score(self) -> float:
        """Each border adds 1 if it is a gap, and less as its p-value grows, down to -1."""
        return sum(2 * math.log(max(b.p_value, LEVEL), LEVEL) - 1 for b in self.borders)

    @property
    def kind(self) -> Literal["natural", "partly natural", "slices"]:
        # Fisher's method: small clusters have too few rows for any one gap to be significant.
        statistic = -2 * sum(math.log(max(b.p_value, 1e-300)) for b in self.borders)
        if not self.borders or chdtrc(2 * len(self.borders), statistic) >= LEVEL_TOGETHER:
            return "slices"
        return "natural" if self.gaps == self.k - 1 else "partly natural"


def measure_separation(prepared: Prepared, labels: np.ndarray) -> Separation | None:
    """None for one cluster, for very many, and for shapes such as rings, which have no centre."""
    k = len(np.unique(labels[labels != NOISE]))
    if not 2 <= k <= MOST_CLUSTERS:
        return None
    sample = draw_sample(prepared, max(k, DEFAULT_MAX_K))  # The rows that the search for k saw.
    borders = find_borders(sample, labels[sample.rows])
    return Separation(k, borders) if borders else None


def find_borders(sample: Sample, labels: np.ndarray) -> tuple[Border, ...]:
    """Test the borders between nearest clusters. Noise has no centre, but it can fill a gap."""
    members = np.flatnonzero(labels != NOISE)
    names, clusters = np.unique(labels[members]), group(labels[members])
    if len(names) < 2:
        return ()
    centres = moments(sample.points[members], clusters).means_from(np.zeros(1))
    squares, between = (distances(x, centres) ** 2 for x in (sample.points, centres))
    is_compact = np.mean(squares.argmin(axis=1)[members] == clusters.codes) >= _COMPACT
    if not is_compact or np.count_nonzero(between == 0) > len(names):
        return ()
    # A row pulls its own centre towards it, which with many columns would open a false gap.
    # This is its distance from the mean of the others.
    pull = clusters.sizes / np.maximum(clusters.sizes - 1, 1)
    squares[members, clusters.codes] *= pull[clusters.codes] ** 2

    borders = []
    for a, b in zip(*minimum_spanning_tree(between / between.max() + 1).nonzero(), strict=True):
        # Each row's place on the line, from 0 at centre a to 1 at b.
        along = (squares[:, a] - squares[:, b]) / (2 * between[a, b]) + 0.5
        variance = np.mean([along[labels == names[one]].var() for one in (a, b)])
        blur = _blur(sample, abs(centres[a] - centres[b]), float(variance))
        near = np.flatnonzero(abs(along - 0.5) <= 0.5 + _ENDS.max() + 3 * blur)
        # The tube holds the rows that, slid along the line to halfway, have no third centre
        # nearer. So it is as wide at its ends as in its middle, and other clusters stay out.
        slid = squares[near] + np.outer(0.5 - along[near], between[b] - between[a])
        nearest = slid.argmin(axis=1)
        p_value = _gap_p_value(along[near[(nearest == a) | (nearest == b)]], blur)
        borders.append(Border((int(names[a]), int(names[b])), p_value))
    return tuple(borders)


def _blur(sample: Sample, offsets: np.ndarray, variance: float) -> float:
    """The standard deviation by which to blur the rows along the line, so that steps are no gaps.

    Two spikes become one peak when blurred by half their distance. So each column is blurred by
    half its step. One of few values may have any shape, so it counts as two spikes at the centres,
    less the `variance` that the clusters already have. That closes a gap that one such column
    makes, but not one on which several agree.
    """

    def variance_to_join(spikes: np.ndarray) -> float:
        by_column = np.bincount(sample.columns, offsets * spikes) / (offsets @ offsets)
        return float(by_column @ by_column) / 4

    for_steps = variance_to_join(np.minimum(offsets, sample.steps))
    for_shapes = variance_to_join(offsets * sample.has_few_values) - variance
    return math.sqrt(max(for_steps, for_shapes, 1e-18))


def _gap_p_value(along: np.ndarray, blur: float) -> float:
    """The best of the windows counts, with Bonferroni's correction."""

    def rows_within(reach: np.ndarray, of: float) -> np.ndarray:
        places = along[:, None] - of
        return (ndtr((reach - places) / blur) - ndtr((-reach - places) / blur)).sum(axis=0)

    at_end = np.minimum(rows_within(_ENDS, of=0), rows_within(_ENDS, of=1))
    # The binomial distribution function, for counts that need not be whole.
    p_values = betainc(at_end + 1e-9, rows_within(_MIDDLES, of=0.5) + 1, _ENDS / (_ENDS + _MIDDLES))
    return min(1.0, float(p_values.min()) * len(p_values))
