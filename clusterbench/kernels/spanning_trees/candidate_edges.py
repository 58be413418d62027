"""The edges at a few chosen points that can be in a minimum spanning tree."""

import numpy as np

from clusterbench.kernels.distances.blocks import fill_block, name_rows
from clusterbench.kernels.distances.euclidean import squared_lengths
from clusterbench.kernels.runtime.jit import frozen, jit
from clusterbench.kernels.runtime.simd import LANES, empty_vectors, splat, store
from clusterbench.kernels.runtime.threads import map_ranges
from clusterbench.kernels.spanning_trees.edges import Edges, concatenate, empty_edges, keep_nearer

_SOURCES_PER_TASK = 64


def candidate_edges(points: np.ndarray, sources: np.ndarray) -> Edges:
    """Edges with the same minimum spanning tree as all the edges from `sources` to `points`.

    A point's lightest edge is always in that tree, which makes a star around each source. Of the
    other edges only the lightest from each star to each source, its bridge, can be.
    """

    def edges_of(start: int, stop: int) -> Edges:
        stars, bridges = empty_edges(len(points)), empty_edges((stop - start) ** 2)
        bridges.squared.fill(np.inf)
        _find_edges(frozen(points), sources[start:stop], stars, bridges)
        return concatenate([stars, bridges.take(bridges.squared < np.inf)])

    return concatenate(map_ranges(edges_of, len(sources), _SOURCES_PER_TASK))


@jit
def _find_edges(points: np.ndarray, sources: np.ndarray, stars: Edges, bridges: Edges) -> None:
    """A source's own star edge has length zero: a loop, or an edge to an earlier copy of it."""
    block, rows = empty_vectors(points.shape[1]), np.empty(LANES, np.uint32)
    to_source, nearest = empty_vectors(len(sources)), empty_vectors(1)
    for at in range(0, len(points), LANES):
        name_rows(rows, at, len(points))
        fill_block(block, points, rows)
        best = best_source = splat(np.inf)
        for source in range(len(sources)):
            squared = squared_lengths(block, points[sources[source]])
            store(to_source, source * LANES, squared)
            best, best_source = keep_nearer(best, best_source, squared, splat(np.float64(source)))
        store(nearest, 0, best_source)
        for lane in range(min(LANES, len(points) - at)):
            row, star = at + lane, np.int64(nearest[lane])
            stars.squared[row] = to_source[star * LANES + lane]
            stars.one[row], stars.other[row] = row, sources[star]
            for source in range(len(sources)):
                bridge = np.uint64(star * len(sources) + source)
                length = to_source[np.uint64(source * LANES + lane)]
                if length < bridges.squared[bridge]:
                    bridges.squared[bridge] = length
                    bridges.one[bridge], bridges.other[bridge] = row, sources[source]
