"""Clusters as centres and sizes, which is all that centroid and median linkage need.

Each cluster has a slot, and slots are in the order of the clusters' nodes in the dendrogram. A
merge empties two slots and appends one; once an eighth are empty, the gaps are closed. Centres are
stored feature by feature in blocks of `LANES` slots, so that a block is measured as one vector.
"""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.distances.euclidean import squared_lengths
from clusterbench.kernels.runtime.jit import helper
from clusterbench.kernels.runtime.simd import (
    LANES,
    lane_min,
    lanes_less,
    load,
    lowest_lane,
    splat,
    store,
)
from clusterbench.kernels.spanning_trees.edges import NONE


class Clusters(NamedTuple):
    centres: np.ndarray  # Blocks × features × LANES. An empty slot lies at infinity.
    sizes: np.ndarray  # By slot.
    nodes: np.ndarray  # By slot.
    slots: np.ndarray  # By node; NONE once it is merged.
    counts: np.ndarray  # Of the slots in use, and of the empty ones among them.
    distances: np.ndarray  # By slot: what `measure` found.
    origin: np.ndarray  # Room for the centre that it measures from.


def singletons(points: np.ndarray) -> Clusters:
    n, features = points.shape
    n_blocks = (n + n // 8) // LANES + 2
    room = n_blocks * LANES
    rows = np.arange(room).reshape(n_blocks, LANES)
    centres = np.ascontiguousarray(points.take(rows, axis=0, mode="clip").transpose(0, 2, 1))
    return Clusters(
        centres,
        sizes=np.ones(room),
        nodes=np.arange(room),
        slots=np.arange(2 * n - 1),
        counts=np.array([n, 0]),
        distances=np.empty(room),
        origin=np.empty(features),
    )


@helper
def measure(clusters: Clusters, slot: int, stop: int) -> None:
    """The squared distances from the centre in `slot` to those in the slots before `stop`."""
    centres, origin = clusters.centres, clusters.origin
    for feature in range(len(origin)):
        origin[feature] = centres[slot // LANES, feature, slot % LANES]
    for block in range((stop + LANES - 1) // LANES):
        store(clusters.distances, block * LANES, squared_lengths(centres[block], origin))


@helper
def nearest(clusters: Clusters, stop: int) -> tuple[int, float]:
    """The node at the least of `distances[:stop]`, the oldest of any that tie, and its distance."""
    distances, found, least = clusters.distances, NONE, np.inf
    store(distances, stop, splat(np.inf))
    for first in range(0, stop, LANES):
        block = load(distances, first)
        if lanes_less(block, splat(least)):
            least = lane_min(block)
            found = clusters.nodes[first + lowest_lane(~lanes_less(splat(least), block))]
    return found, least


@helper
def merge(clusters: Clusters, one: int, other: int, node: int, by_size: bool) -> None:
    """Replace two nodes by `node`, at their centre of mass or else half-way between them."""
    centres, sizes, counts = clusters.centres, clusters.sizes, clusters.counts
    a, b, new = clusters.slots[one], clusters.slots[other], counts[0]
    sizes[new] = sizes[a] + sizes[b]
    share = sizes[b] / sizes[new] if by_size else 0.5
    for feature in range(centres.shape[1]):
        start = centres[a // LANES, feature, a % LANES]
        end = centres[b // LANES, feature, b % LANES]
        # In this form, the centre of equal rows is exactly that row.
        centres[new // LANES, feature, new % LANES] = start + share * (end - start)
    centres[a // LANES, 0, a % LANES] = centres[b // LANES, 0, b % LANES] = np.inf
    clusters.slots[one] = clusters.slots[other] = NONE
    clusters.nodes[new], clusters.slots[node] = node, new
    counts[0] += 1
    counts[1] += 2
    if counts[1] > counts[0] // 8:
        _close_gaps(clusters)


@helper
def _close_gaps(clusters: Clusters) -> None:
    centres, new = clusters.centres, 0
    for old in range(clusters.counts[0]):
        node = clusters.nodes[old]
        if clusters.slots[node] == NONE:
            continue
        for feature in range(centres.shape[1]):
            value = centres[old // LANES, feature, old % LANES]
            centres[new // LANES, feature, new % LANES] = value
        clusters.sizes[new] = clusters.sizes[old]
        clusters.nodes[new], clusters.slots[node] = node, new
        new += 1
    clusters.counts[0], clusters.counts[1] = new, 0
