"""What Borůvka's algorithm knows of each point, node and component, and its upkeep."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import helper
from clusterbench.kernels.spanning_trees.edges import NONE
from clusterbench.kernels.spanning_trees.kdtree import LEAF, KdTree
from clusterbench.kernels.spanning_trees.reachability import Cores, weight


class Search(NamedTuple):
    tree: KdTree
    # None for the Euclidean tree, whose kernels are then compiled without them.
    cores: Cores | None
    # For each place. A point whose neighbour is unknown names itself.
    place: np.ndarray
    component: np.ndarray
    neighbour: np.ndarray
    lower_bound: np.ndarray
    # For each node: the component of all its points, or NONE.
    shared: np.ndarray
    # For each component: about how many leaves it fills, and the squared length of some edge out of
    # it. Threads may overwrite each other's, which costs a little pruning and changes no result.
    size: np.ndarray
    upper_bound: np.ndarray


def new_search(tree: KdTree, cores: Cores | None, component: np.ndarray, count: int) -> Search:
    place = np.arange(len(component), dtype=np.int32)
    return Search(
        tree,
        cores,
        place,
        # Lone points are numbered afresh, so that neighbouring components are neighbours in memory.
        component=place.copy() if count == len(place) else component.take(tree.row),
        neighbour=place.copy(),
        lower_bound=np.zeros(len(place)),
        shared=np.empty_like(tree.right),
        size=np.zeros(count, np.int32),
        upper_bound=np.full(count, np.inf),
    )


@helper
def update_leaf(search: Search, leaf: int) -> None:
    """After components have joined: drop the neighbours that are now inside, and renew bounds."""
    tree, component, neighbour = search.tree, search.component, search.neighbour
    shared = component[tree.start[leaf]]
    search.size[shared] += 1
    for place in range(np.uint32(tree.start[leaf]), np.uint32(tree.stop[leaf])):
        own, edge_out = component[place], search.lower_bound[place]
        shared = shared if own == shared else NONE
        if component[np.uint32(neighbour[place])] == own:
            neighbour[place] = place
            edge_out = _look_near(search, search.cores, place)
        if edge_out < search.upper_bound[np.uint32(own)]:
            search.upper_bound[np.uint32(own)] = edge_out
    search.shared[leaf] = shared


@helper
def _look_near(search: Search, cores: Cores | None, place: int) -> float:
    """The weight of a point's lightest edge out to one of its nearest neighbours, or infinity.

    If that is lighter than an edge to any farther point can be, the point need not search.
    """
    if cores is None:
        return np.inf
    if not cores.unspent[place]:
        return np.inf
    own, core = search.component[place], cores.squared[place]
    near, to_near = cores.near[place], cores.to_near[place]
    best, nearest, row = np.inf, np.uint32(place), search.tree.row
    for rank in range(len(near)):
        other = np.uint32(near[rank])
        if search.component[other] != own:
            edge = weight(to_near[rank], max(core, cores.squared[other]))
            if edge == best and row[other] < row[nearest]:
                nearest = other
            nearest = other if edge < best else nearest
            best = min(best, edge)
    beyond = weight(to_near[-1], core)
    search.neighbour[place] = nearest if best < beyond else place
    search.lower_bound[place] = max(search.lower_bound[place], min(best, beyond))
    cores.unspent[place] = best < np.inf
    return best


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
