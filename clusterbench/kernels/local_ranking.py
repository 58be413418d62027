"""What follows a local move: find whether it saves anything, and if so take in the new ranking."""

from typing import Any

import numpy as np

from clusterbench.kernels.blocks import fill_block, nearest_among, nearest_in_block
from clusterbench.kernels.jit import helper
from clusterbench.kernels.local_state import (
    LISTED,
    ROLE,
    SLOT,
    STAGE,
    TOTAL,
    VECTOR,
    Local,
    count_point,
    end_list,
    gather,
    stripe,
    stripes,
)
from clusterbench.kernels.neighbours import fill_survey
from clusterbench.kernels.simd import LANES, lane_sum, load, minimum, splat, store
from clusterbench.kernels.sums import write_mean


@helper
def bound(local: Local, chunk: int) -> None:
    """The least that the affected points can cost after the move."""
    rivals, cost = local.rivals[: local.progress[SLOT.rivals]], splat(0.0)
    for at in range(0, local.counts[chunk, LISTED], LANES):
        block = local.blocks[chunk, at // LANES]
        _, to_rival = nearest_among(block[VECTOR.features :], local.trial, rivals)
        cost += load(block, VECTOR.weight) * minimum(to_rival, load(block, VECTOR.floor))
    local.after[chunk] = lane_sum(cost)


@helper
def rank_affected(local: Local, chunk: int) -> None:
    cost = splat(0.0)
    for at in range(0, local.counts[chunk, LISTED], LANES):
        block = local.blocks[chunk, at // LANES]
        cost += load(block, VECTOR.weight) * _rank(block, local.trial)
    local.after[chunk] = lane_sum(cost)


@helper
def judge(local: Local) -> int:
    """After bounding or ranking: undo the move, or go on to the next stage."""
    saving = 0.0
    for chunk in range(len(local.before)):
        saving += local.before[chunk] - local.after[chunk]
    local.progress[SLOT.failing] = local.progress[SLOT.undoing] and not saving > 0
    if local.progress[SLOT.failing]:
        return STAGE.undone
    if local.progress[SLOT.stage] == STAGE.bounding:
        return STAGE.ranking
    local.progress[SLOT.version] += 1
    for centre in range(len(local.roles)):
        if local.roles[centre] & ROLE.moved:
            local.roles[centre] |= ROLE.unseen
            for feature in range(local.centres.shape[1]):
                local.centres[centre, feature] = local.trial[centre, feature]
    return STAGE.keeping


@helper
def keep(local: Local, chunk: int) -> None:
    for at in range(0, local.counts[chunk, LISTED], LANES):
        _adopt(local, chunk, at, local.blocks[chunk, at // LANES])


@helper
def refresh(local: Local, chunk: int) -> None:
    """Rank the points that have not seen all the centres where they are now."""
    rows, block, count = local.rows[chunk], local.blocks[chunk, 0], np.uint64(0)
    for start in stripes(local, chunk):
        for row in stripe(local, start):
            rows[count] = row
            count += np.uint64(local.versions[row] != local.progress[SLOT.version])
    end_list(local, chunk, np.int64(count))
    for at in range(0, np.int64(count), LANES):
        fill_block(block[VECTOR.features :], local.points, rows[at:])
        _rank(block, local.centres)
        _adopt(local, chunk, at, block)


@helper
def take_stock(local: Local) -> int:
    """After a new ranking. The trial centres, which are free between moves, get the means."""
    for cluster in range(len(local.roles)):
        gather(local, cluster, TOTAL)
        write_mean(local.sums[TOTAL, cluster], local.trial[cluster])
    # Not by chunks: the order of the sums decides between clusters whose costs or losses tie.
    fill_survey(local.nearest, local.weights, local.survey)
    return STAGE.kept


@helper
def _rank(block: np.ndarray, centres: np.ndarray) -> Any:
    """Put a block's `Nearest` at its start. Gives the squared distances to the nearest centres."""
    ranking = nearest_in_block(block[VECTOR.features :], centres)
    for part, vector in enumerate(ranking):
        store(block, part * LANES, vector)
    return ranking[2]


@helper
def _adopt(local: Local, chunk: int, at: int, block: np.ndarray) -> None:
    """Make the ranking in a block that of the rows listed from `at`."""
    nearest, version = local.nearest, local.progress[SLOT.version]
    for lane in range(min(LANES, local.counts[chunk, LISTED] - at)):
        row, found = local.rows[chunk, np.uint64(at + lane)], block[lane:]
        was, now = np.uint32(nearest.first[row]), np.uint32(found[0])
        if now != was:
            count_point(local, chunk, row, was, -1.0)
            count_point(local, chunk, row, now, 1.0)
        nearest.first[row], nearest.second[row] = now, found[LANES]
        nearest.to_first[row], nearest.to_second[row] = found[2 * LANES], found[3 * LANES]
        local.versions[row] = version
