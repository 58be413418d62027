"""Ward's linkage by the nearest-neighbour chain, in memory linear in the rows.

Follow nearest neighbours until two clusters are each other's nearest, and merge those. Under Ward's
criterion no merge brings a cluster nearer to a third, so the rest of the chain stays valid, and the
merges, sorted by height, are those of always merging the closest pair.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from clusterbench.kernels.linkage.cluster_centres import (
    Clusters,
    measure,
    merge,
    nearest,
    singletons,
)
from clusterbench.kernels.linkage.dendrogram import Dendrogram, add_merge, empty_dendrogram, grow
from clusterbench.kernels.runtime.jit import helper, jit


class _Chain(NamedTuple):
    nodes: np.ndarray
    length: np.ndarray  # One element, so that the kernel can change it.
    has_joined: np.ndarray  # By node.


def ward_linkage(points: np.ndarray) -> Dendrogram:
    """All n − 1 merges, not in order. A height is the rise in the sum of squared errors."""
    n = len(points)
    tree = empty_dendrogram(n)
    chain = _Chain(np.empty(n, np.intp), np.zeros(1, np.intp), np.zeros(2 * n - 1, np.bool_))
    grow(tree, n - 1, partial(_follow_chain, singletons(points), chain, tree), points.size)
    return tree


@jit
def _follow_chain(clusters: Clusters, chain: _Chain, tree: Dendrogram, steps: int) -> None:
    for _ in range(steps):
        if tree.n_merges[0] == len(tree.children):
            return
        if chain.length[0] == 0:
            _extend(chain, clusters.nodes[clusters.counts[0] - 1])
        tip = chain.nodes[chain.length[0] - 1]
        neighbour, cost = _cheapest_partner(clusters, tip)
        if not chain.has_joined[neighbour]:
            _extend(chain, neighbour)
            continue
        # The neighbour is the node before the tip, or one that ties with it but for rounding.
        chain.length[0] -= 2
        previous = chain.nodes[chain.length[0]]
        merge(clusters, previous, tip, add_merge(tree, previous, tip, cost), True)


@helper
def _extend(chain: _Chain, node: int) -> None:
    chain.nodes[chain.length[0]] = node
    chain.length[0] += 1
    chain.has_joined[node] = True


@helper
def _cheapest_partner(clusters: Clusters, node: int) -> tuple[int, float]:
    """Ward's criterion: merging a and b costs |a| |b| / (|a| + |b|) × their squared distance."""
    slot, stop = clusters.slots[node], clusters.counts[0]
    measure(clusters, slot, stop)
    costs, sizes, size = clusters.distances, clusters.sizes, clusters.sizes[slot]
    for other in range(stop):
        costs[other] *= size * sizes[other] / (size + sizes[other])
    costs[slot] = np.inf
    return nearest(clusters, stop)
