"""The metrics that rest on the clusters' means."""

import math

import numpy as np

from clusterbench.kernels.arrays.median import middle
from clusterbench.metrics import geometry
from clusterbench.metrics.clustering import Clustering
from clusterbench.metrics.contingency import group


def cost(clustering: Clustering) -> float:
    """The sum of squared distances from the rows to their clusters' means."""
    try:
        return math.ldexp(clustering.moments.cost, 2 * clustering.exponent)
    except OverflowError:
        return math.inf


def calinski_harabasz(clustering: Clustering) -> float:
    """Variance between the clusters over variance within them (Caliński and Harabasz 1974)."""
    sizes, moments = clustering.clusters.sizes, clustering.moments
    n, k = len(clustering.labels), len(sizes)
    if not 1 < k < n:
        return math.nan
    means = moments.means_from(moments.anchors[0])
    means -= sizes @ means / n
    between = float(np.einsum("i,ij,ij->", sizes, means, means))
    if moments.cost == 0:
        return math.inf if between else math.nan
    return between / moments.cost * (n - k) / (k - 1)


def davies_bouldin(clustering: Clustering) -> float:
    """The mean of each cluster's worst ratio of radii to separation (Davies and Bouldin 1979)."""
    from scipy.spatial.distance import cdist

    moments, (codes, sizes) = clustering.moments, clustering.clusters
    if not 1 < (k := len(sizes)) < len(clustering.labels):
        return math.nan
    squares = geometry.squared_radii(clustering.points, codes, moments)
    radii = np.bincount(codes, np.sqrt(squares)) / sizes
    means = moments.means_from(middle(moments.anchors))
    total = 0.0
    for rows in geometry.blocks(k, k):
        apart = cdist(means[rows], means)
        np.fill_diagonal(apart[:, rows], math.inf)
        if not apart.all():
            return math.inf  # Two clusters share a mean: nothing separates them.
        total += ((radii[rows, None] + radii) / apart).max(axis=1).sum()
    return float(total / k)


def centroid_index(clustering: Clustering) -> float:
    """How many clusters are in the wrong place (Fränti, Rezaei and Zhao 2014).

    This is the paper's symmetric form, from the means of the rows that have a class.
    """
    rows = clustering.has_class
    points, classes = clustering.points, np.asarray(clustering.classes)
    if rows.all():
        found = clustering.moments
    else:
        points, classes = points[rows], classes[rows]
        found = geometry.moments(points, group(clustering.clusters.codes[rows]))
    true = geometry.moments(points, group(classes))
    found_means, true_means = (one.means_from(true.anchors[0]) for one in (found, true))
    return float(max(_orphans(found_means, true_means), _orphans(true_means, found_means)))


def _orphans(means: np.ndarray, others: np.ndarray) -> int:
    """How many of the `others` are the nearest to none of the `means`."""
    return len(others) - len(set(geometry.nearest(means, others).tolist()))
