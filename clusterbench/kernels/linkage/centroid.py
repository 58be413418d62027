"""Centroid and median linkage by Müllner's generic algorithm, in memory linear in the rows.

Here a merge can bring a cluster nearer to a third, so the closest pair must be merged each time.
Each cluster remembers its nearest *older* cluster, and waits in a priority queue by that distance.
Older clusters only ever go away, so the distance stays a lower bound, and a cluster whose neighbour
has gone need not search again until it reaches the front of the queue.
"""

import heapq
from functools import partial

import numpy as np

from clusterbench.kernels.linkage.cluster_centres import (
    Clusters,
    measure,
    merge,
    nearest,
    singletons,
)
from clusterbench.kernels.linkage.dendrogram import Dendrogram, add_merge, empty_dendrogram, grow
from clusterbench.kernels.runtime.jit import jit
from clusterbench.kernels.spanning_trees.edges import NONE

# The lower bound of a cluster that has yet to search, which puts it at the front of the queue.
_UNKNOWN = -1.0


def centroid_linkage(points: np.ndarray, n_merges: int, *, median: bool) -> Dendrogram:
    """The first `n_merges` merges, in order. `median` gives both parts of a merge equal weight."""
    n = len(points)
    tree = empty_dendrogram(n)
    neighbours, bounds = np.full(2 * n - 1, NONE), np.full(2 * n - 1, _UNKNOWN)
    advance = partial(
        _merge_closest, singletons(points), neighbours, bounds, tree, n_merges, not median
    )
    grow(tree, n_merges, advance, points.size)
    return tree


@jit
def _merge_closest(
    clusters: Clusters,
    neighbours: np.ndarray,
    bounds: np.ndarray,
    tree: Dendrogram,
    n_merges: int,
    by_size: bool,
    steps: int,
) -> None:
    slots = clusters.slots
    queue = [(bounds[node], node) for node in clusters.nodes[: clusters.counts[0]]]
    heapq.heapify(queue)
    while steps > 0 and tree.n_merges[0] < n_merges:
        bound, node = heapq.heappop(queue)
        if slots[node] == NONE:
            continue
        neighbour = neighbours[node]
        if neighbour != NONE and slots[neighbour] != NONE:
            parent = add_merge(tree, neighbour, node, bound)
            merge(clusters, neighbour, node, parent, by_size)
            node = parent
        measure(clusters, slots[node], slots[node])
        neighbours[node], bounds[node] = nearest(clusters, slots[node])
        heapq.heappush(queue, (bounds[node], node))
        steps -= 1
