"""HDBSCAN: clusters of any shape and density, and noise, without being told how many."""

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from clusterbench.algorithms.size_limits import check_tree_size
from clusterbench.algorithms.validation import (
    SMALLEST_DIFFERENCE,
    check_choice,
    check_count,
    check_points,
)
from clusterbench.errors import InputError
from clusterbench.kernels.arrays.checks import count_distinct
from clusterbench.kernels.arrays.duplicate_rows import first_copies
from clusterbench.kernels.runtime.jit import jit
from clusterbench.kernels.spanning_trees.condensed_tree import ROOT, CondensedTree, condense
from clusterbench.kernels.spanning_trees.edges import NONE, Edges, concatenate
from clusterbench.kernels.spanning_trees.mst import reachability_tree
from clusterbench.kernels.spanning_trees.neighbours import nearest_neighbours
from clusterbench.kernels.spanning_trees.reachability import core_distances

SELECTION_METHODS = ("eom", "leaf")
# A neighbour takes 12 bytes.
MAX_ROWS_TIMES_MIN_SAMPLES = 2 * 10**8


class HDBSCAN(ClusterMixin, BaseEstimator):
    """Select the most stable clusters from the hierarchy of all DBSCAN clusterings.

    R. J. G. B. Campello, D. Moulavi and J. Sander. Density-based clustering based on hierarchical
    density estimates. Advances in Knowledge Discovery and Data Mining, 2013, 160–172.

    The parameters mean what they do in scikit-learn's class. Distances are Euclidean.

    Parameters
    ----------
    min_cluster_size : int
        A smaller group that splits off a cluster is noise from there on. At least 2.
    min_samples : int or None
        A row's core distance is the radius that holds this many rows, itself included. None means
        `min_cluster_size`.
    cluster_selection_method : "eom" or "leaf"
        The clusters with the greatest total stability (excess of mass), or all that never split.
    cluster_selection_epsilon : float
        Splits at a shorter distance than this are undone.
    allow_single_cluster : bool
        Whether the root of the hierarchy may be selected.

    Attributes
    ----------
    labels_ : the cluster of each row, or -1 for noise. Clusters are numbered in the order of their
        first rows.
    probabilities_ : the density at which each row leaves its cluster, as a share of that at which
        the cluster ends; 0 for noise.

    Notes
    -----
    Mutual reachability ties on any data. Here the shorter edge comes first, so the order of the
    rows matters only where their distances tie too.

    Rows × `min_samples` may be at most 2e8. With more than 12 features, rows² × features may be at
    most 4e12: 250,000 rows of 64 features.
    """

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        cluster_selection_method: str = "eom",
        cluster_selection_epsilon: float = 0,
        allow_single_cluster: bool = False,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_method = cluster_selection_method
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.allow_single_cluster = allow_single_cluster

    def check_params(self) -> None:
        """Raise a ValueError for a parameter that `fit` would refuse whatever the data."""
        if check_count("min_cluster_size", self.min_cluster_size) < 2:
            raise InputError("min_cluster_size must be at least 2, not 1")
        if self.min_samples is not None:
            check_count("min_samples", self.min_samples)
        check_choice("cluster_selection_method", self.cluster_selection_method, SELECTION_METHODS)
        epsilon, single = self.cluster_selection_epsilon, self.allow_single_cluster
        if not isinstance(epsilon, Real) or not 0 <= epsilon < np.inf:
            raise InputError(
                f"cluster_selection_epsilon must be a number of at least 0, not {epsilon!r}"
            )
        if not isinstance(single, bool | np.bool_):
            raise InputError(f"allow_single_cluster must be true or false, not {single!r}")

    def fit(self, X: Any, y: Any = None) -> Self:
        self.check_params()
        points = check_points(self, X)
        min_samples = int(self.min_samples or self.min_cluster_size)
        _check_data(points, min_samples)
        epsilon, allow_root = float(self.cluster_selection_epsilon), bool(self.allow_single_cluster)

        # 1 and 2. Core distances, and the minimum spanning tree under mutual reachability.
        edges = mutual_reachability_tree(points, min_samples)
        # 3. Remove its edges from the longest down. A piece that is too small is no new cluster.
        with np.errstate(divide="ignore"):
            density = 1 / np.sqrt(edges.squared)
        tree = condense(edges, density, min(int(self.min_cluster_size), len(points)))
        # 4. Select clusters, no two of which are nested.
        if self.cluster_selection_method == "eom":
            selected = excess_of_mass(tree.parent, stabilities(tree), allow_root)
        else:
            selected = np.bincount(tree.parent, minlength=len(tree.parent)) == 0
        if epsilon:
            undo_close_splits(tree.parent, tree.birth, selected, epsilon, allow_root)

        self.labels_, self.probabilities_ = memberships(tree, selected, epsilon)
        return self


def mutual_reachability_tree(points: np.ndarray, min_samples: int) -> Edges:
    """The edges with their squared reachabilities, each after those that make its two parts.

    Only the distinct rows are searched. A copy hangs on the first row that equals it.
    """
    first, rows = first_copies(points), np.arange(len(points), dtype=np.int32)
    distinct, copies = rows[first == rows], rows[first != rows]
    core, edges = np.zeros(len(points)), Edges(np.zeros(len(copies)), first[copies], copies)
    if len(distinct) > 1:
        points, counts = points.take(distinct, axis=0), np.bincount(first)[distinct]
        neighbours = nearest_neighbours(points, min(max(min_samples - 1, 1), len(points) - 1))
        core[distinct] = core_distances(neighbours, counts, min_samples)
        tree = reachability_tree(points, neighbours, core[distinct])
        edges = concatenate([edges, tree.lightest_first().renamed(distinct)])
    greater_core = np.maximum(core.take(edges.one), core.take(edges.other))
    return edges._replace(squared=np.maximum(edges.squared, greater_core))


def stabilities(tree: CondensedTree) -> np.ndarray:
    """For each cluster, the sum over its rows of the span of densities in which it holds them."""

    def spans(cluster: np.ndarray, end: np.ndarray) -> np.ndarray:
        start = tree.birth[cluster]
        return np.subtract(end, start, out=np.zeros(len(end)), where=end > start)

    count = len(tree.parent)
    of_leavers = np.bincount(tree.last_cluster, spans(tree.last_cluster, tree.leaves_at), count)
    return of_leavers + np.bincount(tree.parent, spans(tree.parent, tree.birth) * tree.size, count)


@jit
def excess_of_mass(parent: np.ndarray, stability: np.ndarray, allow_root: bool) -> np.ndarray:
    """Mark each cluster that is as stable as the best choice among its descendants."""
    selected, of_descendants = np.empty(len(parent), np.bool_), np.zeros(len(parent))
    for cluster in range(len(parent) - 1, -1, -1):
        selected[cluster] = stability[cluster] >= of_descendants[cluster]
        of_descendants[parent[cluster]] += max(stability[cluster], of_descendants[cluster])
    selected[ROOT] &= allow_root
    return selected


@jit
def undo_close_splits(
    parent: np.ndarray, birth: np.ndarray, selected: np.ndarray, epsilon: float, allow_root: bool
) -> None:
    """Malzer and Baum's rule: a cluster born at a distance under `epsilon` marks its parent."""
    for cluster in range(len(parent) - 1, ROOT, -1):
        if selected[cluster] and 1 / birth[cluster] < epsilon:
            selected[parent[cluster]] |= allow_root or parent[cluster] != ROOT


def memberships(
    tree: CondensedTree, selected: np.ndarray, epsilon: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's label and probability. Of nested `selected` clusters, the outer counts."""
    cluster = _outermost(tree.parent, selected)[tree.last_cluster]
    ends_at = np.zeros(len(tree.parent))
    np.maximum.at(ends_at, tree.last_cluster, tree.leaves_at)
    np.maximum.at(ends_at, tree.parent, tree.birth)
    if selected[ROOT]:  # It holds every row, so only those that stay long enough are members.
        cluster[tree.leaves_at < (1 / epsilon if epsilon else ends_at[ROOT])] = NONE

    members = np.flatnonzero(cluster != NONE)
    cluster, leaves_at = cluster[members], tree.leaves_at[members]
    first_row = np.full(len(tree.parent), len(tree.leaves_at))
    np.minimum.at(first_row, cluster, members)
    labels, probabilities = np.full(len(tree.leaves_at), -1), np.zeros(len(tree.leaves_at))
    labels[members] = first_row.argsort().argsort()[cluster]
    end = ends_at[cluster]
    probabilities[members] = np.divide(leaves_at, end, out=np.ones(len(end)), where=leaves_at < end)
    return labels, probabilities


@jit
def _outermost(parent: np.ndarray, selected: np.ndarray) -> np.ndarray:
    """For each cluster, the outermost selected one that holds it, or NONE."""
    outermost = np.full(len(parent), NONE)
    for cluster in range(len(parent)):
        above = outermost[parent[cluster]]
        outermost[cluster] = cluster if above == NONE and selected[cluster] else above
    return outermost


def _check_data(points: np.ndarray, min_samples: int) -> None:
    rows, features = points.shape
    if rows < max(min_samples, 2):
        raise InputError(
            f"HDBSCAN with min_samples = {min_samples} needs at least {max(min_samples, 2)} rows, "
            f"not n_samples={rows}; min_samples defaults to min_cluster_size"
        )
    check_tree_size(rows, features, "HDBSCAN")
    if rows * min_samples > MAX_ROWS_TIMES_MIN_SAMPLES:
        raise InputError(
            f"HDBSCAN keeps every row's nearest neighbours, so for {rows:,} rows min_samples may "
            f"be at most {MAX_ROWS_TIMES_MIN_SAMPLES // rows:,}, not {min_samples:,}. It defaults "
            "to min_cluster_size: set it lower by itself"
        )
    if count_distinct(points, 2, SMALLEST_DIFFERENCE) < count_distinct(points, 2, 0.0):
        raise InputError(
            "the scale of X is too small for squared distances: no rows differ by more than "
            f"{SMALLEST_DIFFERENCE:g}; rescale the data"
        )
