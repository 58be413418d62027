"""The exact Euclidean minimum spanning tree. `edges.py` has the rule for ties."""

import math

import numpy as np

from clusterbench.kernels.arrays.duplicate_rows import first_copies
from clusterbench.kernels.runtime.jit import frozen
from clusterbench.kernels.spanning_trees.boruvka import boruvka
from clusterbench.kernels.spanning_trees.edges import Edges, concatenate, empty_edges
from clusterbench.kernels.spanning_trees.prim import prim
from clusterbench.kernels.spanning_trees.prim_small import small_tree

# Up to this many points² × (features + 2), a screen does not pay.
_SMALL_STEPS = 2**22
# Up to (features + 6) times this many points, a kd-tree does not.
_FEW_POINTS = 128


def spanning_tree(points: np.ndarray) -> Edges:
    """The n − 1 edges of the tree, those of length zero included. Nothing is validated."""
    points, rows = frozen(points), np.arange(len(points), dtype=np.int32)
    if len(points) ** 2 * (points.shape[1] + 2) <= _SMALL_STEPS:
        return small_tree(points)
    # If one row in fifty is a copy, then some five are among this many.
    some = 16 * math.isqrt(len(points))
    if (first_copies(points[:some]) != rows[:some]).any():
        # A copy's one edge leads to its first row, unless some other row is at length zero too.
        first = first_copies(points)
        distinct, copies = rows[first == rows], rows[first != rows]
        tree = connect(points.take(distinct, axis=0), rows[: len(distinct)]).renamed(distinct)
        if tree.squared.all():
            return concatenate([tree, Edges(np.zeros(len(copies)), first.take(copies), copies)])
    return connect(points, rows)


def connect(points: np.ndarray, component: np.ndarray) -> Edges:
    """The lightest edges that join the points' components, which are numbered from 0."""
    points, found = frozen(points), empty_edges(0)
    sizes = np.bincount(component)
    outside = len(points) - int(sizes.max())
    if outside > _FEW_POINTS * (points.shape[1] + 6):
        pairs_for_prim = outside * (len(points) - outside / 2)
        # Prim's takes over if a first round would measure this share of its pairs. More rounds
        # follow, and with many features they get no cheaper.
        share = min(max(10 / points.shape[1], 1 / 7), 1 / 2)
        found, component = boruvka(points, component, pairs_for_prim * share)
        sizes = np.bincount(component)
    return found if len(sizes) == 1 else concatenate([found, prim(points, component, sizes)])
