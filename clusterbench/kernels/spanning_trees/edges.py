"""Edges, the one order on them, and the forests that they make.

An edge is *lighter* than another by (squared length, lower end, higher end). No two compare equal,
so there is one minimum spanning tree, whichever method finds it and on however many threads. Among
equally long edges from one point, this order simply prefers the lower other end.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.simd import minimum, where_equal, where_less

NONE = -1


class Edges(NamedTuple):
    """Squared lengths and the two ends, in no order."""

    squared: np.ndarray
    one: np.ndarray
    other: np.ndarray

    def take(self, which: np.ndarray) -> "Edges":
        """By places or by a mask."""
        places = which.nonzero()[0] if which.dtype == np.bool_ else which.astype(np.intp)
        return Edges(self.squared.take(places), self.one.take(places), self.other.take(places))

    def lightest_first(self) -> "Edges":
        order = self.squared.argsort()
        # Sorting by several keys is slow, so only the edges that tie are.
        steps = np.diff(self.squared.take(order), prepend=-1, append=-1)
        tied = np.flatnonzero((steps[:-1] == 0) | (steps[1:] == 0))
        squared, one, other = self.take(order[tied])
        rank = np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)
        order[tied] = order[tied][np.lexsort((rank, squared))]
        return self.take(order)

    def renamed(self, names: np.ndarray) -> "Edges":
        return Edges(self.squared, names.take(self.one), names.take(self.other))


def empty_edges(count: int) -> Edges:
    return Edges(np.empty(count), np.empty(count, np.int32), np.empty(count, np.int32))


def concatenate(parts: list[Edges]) -> Edges:
    return Edges(*map(np.concatenate, zip(*parts, strict=True)))


def lightest_forest(edges: Edges, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The places in `edges` of their minimum spanning forest, and each node's component in it."""
    both_ways = concatenate([edges, Edges(edges.squared, edges.other, edges.one)])
    names = np.arange(n, dtype=np.int32)
    component, shortest, spare = names.copy(), np.empty(n), np.empty((3, n), np.int32)
    chosen = [names[:0]]
    while n > 1 and (
        taken := join_components(both_ways, names, component, NONE, shortest[:n], spare)
    ):
        chosen.append(spare[0, :taken] % len(edges.squared))
        n -= taken
    return np.concatenate(chosen), component


@jit
def join_components(
    edges: Edges,
    names: np.ndarray,
    component: np.ndarray,
    skipped: int,
    shortest: np.ndarray,
    spare: np.ndarray,
) -> int:
    """One round of Borůvka's algorithm: each component but `skipped` takes its lightest edge out.

    An edge leads from `one` to `other`, and ties are settled by the `names` of its ends. Renumber
    `component` from 0, and count the edges taken, whose places are left at the front of `spare`.
    That is three rows of room, and `shortest` is room for exactly one float a component.
    """
    first = spare[0, : len(shortest)]
    for part in range(len(first)):
        first[part], shortest[part] = NONE, np.inf
    _find_lightest_edges(edges, names, component, first, shortest)
    if skipped != NONE:
        first[skipped] = NONE
    parent, number = spare[1].view(np.uint32), spare[2]
    return _follow_edges(first, edges.other, component, parent, number)


@helper
def _find_lightest_edges(
    edges: Edges, names: np.ndarray, component: np.ndarray, first: np.ndarray, shortest: np.ndarray
) -> None:
    squared, one, other = edges
    for edge in range(len(squared)):
        part = np.uint32(component[np.uint32(one[edge])])
        if part == component[np.uint32(other[edge])]:
            continue
        length = squared[edge]
        held, earlier = first[part], length < shortest[part]
        if length == shortest[part]:
            rank = tie_rank(names[one[edge]], names[other[edge]])
            earlier = rank < tie_rank(names[one[held]], names[other[held]])
        first[part] = held + earlier * (edge - held)  # A branch here would often be mispredicted.
        shortest[part] = min(shortest[part], length)


@helper
def _follow_edges(
    first: np.ndarray,
    other: np.ndarray,
    component: np.ndarray,
    parent: np.ndarray,
    number: np.ndarray,
) -> int:
    """Pack the edges that join components to the front of `first`, and count them.

    As no two edges tie, the only cycles are pairs that chose the same edge; the lower is a root.
    """
    for part in range(len(first)):
        parent[part] = part if first[part] == NONE else component[np.uint32(other[first[part]])]
    roots = 0
    for part in range(len(first)):
        is_root = (parent[parent[part]] == part) & (part <= parent[part])
        parent[part] += is_root * (part - parent[part])
        number[part], first[np.uint32(part - roots)] = roots, first[part]
        roots += is_root
    for part in range(len(first)):
        root = parent[parent[parent[parent[part]]]]
        while parent[root] != root:
            parent[root] = parent[parent[root]]
            root = parent[root]
        parent[part] = root
    for node in range(len(component)):
        component[node] = number[parent[np.uint32(component[node])]]
    return len(first) - roots


@helper
def tie_rank(one: int, other: int) -> Any:
    """The place of an edge among those of its length."""
    return np.int64(min(one, other)) << 32 | max(one, other)


@helper
def keep_nearer(best: Any, best_end: Any, squared: Any, end: Any) -> Any:
    """In each lane, the lighter of two edges from that lane's point."""
    if_tied = where_equal(squared, best, minimum(end, best_end), best_end)
    return minimum(squared, best), where_less(squared, best, end, if_tied)
