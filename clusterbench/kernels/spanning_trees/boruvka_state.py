"""What Borůvka's algorithm knows of each point, node and component, and its upkeep."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import helper
from clusterbench.kernels.spanning_trees.edges import NONE
from clusterbench.kernels.spanning_trees.float32_positions import Frame, frame_of, write_float32
from clusterbench.kernels.spanning_trees.kdtree import LEAF, KdTree, build_kdtree


class Search(NamedTuple):
    tree: KdTree
    frame: Frame
    # For each row: the component that it starts in.
    given: np.ndarray
    # For each place (a position in the kd-tree's order of the points).
    # A point whose neighbour is unknown names itself.
    points: np.ndarray
    points32: np.ndarray
    place: np.ndarray
    component: np.ndarray
    neighbour: np.ndarray
    lower_bound: np.ndarray
    # For each node: the component of all its points or NONE, and its box in float32 positions.
    shared: np.ndarray
    box32: np.ndarray
    # For each component: about how many leaves it fills, and the squared length of some edge out of
    # it. Threads may overwrite each other's, which costs a little pruning and changes no result.
    size: np.ndarray
    upper_bound: np.ndarray


def new_search(points: np.ndarray, component: np.ndarray, count: int) -> Search:
    """Most of it is left for `fill_node`, which the threads share."""
    tree, n = build_kdtree(points), len(points)
    return Search(
        tree,
        frame_of(points, tree.box[0]),
        given=component,
        points=np.empty(points.shape),
        points32=np.empty(points.shape, np.float32),
        place=np.empty(n, np.int32),
        component=np.empty(n, np.int32),
        neighbour=np.empty(n, np.int32),
        lower_bound=np.empty(n),
        shared=np.empty_like(tree.right),
        box32=np.empty(tree.box.shape, np.float32),
        size=np.zeros(count, np.int32),
        upper_bound=np.full(count, np.inf),
    )


@helper
def fill_node(search: Search, node: int) -> None:
    """Fill in a node, and its places if it is a leaf."""
    tree = search.tree
    for side in range(2):
        write_float32(search.frame, tree.box[node, side], search.box32[node, side])
    if tree.right[node] != LEAF:
        return
    # Lone points are numbered afresh, so that neighbouring components are neighbours in memory.
    alone = len(search.upper_bound) == len(tree.row)
    for place in range(np.uint32(tree.start[node]), np.uint32(tree.stop[node])):
        for feature in range(len(tree.columns)):
            search.points[place, feature] = tree.columns[feature, place]
        write_float32(search.frame, search.points[place], search.points32[place])
        search.component[place] = place if alone else search.given[tree.row[place]]
        search.place[place] = search.neighbour[place] = place
        search.lower_bound[place] = 0


@helper
def update_leaf(search: Search, leaf: int) -> None:
    """After components have joined: drop the neighbours that are now inside, and renew bounds."""
    tree, component, neighbour = search.tree, search.component, search.neighbour
    shared = component[tree.start[leaf]]
    search.size[shared] += 1
    for place in range(np.uint32(tree.start[leaf]), np.uint32(tree.stop[leaf])):
        own = component[place]
        shared = shared if own == shared else NONE
        if component[np.uint32(neighbour[place])] == own:
            neighbour[place] = place
        elif search.lower_bound[place] < search.upper_bound[np.uint32(own)]:
            search.upper_bound[np.uint32(own)] = search.lower_bound[place]
    search.shared[leaf] = shared


@helper
def open_round(search: Search, count: int) -> int:
    """Update the inner nodes. Returns a large component, which need not search: others find it."""
    right, shared = search.tree.right, search.shared
    for node in range(len(right) - 1, -1, -1):
        if right[node] != LEAF:
            shared[node] = shared[node + 1] if shared[node + 1] == shared[right[node]] else NONE
    largest = most = 0
    for part in range(count):
        if search.size[part] > most:
            largest, most = part, search.size[part]
    search.upper_bound[largest] = -np.inf
    return largest
