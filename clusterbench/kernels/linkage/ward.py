"""Ward's linkage by the nearest-neighbour chain, in memory linear in the rows.

Follow nearest neighbours until two clusters are each other's nearest, and merge those. Under Ward's
criterion no merge brings a cluster nearer to a third, so the rest of the chain stays valid, and the
merges, sorted by height, are those of always merging the closest pair.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from clusterbench.kernels.linkage.cluster_boxes import (
    Boxes,
    boxed,
    cheapest_partner,
    merge,
    reboxed,
)
from clusterbench.kernels.linkage.dendrogram import Dendrogram, add_merge, empty_dendrogram, grow
from clusterbench.kernels.runtime.jit import helper, jit

# Merges leave holes in the blocks. They are packed anew after this share of the clusters has gone,
# but not sooner than after so many merges.
_HOLES, _FEWEST_MERGES = 0.25, 500


class _Chain(NamedTuple):
    nodes: np.ndarray
    length: np.ndarray  # One element, so that the kernel can change it.
    has_joined: np.ndarray  # By node.


def ward_linkage(points: np.ndarray) -> Dendrogram:
    """All n − 1 merges, not in order. A height is the rise in the sum of squared errors."""
    n = len(points)
    tree = empty_dendrogram(n)
    chain = _Chain(np.empty(n, np.intp), np.zeros(1, np.intp), np.zeros(2 * n - 1, np.bool_))
    boxes, stop = boxed(points, np.ones(n), np.arange(n)), 0
    while True:
        stop = min(stop + max(int(_HOLES * (n - stop)), _FEWEST_MERGES), n - 1)
        grow(tree, stop, partial(_follow_chain, boxes, chain, tree, stop), boxes.centres.size)
        if stop == n - 1:
            return tree
        boxes = reboxed(boxes)


@jit
def _follow_chain(boxes: Boxes, chain: _Chain, tree: Dendrogram, stop: int, steps: int) -> None:
    for _ in range(steps):
        if tree.n_merges[0] == stop:
            return
        if chain.length[0] == 0:
            _extend(chain, len(tree.children) + tree.n_merges[0])  # The newest node.
        tip = chain.nodes[chain.length[0] - 1]
        cost, neighbour = cheapest_partner(boxes, tip)
        if not chain.has_joined[neighbour]:
            _extend(chain, neighbour)
            continue
        # The neighbour is the node before the tip, or one that ties with it but for rounding.
        chain.length[0] -= 2
        previous = chain.nodes[chain.length[0]]
        merge(boxes, previous, tip, add_merge(tree, previous, tip, cost))


@helper
def _extend(chain: _Chain, node: int) -> None:
    chain.nodes[chain.length[0]] = node
    chain.length[0] += 1
    chain.has_joined[node] = True
