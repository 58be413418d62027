"""Clusters of any shape: the weakest cuts of a spanning tree, or a mixture where blobs overlap."""

from typing import Any, Self

import numpy as np
from scipy.special import digamma, gammaln
from sklearn.utils.validation import check_is_fitted, validate_data

from clusterbench.algorithms.base import Clusterer
from clusterbench.algorithms.mixture import Whitened, fit_mixture
from clusterbench.algorithms.size_limits import check_tree_size
from clusterbench.algorithms.split_merge import SplitMergeKMeans
from clusterbench.algorithms.validation import (
    SMALLEST_DIFFERENCE,
    check_n_clusters,
    check_points,
    check_values,
    random_generator,
)
from clusterbench.errors import InputError
from clusterbench.kernels.arrays.checks import count_distinct
from clusterbench.kernels.arrays.duplicate_rows import first_copies
from clusterbench.kernels.distances.gaussians import likeliest
from clusterbench.kernels.distances.nearest_row import nearest_rows
from clusterbench.kernels.runtime.jit import frozen
from clusterbench.kernels.spanning_trees.mst import reachability_tree
from clusterbench.kernels.spanning_trees.neighbour_graph import mutual_graph, normalised_cut
from clusterbench.kernels.spanning_trees.neighbours import nearest_neighbours
from clusterbench.kernels.spanning_trees.tree_cuts import cut_tree
from clusterbench.metrics.agreement import adjusted_rand
from clusterbench.metrics.contingency import cross, group

NEIGHBOURS = 10
LINKS_PER_EDGE = 5
# A mixture's cut may be this many times the tree's if it has the same clusters and fits as well.
ALLOWANCE = 6
# The allowance grows as this power of how much better it fits, along each axis.
FIT_POWER = 3
SAMPLE_ROWS, SAMPLE_ROWS_PER_CLUSTER = 4096, 64
MAX_CLUSTERS = 1000


class AnyShapeClustering(Clusterer):
    """Find k rings, chains, or overlapping or unequal blobs, with no setting to tune.

    A good border parts few close neighbours for the size of what it separates: it has a low
    normalised cut. Rows that are among each other's 10 nearest are linked, more strongly where the
    data is dense, and the spanning tree under mutual reachability is cut k − 1 times, each time
    where the normalised cut is lowest. Where blobs overlap, such a border wanders through chance
    gaps. So a Gaussian mixture takes its place if its cut is not much higher; how much depends on
    how far it agrees with the tree, and how well it fits the data.

    Parameters
    ----------
    n_clusters : int, default=8
        At most 1,000.
    random_state : int, Generator, RandomState or None, default=None
        It seeds the mixture's sample and start.

    Attributes
    ----------
    labels_ : the cluster of each row. Clusters are numbered in the order of their first rows.
    method_ : "tree" or "mixture", whichever gave the labels.

    Notes
    -----
    Distances are Euclidean, and every row gets a cluster. With more than 12 features, rows² ×
    features may be at most 4e12: 250,000 rows of 64 features.

    References
    ----------
    Lü, Ma, Zhang, Li, Zhang. See `GraphPyramid` (a spanning tree, unharmed by outliers and overlap)

    Gagolewski. Lumbermark: resistant clustering by chopping up mutual reachability minimum spanning
    trees. 2026. arXiv:2604.07143 (k pieces of that tree)

    Campello, Moulavi, Sander. See `HDBSCAN` (mutual reachability)

    Shi, Malik. Normalized cuts and image segmentation. IEEE TPAMI 22(8), 2000.

    Friedman. Regularized discriminant analysis. JASA 84(405), 1989 (the mixture's covariances)

    Kozachenko, Leonenko. Sample estimate of the entropy of a random vector. Problems of Information
    Transmission 23(2), 1987 (the likelihood that the mixture's is compared with)
    """

    def __init__(self, n_clusters: int = 8, *, random_state: Any = None) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        if self.n_clusters > MAX_CLUSTERS:
            raise InputError(
                f"any-shape makes at most {MAX_CLUSTERS:,} clusters, not k = {self.n_clusters}"
            )

    def fit(self, X: Any, y: Any = None) -> Self:
        self.check_params()
        every_point = check_points(self, X)
        check_tree_size(len(every_point), every_point.shape[1], "any-shape")
        k, rng = check_n_clusters(self.n_clusters, every_point), random_generator(self.random_state)

        # Copies of a row would be all of each other's neighbours, so they become one heavier row.
        first = first_copies(every_point)
        is_first = first == np.arange(len(first))
        points, point_of_row = frozen(every_point[is_first]), (is_first.cumsum() - 1)[first]
        if k == 1:
            labels, self.method_ = np.zeros(len(points), np.int32), "tree"
        else:
            labels, self.method_ = _cluster(points, np.bincount(point_of_row), k, rng)

        first_rows = np.full(k, len(labels))
        np.minimum.at(first_rows, labels, np.arange(len(labels)))
        self._points, self._labels = points, first_rows.argsort().argsort().astype(np.int32)[labels]
        self.labels_ = self._labels[point_of_row]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row's nearest row among those that `fit` saw."""
        check_is_fitted(self, "labels_")
        X = validate_data(self, X, reset=False, dtype="numeric", ensure_all_finite=False)
        return self._labels[nearest_rows(check_values(X, "X"), self._points)]


def _cluster(
    points: np.ndarray, copies: np.ndarray, k: int, rng: np.random.Generator
) -> tuple[np.ndarray, str]:
    # 1. Find each row's neighbours: in a tiny table, few enough of them to fit in a cluster. They
    # give its core distance, the tree, and the links between mutual neighbours.
    count = min(NEIGHBOURS, max(len(points) // k - 1, 1))
    neighbours, core_rank = nearest_neighbours(points, count), (count + 1) // 2
    core = neighbours.squared_to(core_rank)
    typical_core = max(float(np.median(core)), SMALLEST_DIFFERENCE**2)
    core = np.maximum(core, 1e-12 * typical_core)  # Near-copies' links would drown all others.
    edges = reachability_tree(points, neighbours, core)
    graph = mutual_graph(neighbours, core, copies)
    del neighbours  # They take more memory than all the rest.

    # 2. Cut the tree. Its edges count as links too, so that of two empty gaps the wider is cut.
    strengths = np.minimum(copies[edges.one], copies[edges.other]) / np.sqrt(edges.squared)
    pieces = cut_tree(edges, LINKS_PER_EDGE * strengths, graph, k)
    lowest = normalised_cut(graph, pieces, k, 0.0)
    if lowest == 0:
        return pieces, "tree"

    # 3. Fit a mixture, once from the tree's pieces and once from k-means. Outliers would distort
    # it, so it sees a sample of the rows that have a link or a copy.
    sample = np.repeat(np.arange(len(points)), copies * (graph.volume > 1))
    size = max(SAMPLE_ROWS, SAMPLE_ROWS_PER_CLUSTER * k)
    sample = sample[rng.random(len(sample)) < size / len(sample)]
    if count_distinct(frozen(points[sample]), k, SMALLEST_DIFFERENCE) < k:
        return pieces, "tree"
    whitened = Whitened.from_points(points, sample)
    starts = pieces[sample], SplitMergeKMeans(k, random_state=rng).fit_predict(points[sample])
    mixtures = [fit_mixture(whitened.rows[sample], start, k) for start in starts]

    # 4. The lowest cut wins, after the mixtures' allowances. Each of their clusters costs at least
    # a typical link, or else a lone outlier would be the cheapest cluster of all.
    best, typical_link = (pieces, "tree"), 1 / np.sqrt(typical_core)
    shares = copies[sample] / copies.sum()
    to_beat = _neighbour_likelihood(core[sample], core_rank, shares, whitened.spreads)
    for mixture, likelihood in mixtures:
        labels = likeliest(mixture, whitened.rows)
        agreement = adjusted_rand(cross(group(pieces), group(labels)))
        worse_fit = np.exp((to_beat - likelihood) / len(whitened.spreads))
        cut = normalised_cut(graph, labels, k, typical_link)
        if (cut := cut * worse_fit**FIT_POWER / ALLOWANCE**agreement) < lowest:
            best, lowest = (labels, "mixture"), cut
    return best


def _neighbour_likelihood(
    core: np.ndarray, core_rank: int, shares: np.ndarray, spreads: np.ndarray
) -> float:
    """The mean log density of whitened points, from their core distances and shares of the rows."""
    log_volumes = len(spreads) / 2 * np.log(np.pi * core) - gammaln(len(spreads) / 2 + 1)
    log_densities = digamma(core_rank) + np.log(shares) - log_volumes
    return float(log_densities.mean() + np.log(spreads).sum())
