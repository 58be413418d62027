"""Lloyd's algorithm, exact, for every k-means variant.

`lloyd_state` explains Hamerly's bounds, and the two steps are `lloyd_assign` and `lloyd_update`.
"""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.distances.nearest_bounds import new_workspace
from clusterbench.kernels.kmeans.lloyd_assign import BATCH, assign
from clusterbench.kernels.kmeans.lloyd_state import (
    COSTING,
    PASSES,
    STAGE,
    START,
    STARTING,
    LloydRun,
    Scratch,
    chunk_count,
    new_run,
    pass_steps,
)
from clusterbench.kernels.kmeans.lloyd_update import begin, update
from clusterbench.kernels.kmeans.running_sums import cost_about
from clusterbench.kernels.runtime.jit import helper, jit
from clusterbench.kernels.runtime.rounds import claim, end_round, run_rounds, was_last
from clusterbench.kernels.runtime.simd import LANES, empty_vectors
from clusterbench.kernels.runtime.threads import map_ranges

MAX_ITER = 10_000


class KMeansResult(NamedTuple):
    """Each label is the point's nearest centre. The cost is measured from the clusters' means,
    which are the centres unless `max_iter` or `tol` cut the run short.
    """

    labels: np.ndarray
    centres: np.ndarray
    iterations: int
    cost: float


def lloyd(
    points: np.ndarray,
    centres: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    max_iter: int = MAX_ITER,
    tol: float = 0.0,
    moving: np.ndarray | None = None,
) -> KMeansResult:
    """Iterate from `centres` until no label changes; that last pass is counted.

    Stop sooner after `max_iter` iterations, or once the centres' squared shifts add up to under
    `tol`; with `max_iter=0` the points are only labelled. Ties go to the lowest index. An empty
    cluster takes the point farthest from its centre, even past `max_iter`, and stays empty only
    if there are too few distinct points. If `moving` flags some centres, the others compete for
    points but stay where they are. Nothing is validated, and no argument is changed.
    """
    run = _finish(new_run(points, centres[np.newaxis], weights, max_iter, tol, moving))
    return KMeansResult(
        run.labels, run.screen.centres, int(run.progress[PASSES]), float(run.costs[0])
    )


def cheapest_lloyd(
    points: np.ndarray,
    starts: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    max_iter: int = MAX_ITER,
    tol: float = 0.0,
) -> tuple[KMeansResult, np.ndarray]:
    """The cheapest result of `lloyd` from several starts (the first, if tied), and its start."""

    def costs(first: int, stop: int) -> np.ndarray:
        return _finish(new_run(points, starts[first:stop], weights, max_iter, tol, None)).costs

    if len(starts) > 4 and chunk_count(len(points), *starts.shape[1:]) == 1:
        # Runs this small are shared out whole and in batches; then the winner is run again.
        best = np.concatenate(
            map_ranges(costs, len(starts), min(-(-len(starts) // 8), 32))
        ).argmin()
        starts = starts[best : best + 1]
    results = (
        (lloyd(points, start, weights=weights, max_iter=max_iter, tol=tol), start)
        for start in starts
    )
    return min(results, key=lambda result: result[0].cost)


def _finish(run: LloydRun) -> LloydRun:
    chunks = len(run.chunk_costs)
    run_rounds(
        _work_on_chunks, run, chunks, pass_steps(len(run.points), *run.means.shape) // chunks
    )
    return run


@jit
def _work_on_chunks(
    run: LloydRun, schedule: np.ndarray, first_chunk: int, most_chunks: int
) -> bool:
    n, chunks = len(run.points), len(run.chunk_costs)
    scratch = Scratch(
        rows=np.empty(BATCH + 2 * LANES, np.uint32),
        workspace=new_workspace(run.screen),
        lanes=empty_vectors(np.int64(3)),
        shifts=np.empty(len(run.means)),
    )
    for _ in range(most_chunks):
        chunk = claim(schedule, first_chunk)
        if chunk < 0:
            return False
        start, stop, stage = n * chunk // chunks, n * (chunk + 1) // chunks, run.progress[STAGE]
        if stage == COSTING:
            cost = cost_about(run.means, run.points, run.weights, run.labels, start, stop)
            run.chunk_costs[chunk] = cost
        elif stage != STARTING:
            assign(run, scratch, chunk, start, stop)
        if was_last(schedule):
            if stage == STARTING:
                begin(run)
            elif stage == COSTING:
                _record_cost(run)
            else:
                update(run, scratch)
            end_round(schedule, run.progress[START] < len(run.starts))
    return True


@helper
def _record_cost(run: LloydRun) -> None:
    total = 0.0
    for cost in run.chunk_costs:
        total += cost
    run.costs[run.progress[START]] = total
    run.progress[START] += 1
    run.progress[STAGE] = STARTING
