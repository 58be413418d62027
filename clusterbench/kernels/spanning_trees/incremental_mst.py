"""The minimum spanning tree of nodes that keep merging, without starting afresh each time.

In many dimensions a merged node lies nearer to most points than they do to each other. It gets a
high degree and absorbs one of them a level, so levels are many, and a fresh tree for each would be
cubic. Instead the *moving* nodes are measured against all the others at every level, and the
*static* ones keep a tree of their own, with this invariant:

    no edge between two static nodes is lighter than the heaviest on their path in the static tree.

So the true tree needs no other edge between static nodes. When a node leaves, the static tree is
patched with *placeholders*: edges whose length is only a lower bound, which keeps the invariant at
no cost. Most never matter, as the moving nodes have shorter edges. Only a placeholder that gets
into the true tree is replaced by a search.
"""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.spanning_trees.candidate_edges import candidate_edges
from clusterbench.kernels.spanning_trees.edges import (
    NONE,
    Edges,
    concatenate,
    empty_edges,
    lightest_forest,
)
from clusterbench.kernels.spanning_trees.mst import connect, spanning_tree

# A fresh tree is quicker if it takes few steps, or if many nodes move.
_FEW_STEPS = 2**21
_MOVING_SHARE = 1 / 8
_MOST_MOVING = 2048
# A node of this degree that misses a level is likely to merge again soon.
_HIGH_DEGREE = 4


class StaticTree(NamedTuple):
    measured: Edges
    placeholders: Edges


class MergingTree:
    """Gives, level after level, the very tree that `spanning_tree` would."""

    def __init__(self) -> None:
        self._static_tree: StaticTree | None = None
        # While there is a static tree, for each node of the last level.
        self._moving = self._keeps_moving = np.empty(0, np.bool_)

    def update(self, points: np.ndarray, parent: np.ndarray) -> Edges:
        """The tree of `points`, where each node of the last level has become its `parent`.

        A node that did not merge must keep its position, and its order among such nodes.
        """
        n, static_tree = len(points), self._static_tree
        moving = np.bincount(parent) > 1
        if static_tree is not None:
            moving[parent[self._keeps_moving]] = True
        few_move = 0 < np.count_nonzero(moving) <= min(n * _MOVING_SHARE, _MOST_MOVING)
        if not few_move or n * points.size <= _FEW_STEPS:
            self._static_tree = None
            return spanning_tree(points)

        if static_tree is None:
            static_tree = _reconnected(StaticTree(empty_edges(0), empty_edges(0)), points, moving)
        else:
            leaving = moving.take(parent)
            static_tree = StaticTree(
                *(edges.renamed(parent) for edges in _without(static_tree, leaving))
            )
            if len(stopped := parent[self._moving & ~leaving]):
                static_tree = _with(static_tree, stopped, points, moving)

        to_moving = candidate_edges(points, np.flatnonzero(moving))
        while True:
            tree, used = _lightest(static_tree, to_moving, n)
            if not used.any():
                break
            pieces = StaticTree(static_tree.measured, static_tree.placeholders.take(~used))
            static_tree = _reconnected(pieces, points, moving)

        degree = np.bincount(tree.one, minlength=n) + np.bincount(tree.other, minlength=n)
        self._static_tree, self._moving = static_tree, moving
        self._keeps_moving = moving & (degree >= _HIGH_DEGREE)
        return tree


def _lightest(static_tree: StaticTree, more: Edges, n: int) -> tuple[Edges, np.ndarray]:
    """The minimum spanning forest of both: its true edges, and which placeholders it uses."""
    candidates = concatenate([static_tree.placeholders, static_tree.measured, more])
    chosen, _ = lightest_forest(candidates, n)
    is_placeholder = chosen < len(static_tree.placeholders.squared)
    used = np.zeros(len(static_tree.placeholders.squared), np.bool_)
    used[chosen[is_placeholder]] = True
    return candidates.take(chosen[~is_placeholder]), used


def _reconnected(pieces: StaticTree, points: np.ndarray, moving: np.ndarray) -> StaticTree:
    """Join the pieces of a static tree with the lightest true edges between them."""
    static = np.flatnonzero(~moving).astype(np.int32)
    _, component = lightest_forest(concatenate(list(pieces)), len(points))
    component = np.unique(component[static], return_inverse=True)[1].astype(np.int32)
    found = connect(points[static], component).renamed(static)
    return StaticTree(concatenate([pieces.measured, found]), pieces.placeholders)


def _with(
    static_tree: StaticTree, stopped: np.ndarray, points: np.ndarray, moving: np.ndarray
) -> StaticTree:
    """Take in the nodes that have stopped moving."""
    static = np.flatnonzero(~moving).astype(np.int32)
    joining = candidate_edges(points[static], np.searchsorted(static, stopped)).renamed(static)
    measured, used = _lightest(static_tree, joining, len(points))
    return StaticTree(measured, static_tree.placeholders.take(used))


def _without(static_tree: StaticTree, leaving: np.ndarray) -> StaticTree:
    """Take nodes out. Their edges, shortest first, pass to the nearest nodes that stay."""
    touched = [leaving.take(edges.one) | leaving.take(edges.other) for edges in static_tree]
    lost = concatenate(
        [edges.take(which) for edges, which in zip(static_tree, touched, strict=True)]
    )
    measured, placeholders = (
        edges.take(~which) for edges, which in zip(static_tree, touched, strict=True)
    )
    lost = lost.take(lost.squared.argsort())
    successor: dict[int, int] = {}
    ends = np.full((2, len(lost.squared)), NONE, np.int32)
    for edge, (one, other) in enumerate(zip(lost.one.tolist(), lost.other.tolist(), strict=True)):
        while one in successor:
            one = successor[one]
        while other in successor:
            other = successor[other]
        if leaving[one]:
            successor[one] = other
        elif leaving[other]:
            successor[other] = one
        else:
            ends[:, edge] = one, other
    # Just under the lost length, so that it comes before every true edge as long as that.
    patches = Edges(np.nextafter(lost.squared, -np.inf), *ends).take(ends[0] != NONE)
    return StaticTree(measured, concatenate([placeholders, patches]))
