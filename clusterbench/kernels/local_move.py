"""P-K-means, the local move of PIFKM+−. The steps are numbered as in section 3.2 of the paper.

Steps 7 and 8 are both passes of k-means in which every centre competes, but only some move. So a
point chooses between its *own* centre, the best of those that stay put, and a few rivals.
"""

import numpy as np

from clusterbench.kernels.blocks import fill_block, nearest_among, prefetch_rows
from clusterbench.kernels.jit import helper
from clusterbench.kernels.lloyd import MAX_ITER
from clusterbench.kernels.local_state import (
    AROUND_SPLIT,
    FLIPS,
    LISTED,
    ROLE,
    SLOT,
    STAGE,
    TOTAL,
    TRIAL,
    VECTOR,
    Local,
    count_point,
    end_list,
    gather,
    name_rivals,
    stripe,
    stripes,
)
from clusterbench.kernels.neighbours import are_strong
from clusterbench.kernels.simd import (
    LANES,
    lanes_less,
    load,
    lowest_lane,
    minimum,
    store,
    where_equal,
    where_less,
)
from clusterbench.kernels.sums import COLLAPSE, clear, magnitude, weight_of, write_mean

# As a point's distance to its own centre, this keeps it out of a pass.
_LEFT_OUT = -1.0


@helper
def start_move(local: Local) -> int:
    """Steps 2, 4 and 5: name the centres that move, and put the removed one on the target row."""
    split, removed = local.progress[SLOT.split], local.progress[SLOT.removed]
    place = local.points[local.progress[SLOT.target]]
    for centre in range(len(local.roles)):
        role = ROLE.outside_pair
        if centre in (split, removed):
            role = ROLE.split if centre == split else ROLE.removed
        elif are_strong(local.survey.neighbours, removed, centre):
            role |= ROLE.adjacent
        local.roles[centre] = local.roles[centre] & ROLE.unseen | role
        for feature in range(len(place)):
            stays = local.centres[centre, feature]
            local.trial[centre, feature] = place[feature] if centre == removed else stays
        # An adjacent cluster changes by a few points. The pair share out theirs afresh.
        sums = local.sums[TRIAL, centre]
        clear(sums)
        local.sizes[TRIAL, centre] = local.peaks[centre] = 0
        if role & ROLE.adjacent:
            local.sizes[TRIAL, centre] = local.sizes[TOTAL, centre]
            for at in np.ndindex(sums.shape):
                sums[at] = local.sums[TOTAL, centre][at]
    local.progress[SLOT.passes] = 0
    name_rivals(local, ROLE.removed | ROLE.unseen)
    return STAGE.absorbing


@helper
def list_affected(local: Local, chunk: int, spare: np.ndarray) -> None:
    """Steps 3 and 6: the rows around the split centre, then the rest of those around any mover."""
    nearest, roles, rows = local.nearest, local.roles, local.rows[chunk]
    around_split = rest = np.uint64(0)
    for start in stripes(local, chunk):
        for row in stripe(local, start):
            role = roles[np.uint32(nearest.first[row])] | roles[np.uint32(nearest.second[row])]
            rows[around_split] = spare[rest] = row
            around_split += np.uint64(role & ROLE.split != 0)
            rest += np.uint64((role & ROLE.moved != 0) & (role & ROLE.split == 0))
    for at in range(rest):
        rows[around_split + np.uint64(at)] = spare[at]
    local.counts[chunk, AROUND_SPLIT] = around_split
    end_list(local, chunk, np.int64(around_split + rest))


@helper
def absorb(local: Local, chunk: int) -> None:
    """Copy the listed points into blocks, for step 7: the removed centre's points find others."""
    nearest, roles, rows = local.nearest, local.roles, local.rows[chunk]
    listed, cost = local.counts[chunk, LISTED], 0.0
    for at in range(0, listed, LANES):
        block = local.blocks[chunk, at // LANES]
        for lane in range(np.uint64(LANES)):
            row = rows[np.uint64(at) + lane]
            first, second = np.uint32(nearest.first[row]), np.uint32(nearest.second[row])
            to_first, to_second = nearest.to_first[row], nearest.to_second[row]
            exists, orphaned = at + np.int64(lane) < listed, roles[first] & ROLE.removed
            takes_part = (roles[first] | roles[second]) & (ROLE.removed | ROLE.adjacent) != 0
            to_own, weight = to_second if orphaned else to_first, weight_of(local.weights, row)
            block[VECTOR.label :][lane] = first
            block[VECTOR.own :][lane] = second if orphaned else first
            block[VECTOR.to_own :][lane] = to_own if exists & takes_part else _LEFT_OUT
            block[VECTOR.floor :][lane] = to_second if roles[first] & ROLE.moved else to_first
            block[VECTOR.weight :][lane] = weight * exists
            cost += weight * exists * to_first
        fill_block(block[VECTOR.features :], local.points, rows[at:])
        prefetch_rows(local.points, rows[at + LANES :])
        _assign(local, chunk, at, ROLE.adjacent)
    local.before[chunk] = cost


@helper
def end_absorbing(local: Local) -> int:
    for centre in range(len(local.roles)):
        if local.roles[centre] & ROLE.adjacent:
            _recentre(local, centre)
    name_rivals(local, ROLE.outside_pair)
    return STAGE.fixing


@helper
def fix_own_centres(local: Local, chunk: int) -> None:
    """For step 8: the points around the split centre find their nearest outside the pair."""
    count, rivals = local.counts[chunk, AROUND_SPLIT], local.rivals[: local.progress[SLOT.rivals]]
    for at in range(0, count, LANES):
        block = local.blocks[chunk, at // LANES]
        own, to_own = nearest_among(block[VECTOR.features :], local.trial, rivals)
        store(block, VECTOR.label, own)
        store(block, VECTOR.own, own)
        store(block, VECTOR.to_own, to_own)
        for lane in range(count - at, LANES):
            block[VECTOR.to_own + lane] = _LEFT_OUT


@helper
def end_fixing(local: Local) -> int:
    name_rivals(local, ROLE.pair)
    return STAGE.settling


@helper
def settle(local: Local, chunk: int) -> None:
    """One pass of step 8, which goes on until the pair stops moving."""
    flips = 0
    for at in range(0, local.counts[chunk, AROUND_SPLIT], LANES):
        flips |= _assign(local, chunk, at, ROLE.pair)
    local.counts[chunk, FLIPS] = flips


@helper
def end_settling(local: Local) -> int:
    """Stuck if it takes the care of `lloyd`: a cluster is empty, or an outlier passed through."""
    flips, sound = 0, True
    for centre in local.rivals[:2]:
        sound &= _recentre(local, np.int64(centre))
    for chunk in range(len(local.counts)):
        flips |= local.counts[chunk, FLIPS]
    local.progress[SLOT.passes] += 1
    if not sound:
        return STAGE.stuck
    if flips and local.progress[SLOT.passes] < MAX_ITER:
        return STAGE.settling
    name_rivals(local, ROLE.moved | ROLE.unseen)
    # A bound is enough to undo a move, so look at it first once moves start to fail.
    return STAGE.bounding if local.progress[SLOT.failing] else STAGE.ranking


@helper
def _assign(local: Local, chunk: int, at: int, moving: int) -> int:
    """Label a block, and recount the clusters with a `moving` role. Gives the changed lanes."""
    block, rivals = local.blocks[chunk, at // LANES], local.rivals[: local.progress[SLOT.rivals]]
    rival, to_rival = nearest_among(block[VECTOR.features :], local.trial, rivals)
    own, to_own, was = (
        load(block, VECTOR.own),
        load(block, VECTOR.to_own),
        load(block, VECTOR.label),
    )
    unless_nearer = where_equal(to_rival, to_own, minimum(rival, own), own)
    now = where_less(to_rival, to_own, rival, unless_nearer)
    flips = lanes_less(now, was) | lanes_less(was, now)
    # Out of the old clusters, then into the new, whose labels are the ones left in the block.
    for labels, sign in ((was, -1.0), (now, 1.0)):
        lanes = flips
        while lanes:
            store(block, VECTOR.label, labels)
            lane = lowest_lane(lanes)
            lanes &= lanes - 1
            cluster = np.uint32(block[VECTOR.label + lane])
            if local.roles[cluster] & moving and block[VECTOR.weight + lane] > 0:
                count_point(local, chunk, local.rows[chunk, at + lane], cluster, sign)
    return flips


@helper
def _recentre(local: Local, centre: int) -> bool:
    """Put a centre at its trial mean, if it has one. False if not, or if digits may be lost."""
    gather(local, centre, TRIAL)
    if local.sizes[TRIAL, centre] == 0:
        return False
    write_mean(local.sums[TRIAL, centre], local.trial[centre])
    size = magnitude(local.sums[TRIAL, centre])
    local.peaks[centre] = max(local.peaks[centre], size)
    return size >= local.peaks[centre] * COLLAPSE
