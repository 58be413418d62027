"""The metrics that rest on the clusters' means."""

import math

import numpy as np

from clusterbench.kernels.arrays.median import middle
from clusterbench.metrics.clustering import Clustering
from clusterbench.metrics.geometry import blocks, squared_radii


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
    radii = np.bincount(codes, np.sqrt(squared_radii(clustering.points, codes, moments))) / sizes
    means = moments.means_from(middle(moments.anchors))
    total = 0.0
    for rows in blocks(k, k):
        apart = cdist(means[rows], means)
        np.fill_diagonal(apart[:, rows], math.inf)
        if not apart.all():
            return math.inf  # Two clusters share a mean: nothing separates them.
        total += ((radii[rows, None] + radii) / apart).max(axis=1).sum()
    return float(total / k)
