"""Lloyd's assignment step, for one chunk of points.

Hamerly's bounds skip the points that cannot change cluster. The rest are screened in cheap
arithmetic, which decides those whose gap exceeds all its rounding: in whole blocks against the few
centres that `block_margins` leaves, or gathered and against all. float64 decides the close calls.
"""

from typing import Any

import numpy as np

from clusterbench.kernels.distances.blocks import name_rows
from clusterbench.kernels.distances.cosine_bounds import Directions, encode
from clusterbench.kernels.distances.nearest_bounds import measure_block, screen_block
from clusterbench.kernels.kmeans.block_margins import (
    forget_margins,
    list_margins,
    screen_within_margins,
)
from clusterbench.kernels.kmeans.lloyd_state import (
    ADDITION_ERROR,
    PASSES,
    LloydRun,
    Scratch,
    count_point,
)
from clusterbench.kernels.runtime.jit import helper
from clusterbench.kernels.runtime.simd import LANES, store

BATCH = 4096
# A centre costs up to this many times as much in a whole block, whose margins must be kept up.
_BLOCK_OVERHEAD = 2


@helper
def assign(run: LloydRun, scratch: Scratch, chunk: int, start: int, stop: int) -> None:
    rows, labels, safe_until, drift = scratch.rows, run.labels, run.safe_until, run.drift
    first_pass = run.progress[PASSES] == 0
    for batch in range(start, stop, BATCH):
        unsafe = np.uint64(0)
        for row in range(np.uint64(batch), np.uint64(min(batch + BATCH, stop))):
            rows[unsafe] = row
            unsafe += np.uint64(first_pass or safe_until[row] <= drift[np.uint32(labels[row])])
        left = _assign_blocks(run, run.directions, scratch, chunk, start, np.int64(unsafe))
        for exact in (False, True):
            left = _assign_rows(run, scratch, chunk, left, exact)


@helper
def _assign_blocks(
    run: LloydRun,
    directions: Directions | None,
    scratch: Scratch,
    chunk: int,
    start: int,
    count: int,
) -> int:
    """Like `_assign_rows`, but also leave the rows for which a whole block is the greater work."""
    if directions is None:
        return count
    if not len(run.margins.gone_at):
        return count
    rows, screen, block, k = scratch.rows, run.screen, scratch.workspace.cosines, len(run.means)
    first_pass, members = run.progress[PASSES] == 0, rows[-LANES:]
    left = at = 0
    while at < count:
        first_row = rows[at] - (rows[at] - start) % LANES
        number, end = chunk + first_row // LANES, at
        while end < count and rows[end] < first_row + LANES:
            end += 1
        if first_pass:
            forget_margins(run.margins, number, k)
        due = list_margins(run.margins, number, -np.inf, 0.0, block.shortlist)
        # A chunk's last block, if short, fails this: with no margins yet, all k centres are due.
        pays = end - at == LANES or _BLOCK_OVERHEAD * LANES * due <= (end - at) * k
        if pays:
            name_rows(members, first_row, first_row + LANES)
            if first_pass:
                for row in members:
                    encode(directions, row, run.points[row], screen.origin)
            found = screen_within_margins(
                run.margins, number, screen, block, run.points, directions, members, due
            )
            _store_found(scratch.lanes, found)
        for row in rows[at:end]:
            if pays and scratch.lanes[LANES + row - first_row] > 0:
                _record(run, scratch.lanes, row - first_row, chunk, row, first_pass)
            else:
                rows[left] = row
                left += 1
        at = end
    return left


@helper
def _assign_rows(run: LloydRun, scratch: Scratch, chunk: int, count: int, exact: bool) -> int:
    """Assign the first `count` of `scratch.rows`. Leave the close calls there, and count them."""
    rows, lanes = scratch.rows, scratch.lanes
    screen, workspace, first_pass = run.screen, scratch.workspace, run.progress[PASSES] == 0
    for spare in range(count, count + 2 * LANES):
        rows[spare] = rows[0]
    left = 0
    for at in range(0, count, LANES):
        if exact:
            found = measure_block(screen, workspace, run.points, rows[at:])
        else:
            found = screen_block(
                screen, workspace, run.points, run.directions, rows[at:], first_pass
            )
        _store_found(lanes, found)
        for lane in range(min(LANES, count - at)):
            row = rows[np.uint64(at + lane)]
            if exact or lanes[LANES + lane] > 0:
                _record(run, lanes, lane, chunk, row, first_pass)
            else:
                rows[left] = row
                left += 1
    return left


@helper
def _store_found(lanes: np.ndarray, found: Any) -> None:
    """Three vectors: the nearest centres, the gaps and the reaches."""
    nearest, upper, lower = found
    store(lanes, 0, nearest)
    store(lanes, LANES, lower - upper)
    store(lanes, 2 * LANES, lower + upper)


@helper
def _record(
    run: LloydRun, lanes: np.ndarray, lane: int, chunk: int, row: int, first_pass: bool
) -> None:
    """Give a row what was found in its lane."""
    cluster, gap = np.uint32(lanes[np.uint64(lane)]), lanes[np.uint64(LANES + lane)]
    reach = run.reach[np.uint64(chunk)]
    run.safe_until[row] = (gap + run.drift[cluster]) * (1 - ADDITION_ERROR)
    reach[cluster] = max(reach[cluster], lanes[np.uint64(2 * LANES + lane)])
    if first_pass or run.labels[row] != cluster:
        if not first_pass:
            count_point(run, chunk, row, np.uint32(run.labels[row]), -1.0)
        count_point(run, chunk, row, cluster, 1.0)
        run.labels[row] = cluster
