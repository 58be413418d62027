"""The edges at a few chosen points that can be in a minimum spanning tree."""

import numpy as np

from clusterbench.kernels.distances.blocks import fill_block, name_rows
from clusterbench.kernels.distances.euclidean import squared_lengths
from clusterbench.kernels.runtime.jit import frozen, jit
from clusterbench.kernels.runtime.simd import LANES, empty_vectors, splat, store
from clusterbench.kernels.runtime.threads import map_ranges
from clusterbench.kernels.spanning_trees.edges import Edges, concatenate, empty_edges, keep_nearer

_HUBS_PER_TASK = 64


def hub_edges(points: np.ndarray, hubs: np.ndarray) -> Edges:
    """Edges with the same minimum spanning tree as all the edges from `hubs` to `points`.

    A point's first edge is always in that tree, which makes a star around each hub. Of the other
    edges only the first from each star to each hub can be.
    """

    def edges_of(start: int, stop: int) -> Edges:
        stars, bridges = empty_edges(len(points)), empty_edges((stop - start) ** 2)
        bridges.squared.fill(np.inf)
        _find_edges(frozen(points), hubs[start:stop], stars, bridges)
        return concatenate([stars, bridges.take(bridges.squared < np.inf)])

    return concatenate(map_ranges(edges_of, len(hubs), _HUBS_PER_TASK))


@jit
def _find_edges(points: np.ndarray, hubs: np.ndarray, stars: Edges, bridges: Edges) -> None:
    """A hub's own star edge is a loop of length zero, or leads to a lower hub in the same place."""
    block, rows = empty_vectors(points.shape[1]), np.empty(LANES, np.uint32)
    to_hub, nearest = empty_vectors(len(hubs)), empty_vectors(1)
    for at in range(0, len(points), LANES):
        name_rows(rows, at, len(points))
        fill_block(block, points, rows)
        best = best_hub = splat(np.inf)
        for hub in range(len(hubs)):
            squared = squared_lengths(block, points[hubs[hub]])
            store(to_hub, hub * LANES, squared)
            best, best_hub = keep_nearer(best, best_hub, squared, splat(np.float64(hub)))
        store(nearest, 0, best_hub)
        for lane in range(min(LANES, len(points) - at)):
            row, star = at + lane, np.int64(nearest[lane])
            stars.squared[row] = to_hub[star * LANES + lane]
            stars.one[row], stars.other[row] = row, hubs[star]
            for hub in range(len(hubs)):
                bridge = np.uint64(star * len(hubs) + hub)
                length = to_hub[np.uint64(hub * LANES + lane)]
                if length < bridges.squared[bridge]:
                    bridges.squared[bridge] = length
                    bridges.one[bridge], bridges.other[bridge] = row, hubs[hub]
