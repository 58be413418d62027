"""Mutual reachability: the length of an edge, raised to the core distances of its two ends.

All the edges within a point's core distance would tie. So that the nearer end wins, whatever the
order of the rows, a raised edge *weighs* a little less than that distance, and the less the shorter
it is: by at most a share of 2⁻³² of the square. With core distances of zero, or None, the weight is
the squared length itself.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.simd import maximum, splat
from clusterbench.kernels.spanning_trees.kdtree import LEAF, KdTree
from clusterbench.kernels.spanning_trees.neighbours import Neighbours

_TIE_BREAK = 2.0**-32


def core_distances(neighbours: Neighbours, counts: np.ndarray, min_samples: int) -> np.ndarray:
    """Each point's squared radius that holds `min_samples` rows, where it stands for `counts`."""
    place, near, to_near = neighbours.found
    return _radii(near, to_near, counts.take(neighbours.tree.row), min_samples).take(place)


@jit
def _radii(near: np.ndarray, to_near: np.ndarray, counts: np.ndarray, enough: int) -> np.ndarray:
    radii = np.zeros(len(near))
    for place in range(len(near)):
        held = counts[place]
        for rank in range(near.shape[1]):
            if held < enough:
                held, radii[place] = held + counts[near[place, rank]], to_near[place, rank]
    return radii


@helper
def weight(squared: float, core: float) -> float:
    """From the squared length, and the greater of the ends' squared core distances."""
    return max(squared, core + (squared - core) * _TIE_BREAK)


@helper
def weights(squared: Any, core: Any) -> Any:
    """The same for vectors."""
    return maximum(squared, core + (squared - core) * splat(_TIE_BREAK))


class Cores(NamedTuple):
    """What Borůvka's algorithm needs for mutual reachability."""

    # For each place: its nearest neighbours and the squared distances to them; its squared core
    # distance, also between float32 positions; and whether any of those neighbours may still be in
    # another component.
    near: np.ndarray
    to_near: np.ndarray
    squared: np.ndarray
    squared32: np.ndarray
    unspent: np.ndarray
    # For each node: the least of its `squared32`.
    least32: np.ndarray


def new_cores(neighbours: Neighbours, core: np.ndarray) -> Cores:
    tree, (_, near, to_near) = neighbours.tree, neighbours.found
    squared = core.take(tree.row)
    squared32 = (squared * tree.frame.scale * tree.frame.scale).astype(np.float32)
    unspent = np.ones(len(core), np.bool_)
    least32 = _least_by_node(tree, squared32)
    return Cores(near, to_near, squared, squared32, unspent, least32)


@jit
def _least_by_node(tree: KdTree, values: np.ndarray) -> np.ndarray:
    least = np.empty(len(tree.right), np.float32)
    for node in range(len(least) - 1, -1, -1):
        if tree.right[node] == LEAF:
            least[node] = values[tree.start[node]]
            for place in range(tree.start[node], tree.stop[node]):
                least[node] = min(least[node], values[place])
        else:
            least[node] = min(least[node + 1], least[tree.right[node]])
    return least
