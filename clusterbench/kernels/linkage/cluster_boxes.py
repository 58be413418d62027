"""Clusters in blocks of neighbours, so that the search for Ward's partner can skip most blocks.

Each block has a box around its centres. Its distance, priced as for the block's smallest cluster,
is a lower bound for the whole block. Centres are measured `LANES` at a time, and so are boxes.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.arrays.lanes import in_blocks, padded
from clusterbench.kernels.distances.euclidean import squared_lengths
from clusterbench.kernels.runtime.jit import frozen, helper, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    lane_max,
    lane_min,
    lanes_less,
    load,
    lowest_lane,
    maximum,
    minimum,
    multiply_add,
    splat,
    store,
    where_less,
)
from clusterbench.kernels.spanning_trees.kdtree import build_kdtree

# A bound must exceed the best price by more than any rounding.
_SLACK = 1 + 1e-9


class Boxes(NamedTuple):
    centres: np.ndarray  # Blocks × features × LANES.
    sizes: np.ndarray  # By slot; zero if it is empty.
    nodes: np.ndarray  # By slot; as floats, to be compared in vectors.
    slots: np.ndarray  # By node.
    lows: np.ndarray  # The boxes' corners, as groups × features × LANES: a block is a lane.
    highs: np.ndarray
    least_sizes: np.ndarray  # By block; zero if it is empty.
    origin: np.ndarray  # Room for the centre that a search starts from,
    squared: np.ndarray  # and for its distances to one block.


def boxed(centres: np.ndarray, sizes: np.ndarray, nodes: np.ndarray) -> Boxes:
    order = build_kdtree(frozen(centres)).row  # Its leaves are our blocks.
    blocks, slots = in_blocks(centres[order]), np.empty(nodes.max() + len(nodes), np.intp)
    slots[nodes[order]] = np.arange(len(nodes))
    lows = in_blocks(blocks[:, :, 0])
    boxes = Boxes(
        blocks,
        padded(sizes[order]),
        padded(nodes[order].astype(np.float64)),
        slots,
        lows,
        highs=lows.copy(),
        least_sizes=np.zeros(len(lows) * LANES),
        origin=np.empty(centres.shape[1]),
        squared=np.empty(LANES),
    )
    _fit_boxes(boxes)
    return boxes


def reboxed(boxes: Boxes) -> Boxes:
    """Without the slots that merges have emptied."""
    slots = np.flatnonzero(boxes.sizes)
    centres = boxes.centres[slots // LANES, :, slots % LANES]
    return boxed(centres, boxes.sizes[slots], boxes.nodes[slots].astype(np.intp))


@jit
def _fit_boxes(boxes: Boxes) -> None:
    for block in range(len(boxes.centres)):
        _fit_box(boxes, block)


@helper
def _fit_box(boxes: Boxes, block: int) -> None:
    sizes, zero, far = load(boxes.sizes, block * LANES), splat(0.0), splat(np.inf)
    least = lane_min(where_less(zero, sizes, sizes, far))
    boxes.least_sizes[block] = least if least < np.inf else 0.0
    group, lane = divmod(block, LANES)
    for feature in range(len(boxes.origin)):
        values = load(boxes.centres[block], feature * LANES)
        boxes.lows[group, feature, lane] = lane_min(where_less(zero, sizes, values, far))
        boxes.highs[group, feature, lane] = lane_max(where_less(zero, sizes, values, zero - far))


@helper
def merge(boxes: Boxes, one: int, other: int, node: int) -> None:
    """Replace two nodes by `node` at their centre of mass, in the slot of the larger."""
    centres, sizes, a, b = boxes.centres, boxes.sizes, boxes.slots[one], boxes.slots[other]
    kept, emptied = (a, b) if sizes[a] >= sizes[b] else (b, a)
    size = sizes[a] + sizes[b]
    for feature in range(centres.shape[1]):
        start = centres[a // LANES, feature, a % LANES]
        end = centres[b // LANES, feature, b % LANES]
        # In this form, the centre of equal rows is exactly that row.
        centres[kept // LANES, feature, kept % LANES] = start + sizes[b] / size * (end - start)
    sizes[kept], sizes[emptied] = size, 0.0
    boxes.nodes[kept], boxes.slots[node] = node, kept
    _fit_box(boxes, a // LANES)
    _fit_box(boxes, b // LANES)


@helper
def cheapest_partner(boxes: Boxes, node: int) -> tuple[float, int]:
    """The lowest price of a merge with `node`, and the oldest node at that price."""
    slot, groups = boxes.slots[node], len(boxes.lows)
    for feature in range(len(boxes.origin)):
        boxes.origin[feature] = boxes.centres[slot // LANES, feature, slot % LANES]
    # The node's own block and group come first, since a low price rules out more of the rest.
    best = _search_block(boxes, slot, slot // LANES, (np.inf, np.inf))
    for step in range(groups):
        group = (slot // LANES**2 + step) % groups
        gaps = _squared_gaps(boxes.lows[group], boxes.highs[group], boxes.origin)
        lanes = _may_cost(best[0], gaps, boxes.sizes[slot], load(boxes.least_sizes, group * LANES))
        while lanes:
            best = _search_block(boxes, slot, group * LANES + lowest_lane(lanes), best)
            lanes &= lanes - 1
    return best[0], int(best[1])


@helper
def _search_block(
    boxes: Boxes, slot: int, block: int, best: tuple[float, float]
) -> tuple[float, float]:
    """Ward's criterion: merging a and b costs |a| |b| / (|a| + |b|) × their squared distance."""
    sizes, size = boxes.sizes, boxes.sizes[slot]
    squared = squared_lengths(boxes.centres[block], boxes.origin)
    store(boxes.squared, 0, squared)
    lanes = _may_cost(best[0], squared, size, load(sizes, block * LANES))
    if best[0] == 0:  # Copies of a row all tie, and only an older one can win.
        lanes &= lanes_less(load(boxes.nodes, block * LANES), splat(best[1]))
    while lanes:
        lane = lowest_lane(lanes)
        other = block * LANES + lane
        price = boxes.squared[lane] * (size * sizes[other] / (size + sizes[other]))
        if other != slot and (price, boxes.nodes[other]) < best:
            best = price, boxes.nodes[other]
        lanes &= lanes - 1
    return best


@helper
def _may_cost(price: float, squared: Any, size: float, sizes: Any) -> int:
    """The lanes that are not empty and may cost `price` or less: the criterion without dividing."""
    limits = splat(price * _SLACK) * (splat(size) + sizes)
    return lanes_less(splat(0.0), sizes) & ~lanes_less(limits, squared * splat(size) * sizes)


@helper
def _squared_gaps(lows: np.ndarray, highs: np.ndarray, point: np.ndarray) -> Any:
    """From a point to the nearest spot in each of `LANES` boxes."""
    total = splat(0.0)
    for feature in range(len(point)):
        value, at = splat(point[feature]), feature * LANES
        gap = minimum(maximum(value, load(lows, at)), load(highs, at)) - value
        total = multiply_add(gap, gap, total)
    return total
