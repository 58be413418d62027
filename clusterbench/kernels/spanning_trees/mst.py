"""Exact minimum spanning trees. `edges.py` has the rule for ties."""

import math

import numpy as np

from clusterbench.kernels.arrays.duplicate_rows import first_copies
from clusterbench.kernels.runtime.jit import frozen
from clusterbench.kernels.spanning_trees.boruvka import boruvka
from clusterbench.kernels.spanning_trees.edges import Edges, concatenate, empty_edges
from clusterbench.kernels.spanning_trees.kdtree import build_kdtree
from clusterbench.kernels.spanning_trees.neighbours import Neighbours
from clusterbench.kernels.spanning_trees.prim import prim
from clusterbench.kernels.spanning_trees.prim_small import small_tree
from clusterbench.kernels.spanning_trees.reachability import new_cores

# Up to this many points² × (features + 2), a screen does not pay.
_SMALL_STEPS = 2**22
# Up to (features + 6) times this many points, a kd-tree does not.
_FEW_POINTS = 128


def spanning_tree(points: np.ndarray) -> Edges:
    """The n − 1 edges of the Euclidean tree, those of length zero included."""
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


def reachability_tree(points: np.ndarray, neighbours: Neighbours, core: np.ndarray) -> Edges:
    """The tree under mutual reachability, given each row's squared core distance.

    Its `squared` are weights, which break ties as `reachability.py` says. Any `neighbours` of these
    points give the same tree, soonest if they reach as far as the core distances.
    """
    return connect(points, np.arange(len(points), dtype=np.int32), neighbours, frozen(core))


def connect(
    points: np.ndarray,
    component: np.ndarray,
    neighbours: Neighbours | None = None,
    core: np.ndarray | None = None,
) -> Edges:
    """The lightest edges that join the points' components, which are numbered from 0."""
    points, found = frozen(points), empty_edges(0)
    core = frozen(np.zeros(len(points))) if core is None else core
    sizes = np.bincount(component)
    outside = len(points) - int(sizes.max())
    # Prim's takes over if a first round would measure this share of its pairs. More rounds follow,
    # and with many features they get no cheaper.
    share = min(max(10 / points.shape[1], 1 / 7), 1 / 2)
    budget = share * outside * (len(points) - outside / 2)
    if neighbours is not None and outside > _FEW_POINTS:
        found, component = boruvka(neighbours.tree, component, budget, new_cores(neighbours, core))
    elif outside > _FEW_POINTS * (points.shape[1] + 6):
        found, component = boruvka(build_kdtree(points), component, budget)
    if len(found.squared) == len(sizes) - 1:
        return found
    return concatenate([found, prim(points, component, np.bincount(component), core)])
