"""Lloyd's assignment step, for one chunk of points.

Hamerly's bounds skip the points that cannot change cluster. The rest are screened in cheap
arithmetic, which decides those whose gap exceeds all its rounding. float64 decides the close calls.
"""

import numpy as np

from clusterbench.kernels.distances.nearest_bounds import measure_block, screen_block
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


@helper
def assign(run: LloydRun, scratch: Scratch, chunk: int, start: int, stop: int) -> None:
    rows, labels, safe_until, drift = scratch.rows, run.labels, run.safe_until, run.drift
    first_pass = run.progress[PASSES] == 0
    for batch in range(start, stop, BATCH):
        unsafe = np.uint64(0)
        for row in range(np.uint64(batch), np.uint64(min(batch + BATCH, stop))):
            rows[unsafe] = row
            unsafe += np.uint64(first_pass or safe_until[row] <= drift[np.uint32(labels[row])])
        left = np.int64(unsafe)
        for exact in (False, True):
            left = _assign_rows(run, scratch, chunk, left, exact)


@helper
def _assign_rows(run: LloydRun, scratch: Scratch, chunk: int, count: int, exact: bool) -> int:
    """Assign the first `count` of `scratch.rows`. Leave the close calls there, and count them."""
    rows, lanes, labels, reach = scratch.rows, scratch.lanes, run.labels, run.reach[chunk]
    screen, workspace, first_pass = run.screen, scratch.workspace, run.progress[PASSES] == 0
    for spare in range(count, count + 2 * LANES):
        rows[spare] = rows[0]
    left = 0
    for at in range(0, count, LANES):
        if exact:
            nearest, upper, lower = measure_block(screen, workspace, run.points, rows[at:])
        else:
            nearest, upper, lower = screen_block(
                screen, workspace, run.points, run.directions, rows[at:], first_pass
            )
        store(lanes, 0, nearest)
        store(lanes, LANES, lower - upper)
        store(lanes, 2 * LANES, lower + upper)
        for lane in range(min(LANES, count - at)):
            row, cluster = rows[np.uint64(at + lane)], np.uint32(lanes[lane])
            gap = lanes[LANES + lane]
            if not (exact or gap > 0):
                rows[left] = row
                left += 1
                continue
            run.safe_until[row] = (gap + run.drift[cluster]) * (1 - ADDITION_ERROR)
            reach[cluster] = max(reach[cluster], lanes[2 * LANES + lane])
            if first_pass or labels[row] != cluster:
                if not first_pass:
                    count_point(run, chunk, row, np.uint32(labels[row]), -1.0)
                count_point(run, chunk, row, cluster, 1.0)
                labels[row] = cluster
    return left
