"""Lloyd's update step, between two passes: move the centres, and refill empty clusters."""

import numpy as np

from clusterbench.kernels.arrays.weights import weight_of
from clusterbench.kernels.distances.blocks import distances_to_pair, fill_block, name_rows
from clusterbench.kernels.distances.euclidean import quick_squared_distance
from clusterbench.kernels.distances.nearest_bounds import DISTANCE_ERROR, TINY, place_centre
from clusterbench.kernels.kmeans.lloyd_state import (
    ADDITION_ERROR,
    COSTING,
    ITERATING,
    LAST_PASS,
    PASSES,
    STAGE,
    START,
    LloydRun,
    Scratch,
    count_point,
)
from clusterbench.kernels.kmeans.running_sums import (
    add_point,
    clear,
    drain_into,
    magnitudes,
    write_mean,
)
from clusterbench.kernels.runtime.jit import helper
from clusterbench.kernels.runtime.simd import LANES, load, maximum, splat, store, where_less

# With more features than this, nearly every centre is within reach of every cluster.
_FEW_FEATURES = 8
# Sums that have shrunk by this factor may have lost digits to an outlier that came and went.
_CANCELLATION = 2.0**-32


@helper
def begin(run: LloydRun) -> None:
    """Set the run to its next start."""
    for cluster in range(len(run.means)):
        place_centre(run.screen, cluster, run.starts[run.progress[START], cluster])
        clear(run.sums[-1, cluster])
        run.sizes[-1, cluster] = run.reach[-1, cluster] = run.drift[cluster] = 0
        run.largest_sums[cluster, 0] = run.largest_sums[cluster, 1] = 0
        run.margins.travelled[cluster] = 0
        run.changed[-1, cluster] = True
    run.progress[PASSES] = 0
    run.progress[STAGE] = ITERATING if run.max_iter else LAST_PASS


@helper
def update(run: LloydRun, scratch: Scratch) -> None:
    """Move the centres to the means, or go on to the cost if the run is over."""
    changed = _gather(run)
    refilled = _refill_empty(run)
    shifts, squared_shift = scratch.shifts, 0.0
    for cluster in range(len(shifts)):
        shifts[cluster] = 0.0
        if run.changed[-1, cluster]:
            run.changed[-1, cluster] = False
            _take_mean(run, cluster)
            squared = quick_squared_distance(run.means[cluster], run.screen.centres[cluster])
            shifts[cluster] = np.sqrt(squared) * (1 + DISTANCE_ERROR) + TINY
            squared_shift += squared
    cut_short = run.progress[STAGE] == LAST_PASS and not refilled
    run.progress[PASSES] += not cut_short
    if cut_short or not (changed or refilled):
        run.progress[STAGE] = COSTING
        return
    if run.progress[PASSES] >= run.max_iter or squared_shift < run.tol:
        run.progress[STAGE] = LAST_PASS
    for cluster in range(len(shifts)):
        if shifts[cluster] > 0:
            place_centre(run.screen, cluster, run.means[cluster])
            travelled = run.margins.travelled[cluster] + shifts[cluster]
            run.margins.travelled[cluster] = travelled * (1 + ADDITION_ERROR)
    _add_drift(run, scratch)


@helper
def _gather(run: LloydRun) -> bool:
    """Add the chunks' changes to the totals, in a fixed order. True if there were any."""
    changed = False
    for chunk in range(len(run.chunk_costs)):
        for cluster in range(len(run.means)):
            run.reach[-1, cluster] = max(run.reach[-1, cluster], run.reach[chunk, cluster])
            run.reach[chunk, cluster] = 0.0
            if run.changed[chunk, cluster]:
                drain_into(run.sums[chunk, cluster], run.sums[-1, cluster])
                run.sizes[-1, cluster] += run.sizes[chunk, cluster]
                run.sizes[chunk, cluster] = 0
                run.changed[chunk, cluster] = False
                changed = run.changed[-1, cluster] = True
    return changed


@helper
def _refill_empty(run: LloydRun) -> bool:
    """Give each empty cluster the farthest point that another can spare. True if any got one."""
    sizes, labels, totals = run.sizes[-1], run.labels, len(run.chunk_costs)
    points, centres = run.points, run.screen.centres
    # The bounds' room is reused for distances. Being negative, they void every point's bounds.
    negated = run.safe_until
    measured = refilled = False
    for cluster in range(len(sizes)):
        if sizes[cluster] > 0 or not run.moving[cluster]:
            continue
        farthest, lowest = -1, 0.0
        for row in range(len(labels)):
            if not measured:
                negated[row] = -quick_squared_distance(points[row], centres[labels[row]])
            if negated[row] < lowest and sizes[labels[row]] > 1 and weight_of(run.weights, row) > 0:
                farthest, lowest = row, negated[row]
        measured = True
        if farthest >= 0:
            run.largest_sums[labels[farthest], 0] = np.inf  # It may be an outlier: sum afresh.
            count_point(run, totals, np.uint32(farthest), np.uint32(labels[farthest]), -1.0)
            count_point(run, totals, np.uint32(farthest), np.uint32(cluster), 1.0)
            labels[farthest], refilled = cluster, True
    return refilled


@helper
def _take_mean(run: LloydRun, cluster: int) -> None:
    sums, mean = run.sums[-1, cluster], run.means[cluster]
    if run.sizes[-1, cluster] == 0 or not run.moving[cluster]:
        for feature in range(len(mean)):
            mean[feature] = run.screen.centres[cluster, feature]
        return
    largest, (size, weight) = run.largest_sums[cluster], magnitudes(sums)
    if size < largest[0] * _CANCELLATION or weight < largest[1] * _CANCELLATION:
        clear(sums)
        for row in range(len(run.labels)):
            if run.labels[row] == cluster:
                add_point(sums, run.points[row], weight_of(run.weights, row))
        largest[0], largest[1] = magnitudes(sums)
    else:
        largest[0], largest[1] = max(largest[0], size), max(largest[1], weight)
    write_mean(sums, mean)


@helper
def _add_drift(run: LloydRun, scratch: Scratch) -> None:
    """Update Hamerly's bounds: add to each cluster's drift the shifts that can narrow its gaps.

    By the triangle inequality, a centre beyond a cluster's reach leaves all its gaps standing.
    """
    centres, reach, shifts, lanes = run.screen.centres, run.reach[-1], scratch.shifts, scratch.lanes
    k, features = centres.shape
    largest = runner_up = 0.0
    for cluster in range(k):
        reach[cluster] = (reach[cluster] + shifts[cluster]) * (1 + ADDITION_ERROR)
        runner_up = max(runner_up, min(largest, shifts[cluster]))
        largest = max(largest, shifts[cluster])
    use_reach = features <= _FEW_FEATURES and LANES <= k <= len(run.points) // 8
    for at in range(0, k, LANES):
        nearby = splat(largest)
        if use_reach:
            name_rows(scratch.rows, at, k)
            fill_block(scratch.workspace.block, centres, scratch.rows)
            for lane in range(LANES):
                lanes[lane] = (reach[scratch.rows[lane]] * (1 + DISTANCE_ERROR) + TINY) ** 2
            nearby, limit = splat(0.0), load(lanes, 0)
            for other in range(k):
                if shifts[other] > 0:
                    apart, _ = distances_to_pair(
                        scratch.workspace.block, centres[other], centres[other]
                    )
                    shift = where_less(apart, limit, splat(shifts[other]), splat(0.0))
                    nearby = maximum(nearby, shift)
        store(lanes, 0, nearby)
        for cluster in range(at, min(at + LANES, k)):
            others = min(lanes[cluster - at], runner_up if shifts[cluster] == largest else largest)
            drift = run.drift[cluster] + shifts[cluster] + others
            run.drift[cluster] = drift * (1 + ADDITION_ERROR)
