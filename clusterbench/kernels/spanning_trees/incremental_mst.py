"""The minimum spanning tree of nodes that keep merging, without starting afresh each time.

In many dimensions a merged node lies nearer to most points than they do to each other. It becomes
a hub that takes in one of them a level, so levels are many, and a fresh tree for each would be
cubic. Instead the *moving* nodes are measured against all the others at every level, and the
*still* ones keep a tree of their own, the skeleton, with this invariant:

    no edge between two still nodes comes before the last edge on the skeleton's path between them.

So the true tree needs no edge between still nodes but the skeleton's. When a node leaves, the
skeleton is patched with *guesses*: edges that claim a length known to be too short, which keeps the
invariant at no cost. Most never matter, as the hubs offer shorter edges. Only a guess that gets
into the tree is replaced by a search.
"""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.spanning_trees.candidate_edges import hub_edges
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
_HUB_DEGREE = 4


class Skeleton(NamedTuple):
    measured: Edges
    guesses: Edges


class MergingTree:
    """Gives, level after level, the very tree that `spanning_tree` would."""

    def __init__(self) -> None:
        self._skeleton: Skeleton | None = None
        # While there is a skeleton, for each node of the last level.
        self._moving = self._is_hub = np.empty(0, np.bool_)

    def update(self, points: np.ndarray, parent: np.ndarray) -> Edges:
        """The tree of `points`, where each node of the last level has become its `parent`.

        A node that did not merge must keep its position, and its order among such nodes.
        """
        n, skeleton = len(points), self._skeleton
        moving = np.bincount(parent) > 1
        if skeleton is not None:
            moving[parent[self._is_hub]] = True
        few_move = 0 < np.count_nonzero(moving) <= min(n * _MOVING_SHARE, _MOST_MOVING)
        if not few_move or n * points.size <= _FEW_STEPS:
            self._skeleton = None
            return spanning_tree(points)

        if skeleton is None:
            skeleton = _mended(Skeleton(empty_edges(0), empty_edges(0)), points, moving)
        else:
            leaving = moving.take(parent)
            skeleton = Skeleton(*(edges.renamed(parent) for edges in _without(skeleton, leaving)))
            if len(settled := parent[self._moving & ~leaving]):
                skeleton = _with(skeleton, settled, points, moving)

        to_moving = hub_edges(points, np.flatnonzero(moving))
        while True:
            tree, guess_used = _lightest(skeleton, to_moving, n)
            if not guess_used.any():
                break
            pieces = Skeleton(skeleton.measured, skeleton.guesses.take(~guess_used))
            skeleton = _mended(pieces, points, moving)

        degree = np.bincount(tree.one, minlength=n) + np.bincount(tree.other, minlength=n)
        self._skeleton, self._moving = skeleton, moving
        self._is_hub = moving & (degree >= _HUB_DEGREE)
        return tree


def _lightest(skeleton: Skeleton, more: Edges, n: int) -> tuple[Edges, np.ndarray]:
    """The minimum spanning forest of both: its true edges, and which guesses it uses."""
    candidates = concatenate([skeleton.guesses, skeleton.measured, more])
    chosen, _ = lightest_forest(candidates, n)
    is_guess = chosen < len(skeleton.guesses.squared)
    used = np.zeros(len(skeleton.guesses.squared), np.bool_)
    used[chosen[is_guess]] = True
    return candidates.take(chosen[~is_guess]), used


def _mended(pieces: Skeleton, points: np.ndarray, moving: np.ndarray) -> Skeleton:
    """Join the pieces of a skeleton with the lightest true edges between them."""
    still = np.flatnonzero(~moving).astype(np.int32)
    _, component = lightest_forest(concatenate(list(pieces)), len(points))
    component = np.unique(component[still], return_inverse=True)[1].astype(np.int32)
    found = connect(points[still], component).renamed(still)
    return Skeleton(concatenate([pieces.measured, found]), pieces.guesses)


def _with(
    skeleton: Skeleton, settled: np.ndarray, points: np.ndarray, moving: np.ndarray
) -> Skeleton:
    """Take in the nodes that have stopped moving."""
    still = np.flatnonzero(~moving).astype(np.int32)
    joining = hub_edges(points[still], np.searchsorted(still, settled)).renamed(still)
    measured, guess_used = _lightest(skeleton, joining, len(points))
    return Skeleton(measured, skeleton.guesses.take(guess_used))


def _without(skeleton: Skeleton, leaving: np.ndarray) -> Skeleton:
    """Take nodes out. Their edges, shortest first, pass to the nearest nodes that stay."""
    touched = [leaving.take(edges.one) | leaving.take(edges.other) for edges in skeleton]
    lost = concatenate([edges.take(which) for edges, which in zip(skeleton, touched, strict=True)])
    measured, guesses = (edges.take(~which) for edges, which in zip(skeleton, touched, strict=True))
    lost = lost.take(lost.squared.argsort())
    heir: dict[int, int] = {}
    ends = np.full((2, len(lost.squared)), NONE, np.int32)
    for edge, (one, other) in enumerate(zip(lost.one.tolist(), lost.other.tolist(), strict=True)):
        while one in heir:
            one = heir[one]
        while other in heir:
            other = heir[other]
        if leaving[one]:
            heir[one] = other
        elif leaving[other]:
            heir[other] = one
        else:
            ends[:, edge] = one, other
    # Just under the lost length, so that a guess comes before every true edge as long as that.
    patches = Edges(np.nextafter(lost.squared, -np.inf), *ends).take(ends[0] != NONE)
    return Skeleton(measured, concatenate([guesses, patches]))
