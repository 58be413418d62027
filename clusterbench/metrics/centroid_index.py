"""How many clusters are in the wrong place (Fränti, Rezaei and Zhao 2014)."""

import numpy as np

from clusterbench.metrics import geometry
from clusterbench.metrics.clustering import Clustering
from clusterbench.metrics.contingency import group


def centroid_index(clustering: Clustering) -> float:
    """The paper's symmetric form, from the means of the rows that have a class."""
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
