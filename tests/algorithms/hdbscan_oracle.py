"""HDBSCAN from its definition: cut the heaviest edge of each cluster, again and again."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tests.kernels.spanning_oracle import oracle_tree, squared_distances


def core_distances(points, min_samples):
    """Squared."""
    return np.sort(squared_distances(points), axis=1)[:, min_samples - 1]


def oracle_clusters(points, min_cluster_size, min_samples, method, epsilon):
    """The selected clusters, each as a set of rows."""
    n, core = len(points), core_distances(points, min_samples)
    _, one, other = (np.array(column) for column in zip(*oracle_tree(points, core), strict=True))
    reach = np.max([squared_distances(points)[one, other], core[one], core[other]], axis=0)
    with np.errstate(divide="ignore"):
        density = 1 / np.sqrt(reach)

    def cut(rows):
        *kept, heaviest = np.flatnonzero(np.isin(one, rows) & np.isin(other, rows))
        graph = coo_array((np.ones(len(kept)), (one[kept], other[kept])), shape=(n, n))
        part = connected_components(graph, directed=False)[1][rows]
        pieces = [rows[part == label] for label in set(part)]
        return density[heaviest], [piece for piece in pieces if len(piece) >= min_cluster_size]

    def best(cluster, birth):
        """The greatest total stability within a cluster, and the clusters that have it."""
        stability, pieces = 0, [cluster]
        while len(pieces) == 1:
            held = len(pieces[0])
            level, pieces = cut(pieces[0])
            stability += (level - birth) * (held - (len(pieces[0]) if len(pieces) == 1 else 0))
        below = [best(piece, level) for piece in pieces]
        total = sum(value for value, _ in below)
        if len(cluster) < n and (not pieces or (method == "eom" and stability >= total)):
            return stability, [frozenset(cluster)]
        if len(cluster) < n and 1 / level < epsilon:
            return total, [frozenset(cluster)]
        return total, [chosen for _, clusters in below for chosen in clusters]

    return set(best(np.arange(n), 0)[1])
