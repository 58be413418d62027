"""Borůvka's algorithm on a kd-tree (after March, Ram and Gray, Fast Euclidean minimum spanning
tree, 2010). Each round, every component finds its lightest edge out and takes it.

A point's nearest point in another component only gets farther as components grow. So the one that
it found stays right until the two are joined, and after that its distance is a lower bound: a
point need not search if that is above an edge that its component already has.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.rounds import claim, end_round, run_rounds, was_last
from clusterbench.kernels.runtime.simd import LANES, empty_vectors, load, store
from clusterbench.kernels.spanning_trees.boruvka_search import MAX_LISTED, lightest_edges
from clusterbench.kernels.spanning_trees.boruvka_state import (
    Search,
    new_search,
    open_round,
    update_leaf,
)
from clusterbench.kernels.spanning_trees.edges import Edges, empty_edges, join_components
from clusterbench.kernels.spanning_trees.kdtree import LEAF, KdTree
from clusterbench.kernels.spanning_trees.kdtree_walk import Walk, new_walk
from clusterbench.kernels.spanning_trees.reachability import Cores

# The slots of `Forest.counts`.
_COMPONENTS, _EDGES, _ROUND, _SKIPPED, _SEARCHING = range(5)
# A round has phases: one to update the leaves, and then as many as its search takes. In each
# phase a chunk stops after about this many steps, so that Ctrl-C is heard.
_PHASE_STEPS = 2**22


class Forest(NamedTuple):
    search: Search
    edges: Edges
    counts: np.ndarray
    # For each chunk: its first place, and the places and the pairs that it has done in this round.
    starts: np.ndarray
    done: np.ndarray
    pairs: np.ndarray
    # Room for `join_components`.
    spare: np.ndarray
    budget: float
    phase_pairs: float


def boruvka(
    tree: KdTree, component: np.ndarray, budget: float, cores: Cores | None = None
) -> tuple[Edges, np.ndarray]:
    """Join the components, while that is cheap. Return the edges, and the components left.

    Round r is given up once its pace says that it will measure over r × `budget` pairs: the later
    the round, the fewer are still to be paid for.
    """
    points = tree.points
    n, count = len(points), int(component.max()) + 1
    chunks = min(8 + n // 8192, 64)
    forest = Forest(
        new_search(tree, cores, component, count),
        empty_edges(count - 1),
        counts=np.array([count, 0, 1, 0, False]),
        starts=np.minimum(np.arange(chunks + 1) * LANES * -(-n // (chunks * LANES)), n),
        done=np.zeros(chunks, np.int64),
        pairs=np.zeros(chunks, np.int64),
        spare=np.empty((3, count), np.int32),
        budget=float(budget),
        phase_pairs=min(budget / chunks / 32, _PHASE_STEPS / points.shape[1]),
    )
    run_rounds(_work_on_chunks, forest, chunks, _PHASE_STEPS + LANES * points.size)
    left = np.zeros(n, np.int32)
    if forest.counts[_COMPONENTS] > 1:
        left[forest.search.tree.row] = forest.search.component
    return Edges(*(column[: forest.counts[_EDGES]] for column in forest.edges)), left


@jit
def _work_on_chunks(
    forest: Forest, schedule: np.ndarray, first_chunk: int, most_chunks: int
) -> bool:
    walk = new_walk(forest.search.tree.points.shape[1], np.int64(MAX_LISTED))
    lanes, owners = empty_vectors(np.int64(2)), np.empty(LANES, np.int32)
    for _ in range(most_chunks):
        chunk = claim(schedule, first_chunk)
        if chunk < 0:
            return False
        if forest.counts[_SEARCHING]:
            _search_chunk(forest, forest.search.cores, walk, lanes, owners, chunk)
        else:
            _update_chunk(forest, chunk)
        if was_last(schedule):
            end_round(schedule, _end_phase(forest))
    return True


@helper
def _update_chunk(forest: Forest, chunk: int) -> None:
    right, chunks = forest.search.tree.right, len(forest.done)
    for node in range(len(right) * chunk // chunks, len(right) * (chunk + 1) // chunks):
        if right[node] == LEAF:
            update_leaf(forest.search, np.uint32(node))
    forest.done[chunk] = forest.pairs[chunk] = 0


@helper
def _search_chunk(
    forest: Forest,
    cores: Cores | None,
    walk: Walk,
    lanes: np.ndarray,
    owners: np.ndarray,
    chunk: int,
) -> None:
    """Go on searching for the points that need it, a vector of them at a time."""
    search, queries, stop = forest.search, walk.queries, forest.starts[chunk + 1]
    component, bound = search.component, search.upper_bound
    place, pairs = np.uint32(forest.starts[chunk] + forest.done[chunk]), 0
    while pairs <= forest.phase_pairs:
        count = 0
        while count < LANES and place < stop:
            queries[np.uint32(count)] = place
            could_win = search.lower_bound[place] <= bound[np.uint32(component[place])]
            count += could_win & (search.neighbour[place] == place)
            place = np.uint32(place + 1)
        if count == 0:
            break
        for lane in range(LANES):
            queries[lane] = queries[np.uint32(min(lane, count - 1))]
            own = owners[lane] = component[queries[lane]]
            lanes[lane] = bound[np.uint32(own)]
            if cores is not None:
                lanes[LANES + lane] = cores.squared[queries[lane]]
        best, nearest, steps = lightest_edges(
            search, walk, load(owners, 0), load(lanes, LANES), load(lanes, 0), queries[count // 2]
        )
        pairs += steps * LANES
        store(lanes, 0, best)
        store(lanes, LANES, nearest)
        for lane in range(count):
            own, squared = np.uint32(owners[lane]), lanes[lane]
            search.lower_bound[queries[lane]] = squared
            if lanes[LANES + lane] < np.inf:
                search.neighbour[queries[lane]] = lanes[LANES + lane]
                bound[own] = min(bound[own], squared)
    forest.done[chunk] = place - forest.starts[chunk]
    forest.pairs[chunk] += pairs


@helper
def _end_phase(forest: Forest) -> Any:
    """What one thread does between two phases. Returns whether to go on."""
    counts, n = forest.counts, len(forest.search.place)
    if not counts[_SEARCHING]:
        counts[_SKIPPED], counts[_SEARCHING] = open_round(forest.search, counts[_COMPONENTS]), True
        return True
    done = pairs = 0
    for chunk in range(len(forest.done)):
        done, pairs = done + forest.done[chunk], pairs + forest.pairs[chunk]
    if done < n:
        return pairs / done * n <= forest.budget * counts[_ROUND]
    _take_edges(forest)
    counts[_ROUND], counts[_SEARCHING] = counts[_ROUND] + 1, False
    return counts[_COMPONENTS] > 1


@helper
def _take_edges(forest: Forest) -> None:
    search, row, edges, counts = forest.search, forest.search.tree.row, forest.edges, forest.counts
    found = Edges(search.lower_bound, search.place, search.neighbour)
    room = search.upper_bound[: counts[_COMPONENTS]]
    taken = join_components(found, row, search.component, counts[_SKIPPED], room, forest.spare)
    for at in range(taken):
        edge, place = np.uint32(counts[_EDGES] + at), np.uint32(forest.spare[0, at])
        edges.squared[edge], edges.one[edge] = search.lower_bound[place], row[place]
        edges.other[edge] = row[np.uint32(search.neighbour[place])]
    counts[_EDGES] += taken
    counts[_COMPONENTS] -= taken
    for part in range(counts[_COMPONENTS]):
        search.size[part], search.upper_bound[part] = 0, np.inf
