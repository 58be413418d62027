"""Cutting a spanning tree into pieces, each time at the edge with the lowest normalised cut.

Nodes are numbered depth first, so a subtree is a run of numbers. The links that leave it are found
for all subtrees in one pass: each link adds its strength at both ends and takes it off twice at
their lowest common ancestor, so that it cancels in the sum over any subtree that holds both.
"""

import heapq
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.spanning_trees.edges import Edges
from clusterbench.kernels.spanning_trees.neighbour_graph import Graph


class _Tree(NamedTuple):
    # For each node: its parent, the end of its subtree's run, the strength of the edge above it,
    # its volume, and the strengths that its piece's links add or take off there.
    parent: np.ndarray
    end: np.ndarray
    strength: np.ndarray
    volume: np.ndarray
    flow: np.ndarray
    # For each link: its ends, their lowest common ancestor, and its strength.
    links: np.ndarray
    link_strength: np.ndarray


def cut_tree(edges: Edges, strengths: np.ndarray, graph: Graph, k: int) -> np.ndarray:
    """Each row's piece. Cutting an edge costs its own strength, and that of the links it parts."""
    n = len(graph.volume)
    adjacency = csr_array((np.ones(n - 1), (edges.one, edges.other)), shape=(n, n))
    node_of_row, tree = _number(*breadth_first_order(adjacency, 0, False), edges, strengths, graph)
    sums, pieces = np.empty((n, 2)), list[tuple[float, int, np.ndarray, np.ndarray]]()

    def add(nodes: np.ndarray, links: np.ndarray) -> None:
        cut, node = _weakest_edge(tree, nodes, sums)
        heapq.heappush(pieces, (cut, node, nodes, links))

    add(np.arange(n, dtype=np.int32), np.arange(len(graph.one), dtype=np.uint32))
    while len(pieces) < k:
        _, node, nodes, links = heapq.heappop(pieces)
        start, stop = np.searchsorted(nodes, np.array([node, tree.end[node]], np.int32))
        links_below, links_above = _part_links(tree, links, node)
        add(nodes[start:stop].copy(), links_below)
        add(np.concatenate([nodes[:start], nodes[stop:]]), links_above)

    labels = np.empty(n, np.int32)
    for label, (_, _, nodes, _) in enumerate(pieces):
        labels[nodes] = label
    return labels[node_of_row]


@jit
def _weakest_edge(tree: _Tree, nodes: np.ndarray, sums: np.ndarray) -> tuple[float, int]:
    """The lowest normalised cut of a piece, and the node below it. Its root if it is one node."""
    total = 0.0
    for node in nodes:
        sums[node, 0], sums[node, 1] = tree.flow[node], tree.volume[node]
        total += tree.volume[node]
    lowest, weakest = np.inf, nodes[0]
    for node in nodes[:0:-1]:
        flow, volume = sums[node, 0], sums[node, 1]
        sums[tree.parent[node], 0] += flow
        sums[tree.parent[node], 1] += volume
        cut = (max(flow, 0) + tree.strength[node]) * total / (volume * (total - volume))
        if cut < lowest:
            lowest, weakest = cut, node
    return lowest, weakest


@jit
def _part_links(tree: _Tree, links: np.ndarray, node: int) -> tuple[np.ndarray, np.ndarray]:
    """The links within the subtree of `node`, and those outside it. Those between are removed."""
    below, above, n_below, n_above = np.empty_like(links), links, 0, 0
    end = tree.end[node]
    for link in links:
        one, other = tree.links[link, 0], tree.links[link, 1]
        ends_below = ((node <= one) & (one < end)) + ((node <= other) & (other < end))
        below[n_below] = above[n_above] = link
        n_below += ends_below == 2
        n_above += ends_below == 0
        if ends_below == 1:
            _add_flow(tree, link, -1.0)
    return below[:n_below].copy(), above[:n_above]


@helper
def _add_flow(tree: _Tree, link: int, sign: float) -> None:
    strength = sign * tree.link_strength[link]
    tree.flow[tree.links[link, 0]] += strength
    tree.flow[tree.links[link, 1]] += strength
    tree.flow[tree.links[link, 2]] -= 2 * strength


@jit
def _number(
    top_down: np.ndarray, above: np.ndarray, edges: Edges, strengths: np.ndarray, graph: Graph
) -> tuple[np.ndarray, _Tree]:
    """Each row's node, and the tree. In `top_down`, each row comes after the one `above` it."""
    n, size = len(top_down), np.ones(len(top_down), np.int32)
    for row in top_down[:0:-1]:
        size[above[row]] += size[row]
    node, parent, end = np.zeros(n, np.int32), np.zeros(n, np.int32), np.ones(n, np.int32)
    for row in top_down[1:]:  # A subtree takes the numbers after those of its earlier siblings.
        node[row] = end[node[above[row]]]
        parent[node[row]], end[node[row]] = node[above[row]], node[row] + 1
        end[node[above[row]]] += size[row]

    strength, volume = np.zeros(n), np.empty(n)
    for edge in range(n - 1):
        strength[max(node[edges.one[edge]], node[edges.other[edge]])] = strengths[edge]
    for row in range(n):
        volume[node[row]] = graph.volume[row]
    links, link_strength = _sort_links(graph, node)
    tree = _Tree(parent, end, strength, volume, np.zeros(n), links, link_strength)

    # Tarjan's lowest common ancestors: a subtree that has ended stays so, and is skipped for good.
    shortcut = parent.copy()
    for link in range(len(links)):
        ancestor, later = links[link, 0], links[link, 1]
        while end[ancestor] <= later:
            if end[shortcut[ancestor]] <= later:
                shortcut[ancestor] = shortcut[shortcut[ancestor]]
            ancestor = shortcut[ancestor]
        links[link, 2] = ancestor
        _add_flow(tree, link, 1.0)
    return node, tree


@jit
def _sort_links(graph: Graph, node: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The links as (earlier node, later node, unset) and their strengths, by their later nodes."""
    place = np.zeros(len(node) + 1, np.int32)
    for link in range(len(graph.one)):
        place[max(node[graph.one[link]], node[graph.other[link]]) + 1] += 1
    place = place.cumsum()
    links, strength = np.empty((len(graph.one), 3), np.int32), np.empty(len(graph.one))
    for link in range(len(graph.one)):
        one, other = node[graph.one[link]], node[graph.other[link]]
        at = place[max(one, other)]
        links[at, 0], links[at, 1] = min(one, other), max(one, other)
        strength[at] = graph.strength[link]
        place[max(one, other)] += 1
    return links, strength
