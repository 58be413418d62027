"""What each cluster of a user's table is like."""

from dataclasses import dataclass, replace

import numpy as np

from clusterbench.metrics import Clustering
from clusterbench.metrics.clustering import NOISE
from clusterbench.metrics.contingency import group
from clusterbench.metrics.geometry import blocks


@dataclass(frozen=True, eq=False)
class Profiles:
    """Arrays have a row for each cluster, then one for any noise, and a column for each feature."""

    sizes: np.ndarray
    means: np.ndarray
    overall_means: np.ndarray
    within_sds: np.ndarray
    """The standard deviation of the rows about their own clusters' means."""
    deviations: np.ndarray
    """How far a cluster's mean lies from that of all rows, in standard deviations of all rows."""

    @property
    def explained(self) -> np.ndarray:
        """The share of each feature's variance that lies between the clusters."""
        return self.sizes @ self.deviations**2 / self.sizes.sum()


def number_by_size(labels: np.ndarray) -> np.ndarray:
    """Number the clusters from 1, largest first, and equal ones by their first rows.

    Noise keeps its label.
    """
    in_cluster = labels != NOISE
    codes, sizes = group(labels[in_cluster])
    first_rows = np.full(len(sizes), len(codes))
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    numbers = np.full(len(labels), NOISE)
    numbers[in_cluster] = 1 + np.argsort(np.lexsort((first_rows, -sizes)))[codes]
    return numbers


def profile_clusters(clustering: Clustering) -> Profiles:
    clustering = _with_noise_last(clustering)
    points, moments, (codes, sizes) = clustering.points, clustering.moments, clustering.clusters
    # Measured from actual rows, a constant column is exactly zero and an offset costs no digits.
    within = np.zeros(points.shape[1])
    for rows in blocks(*points.shape):
        residuals = points[rows] - moments.anchors[codes[rows]] - moments.shifts[codes[rows]]
        within += np.einsum("ij,ij->j", residuals, residuals) / len(points)
    origin, shares = moments.anchors[0], sizes / len(points)
    means = moments.means_from(origin)
    offsets = means - (overall := shares @ means)
    sds = np.sqrt(within + shares @ offsets**2)
    return Profiles(
        sizes,
        means=np.ldexp(moments.anchors + moments.shifts, clustering.exponent),
        overall_means=np.ldexp(origin + overall, clustering.exponent),
        within_sds=np.ldexp(np.sqrt(within), clustering.exponent),
        deviations=offsets / np.where(sds > 0, sds, 1),
    )


def main_classes(clustering: Clustering) -> list[tuple[str, float]]:
    """Each cluster's commonest class, and its share of the cluster; then those of any noise."""
    clustering = _with_noise_last(clustering)
    table, names = clustering.contingency, np.unique(np.asarray(clustering.classes))
    clusters, classes = np.divmod(table.cells, len(names))
    order = np.lexsort((-table.counts, clusters))
    cells = order[np.unique(clusters[order], return_index=True)[1]]
    shares = table.counts[cells] / table.cluster_sizes
    return list(zip(names[classes[cells]].tolist(), shares.tolist(), strict=True))


def _with_noise_last(clustering: Clustering) -> Clustering:
    """Noise as a group of its own. The metrics would add its rows to the nearest clusters."""
    if not clustering.n_noise:
        return clustering
    labels = clustering.labels
    return replace(clustering, labels=np.where(clustering.noise, labels.max() + 1, labels))
