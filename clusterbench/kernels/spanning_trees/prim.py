"""Prim's algorithm on all pairs: the quickest spanning tree where a kd-tree would prune little.

When a point joins the tree, its edge to every point outside is relaxed. Nearly all those edges are
far too long, so they are screened in float32, and only those under the point's limit are measured.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import distances_to_four
from clusterbench.kernels.distances.euclidean import squared_distance
from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.rounds import claim, end_round, run_rounds, was_last
from clusterbench.kernels.runtime.simd import (
    LANES,
    empty_vectors,
    lane_min,
    lanes_less,
    load,
    lowest_lane,
    minimum,
    multiply_add,
    splat,
)
from clusterbench.kernels.spanning_trees.edges import Edges, empty_edges, tie_rank
from clusterbench.kernels.spanning_trees.float32_positions import (
    SLACK_SHARE,
    Frame,
    frame_of,
    write_float32,
)
from clusterbench.kernels.spanning_trees.reachability import weight

# The slots of `PrimState.counts`.
_OUTSIDE, _JOINED, _RELAXED, _EDGES = range(4)
# The vectors of a block: the limits, their slack, and then the float32 positions.
_LIMIT, _SLACK, _POSITION = range(0, 3 * LANES, LANES)
# When a component joins, this many of its points share each pass through memory.
_BATCH = 8


class PrimState(NamedTuple):
    points: np.ndarray
    core: np.ndarray
    component: np.ndarray
    sizes: np.ndarray
    counts: np.ndarray
    # The rows of the tree, in the order in which their edges are relaxed.
    joined: np.ndarray
    edges: Edges
    frame: Frame
    # For each slot. The points outside the tree are packed into the first ones, each with its
    # lightest edge into the tree: the squared length, and the row at the other end.
    row: np.ndarray
    squared: np.ndarray
    source: np.ndarray
    # For each vector of slots: its block, and the least of its `squared`.
    blocks: np.ndarray
    least: np.ndarray
    # The slots are shared among the threads in this many parts.
    chunks: int


def prim(points: np.ndarray, component: np.ndarray, sizes: np.ndarray, core: np.ndarray) -> Edges:
    """Join the components, growing from the largest. Only the points outside it cost time.

    `core` holds each row's squared core distance.
    """
    n, features = points.shape
    largest = sizes.argmax()
    outside = n - int(sizes[largest])
    joined = (component != largest).argsort(kind="stable")
    blocks, width = -(-outside // LANES), _POSITION + features * LANES
    room = empty_vectors(blocks * width // (2 * LANES) + 1).view(np.float32)[: blocks * width]
    room.fill(0)
    state = PrimState(
        points,
        core,
        component,
        sizes,
        np.array([outside, n - outside, 0, 0]),
        joined,
        empty_edges(len(sizes) - 1),
        frame_of(points, points),
        row=joined[n - outside :].copy(),
        squared=np.full(blocks * LANES, np.inf),
        source=np.zeros(outside, np.int64),
        blocks=room.reshape(blocks, width),
        least=np.full(blocks + LANES, np.inf),
        chunks=1 if room.size < 2**15 else 2 if room.size < 2**20 else 8,
    )
    run_rounds(_work_on_chunks, state, state.chunks, 4 * room.size // state.chunks)
    return state.edges


@jit
def _work_on_chunks(
    state: PrimState, schedule: np.ndarray, first_chunk: int, most_chunks: int
) -> bool:
    """A round relaxes the edges of the point that has joined, or of a batch of several."""
    counts, positions = state.counts, np.empty((_BATCH, state.points.shape[1]), np.float32)
    passed = np.empty((len(state.blocks) * _BATCH + 1, 3), np.uint32)
    for _ in range(most_chunks):
        chunk = claim(schedule, first_chunk)
        if chunk < 0:
            return False
        blocks = (counts[_OUTSIDE] + LANES - 1) // LANES
        start, stop = blocks * chunk // state.chunks, blocks * (chunk + 1) // state.chunks
        if counts[_RELAXED] == 0:
            for slot in range(start * LANES, min(stop * LANES, counts[_OUTSIDE])):
                _fill_slot(state, slot, positions[0])
        rows = state.joined[counts[_RELAXED] : min(counts[_RELAXED] + _BATCH, counts[_JOINED])]
        for at, row in enumerate(rows):
            write_float32(state.frame, state.points[row], positions[at])
        # Screening and relaxing are kept apart, and without branches, so that neither stalls.
        count, done = _screen(state, positions[: len(rows)], start, stop, passed), np.uint64(0)
        while done < count:
            member, block, lanes = passed[done, 0], passed[done, 1], np.int64(passed[done, 2])
            _relax(state, rows[member], block, np.uint32(lowest_lane(lanes)))
            passed[done, 2] = lanes = lanes & (lanes - 1)
            done += np.uint64(lanes == 0)
        if was_last(schedule):
            counts[_RELAXED] += len(rows)
            if counts[_RELAXED] == counts[_JOINED]:
                _take_edge(state, _first_slot(state, blocks))
            end_round(schedule, counts[_OUTSIDE] > 0)
    return True


@helper
def _fill_slot(state: PrimState, slot: int, position: np.ndarray) -> None:
    write_float32(state.frame, state.points[state.row[slot]], position)
    block, lane, squared_size = state.blocks[slot // LANES], slot % LANES, 0.0
    for feature in range(len(position)):
        block[_POSITION + feature * LANES + lane] = position[feature]
        squared_size += position[feature] * position[feature]
    block[_LIMIT + lane] = np.inf
    block[_SLACK + lane] = SLACK_SHARE * np.sqrt(squared_size) + state.frame.underflow


@helper
def _screen(state: PrimState, batch: np.ndarray, start: int, stop: int, passed: np.ndarray) -> Any:
    """List and count what passes: a member of the batch, a block, and its lanes."""
    count = np.uint64(0)
    for at in range(np.uint32(start), np.uint32(stop)):
        block = state.blocks[at]
        if len(batch) == 1:
            lanes = lanes_less(_float32_lengths(block, batch[0]), load(block, _LIMIT))
            passed[count, 0], passed[count, 1], passed[count, 2] = 0, at, lanes
            count += np.uint64(lanes != 0)
            continue
        for first in range(0, len(batch), 4):
            for step, squared32 in enumerate(distances_to_four(block[_POSITION:], batch, first)):
                lanes = lanes_less(squared32, load(block, _LIMIT))
                passed[count, 0], passed[count, 1], passed[count, 2] = first + step, at, lanes
                count += np.uint64((lanes != 0) & (first + step < len(batch)))
    return count


@helper
def _float32_lengths(block: np.ndarray, position: np.ndarray) -> Any:
    """Squared, in two sums at once to keep the processor busy."""
    even = odd = splat(np.float32(0))
    for feature in range(0, len(position) - 1, 2):
        at = _POSITION + feature * LANES
        step = load(block, at) - splat(position[np.uint64(feature)])
        even = multiply_add(step, step, even)
        step = load(block, at + LANES) - splat(position[np.uint64(feature + 1)])
        odd = multiply_add(step, step, odd)
    if len(position) % 2:
        step = load(block, len(block) - LANES) - splat(position[-1])
        even = multiply_add(step, step, even)
    return even + odd


@helper
def _relax(state: PrimState, row: int, at: int, lane: int) -> None:
    slot, block = np.uint32(at * LANES + lane), state.blocks[at]
    held = state.squared[slot], state.source[slot]
    if held < (0.0, row):  # Copies of one point all pass the screen.
        return
    other = state.row[slot]
    squared = squared_distance(state.points[row], state.points[other])
    squared = weight(squared, max(state.core[row], state.core[other]))
    if (squared, row) < held:
        state.squared[slot], state.source[slot] = squared, row
        state.least[at] = min(state.least[at], squared)
        stretched = np.sqrt(squared) * (state.frame.scale * state.frame.stretch)
        block[_LIMIT + lane] = (stretched + block[_SLACK + lane]) ** 2


@helper
def _first_slot(state: PrimState, blocks: int) -> int:
    """The slot that holds the lightest of all the edges into the tree."""
    least = splat(np.inf)
    for at in range(0, blocks, LANES):
        least = minimum(least, load(state.least, at))
    just_above = splat(np.nextafter(lane_min(least), np.inf))
    first, first_rank = 0, 2**62
    for at in range(0, blocks, LANES):
        tied_blocks = lanes_less(load(state.least, at), just_above)
        while tied_blocks:
            start = (at + lowest_lane(tied_blocks)) * LANES
            tied_blocks &= tied_blocks - 1
            tied = lanes_less(load(state.squared, start), just_above)
            while tied:
                slot = start + lowest_lane(tied)
                tied &= tied - 1
                rank = tie_rank(state.row[slot], state.source[slot])
                if rank < first_rank:
                    first, first_rank = slot, rank
    return first


@helper
def _take_edge(state: PrimState, slot: int) -> None:
    """Record a slot's edge, and bring its whole component into the tree."""
    counts, edges, edge = state.counts, state.edges, state.counts[_EDGES]
    edges.squared[edge] = state.squared[slot]
    edges.one[edge], edges.other[edge] = state.source[slot], state.row[slot]
    counts[_EDGES] += 1
    part = state.component[state.row[slot]]
    if state.sizes[part] > 1:
        slot = 0
    for _ in range(state.sizes[part]):
        while state.component[state.row[slot]] != part:
            slot += 1
        state.joined[counts[_JOINED]] = state.row[slot]
        counts[_JOINED] += 1
        last = counts[_OUTSIDE] = counts[_OUTSIDE] - 1
        # The last point takes over the slot, and its own is left with a limit that nothing passes.
        state.row[slot], state.source[slot] = state.row[last], state.source[last]
        state.squared[slot], state.squared[last] = state.squared[last], np.inf
        into, out_of = state.blocks[slot // LANES], state.blocks[last // LANES]
        for at in range(0, len(into), LANES):
            into[at + slot % LANES] = out_of[at + last % LANES]
        out_of[_LIMIT + last % LANES] = 0
        for at in (slot // LANES, last // LANES):
            state.least[at] = lane_min(load(state.squared, at * LANES))
