"""k-means++ (Arthur and Vassilvitskii, 2007): each next centre is drawn by squared distance."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.arrays.weights import UNWEIGHTED, weight_of
from clusterbench.kernels.distances.blocks import distances_to_pair, fill_block, name_rows
from clusterbench.kernels.runtime.jit import frozen, frozen_floats, helper, jit
from clusterbench.kernels.runtime.rounds import claim, end_round, run_rounds, was_last
from clusterbench.kernels.runtime.simd import (
    LANES,
    empty_vectors,
    lane_sum,
    load,
    minimum,
    splat,
    store,
)

# Costs are kept for each segment of this many points, so that a draw looks into only one. Their
# rounding decides between equally good candidates, so another length gives some seeds other starts.
_SEGMENT = 16 * LANES


class Seeding(NamedTuple):
    """A round is one pass: it adds the last centre chosen, and tries candidates for the next."""

    points: np.ndarray
    weights: np.ndarray
    draws: np.ndarray  # Uniform numbers, by start, centre and trial.
    chosen: np.ndarray  # Rows, by start and centre.
    rounds: np.ndarray  # How many are over.
    chunks: int
    blocks: np.ndarray  # The points, transposed once, in their own float type.
    distances: np.ndarray  # Squared, to the nearest centre added; zero past the last point.
    candidates: np.ndarray  # Their rows, after the row last chosen.
    positions: np.ndarray  # Of those rows, in float64.
    costs: np.ndarray  # With each of those as a centre, by segment.


def d2_sample(points: np.ndarray, weights: np.ndarray | None, draws: np.ndarray) -> np.ndarray:
    """Choose rows as centres. `draws` holds uniform numbers by start, centre and trial.

    Of each centre's trials, the one that lowers the cost most is kept; one trial is plain
    k-means++. The result holds row numbers, by start and centre.
    """
    (n, features), (starts, k, trials) = points.shape, draws.shape
    blocks, segments = -(-n // LANES), -(-n // _SEGMENT)
    chosen = np.empty((starts, k), np.int64)
    if weights is None:
        chosen[:, 0] = draws[:, 0, 0] * n
    else:
        running = np.cumsum(weights)
        chosen[:, 0] = np.searchsorted(running, draws[:, 0, 0] * running[-1], side="right")
    steps = n * (features + 2) * (trials + 1)
    chunks = max(1, min(steps // 2**17, segments, 64))
    points = frozen_floats(points)
    seeding = Seeding(
        points,
        UNWEIGHTED if weights is None else frozen(np.append(weights, np.zeros(LANES))),
        frozen(draws),
        chosen,
        rounds=np.zeros(1, np.int64),
        chunks=chunks,
        blocks=empty_vectors(-(-blocks * features * points.itemsize // 8)).view(points.dtype),
        distances=empty_vectors(blocks),
        candidates=np.full(trials + 1, chosen[0, 0]),
        positions=np.full((trials + 1, features), points[chosen[0, 0]], float),
        costs=np.empty((segments, trials + 1)),
    )
    run_rounds(_work_on_chunks, seeding, chunks, steps // chunks)
    return chosen


@jit
def _work_on_chunks(
    seeding: Seeding, schedule: np.ndarray, first_chunk: int, most_chunks: int
) -> bool:
    totals, rows = empty_vectors(len(seeding.candidates) + 1), np.empty(LANES, np.int64)
    segments, chunks = len(seeding.costs), seeding.chunks
    for _ in range(most_chunks):
        chunk = claim(schedule, first_chunk)
        if chunk < 0:
            return False
        first_centre = seeding.rounds[0] % seeding.chosen.shape[1] == 0
        tried = 1 if first_centre else len(seeding.candidates)
        for segment in range(segments * chunk // chunks, segments * (chunk + 1) // chunks):
            if first_centre:
                _clear(seeding, segment, rows)
            _try_candidates(seeding, segment, tried, totals)
        if was_last(schedule):
            end_round(schedule, _choose(seeding, tried, totals))
    return True


@helper
def _ends(seeding: Seeding, segment: int) -> tuple[int, int]:
    start = segment * _SEGMENT
    return start, min(start + _SEGMENT, len(seeding.points))


@helper
def _clear(seeding: Seeding, segment: int, rows: np.ndarray) -> None:
    n, features = seeding.points.shape
    start, stop = _ends(seeding, segment)
    for at in range(start, stop, LANES):
        if seeding.rounds[0] == 0:
            name_rows(rows, at, n)
            fill_block(seeding.blocks[at * features :], seeding.points, rows)
        for row in range(at, at + LANES):
            seeding.distances[np.uint64(row)] = np.inf if row < n else 0.0


@helper
def _try_candidates(seeding: Seeding, segment: int, tried: int, totals: np.ndarray) -> None:
    """Add the last centre chosen, and find the segment's cost with each of `tried` rows."""
    positions, features = seeding.positions, seeding.points.shape[1]
    for trial in range(tried + 1):
        store(totals, trial * LANES, splat(0.0))
    start, stop = _ends(seeding, segment)
    for at in range(start, stop, LANES):
        block, current = seeding.blocks[at * features :], load(seeding.distances, at)
        weights = load(seeding.weights, at) if len(seeding.weights) else splat(1.0)
        for trial in range(0, tried, 2):
            one, other = np.uint64(trial), np.uint64(min(trial + 1, tried - 1))
            to_one, to_other = distances_to_pair(block, positions[one], positions[other])
            if trial == 0:
                current = minimum(current, to_one)
                store(seeding.distances, at, current)
            slot = trial * LANES
            store(totals, slot, load(totals, slot) + weights * minimum(current, to_one))
            slot += LANES
            store(totals, slot, load(totals, slot) + weights * minimum(current, to_other))
    for trial in range(tried):
        seeding.costs[segment, trial] = lane_sum(load(totals, trial * LANES))


@helper
def _choose(seeding: Seeding, tried: int, totals: np.ndarray) -> bool:
    """Keep the best candidate, and draw the next candidates. False after the last centre."""
    costs, candidates, chosen = seeding.costs, seeding.candidates, seeding.chosen
    start, centre = divmod(seeding.rounds[0], chosen.shape[1])
    seeding.rounds[0] += 1
    best, lowest = min(1, tried - 1), np.inf
    for trial in range(best, tried):
        cost = 0.0
        for segment in range(len(costs)):
            cost += costs[segment, trial]
        if cost < lowest:
            best, lowest = trial, cost
    chosen[start, centre] = candidates[best]
    _set_candidate(seeding, np.int64(0), candidates[best])
    if centre + 1 < chosen.shape[1]:
        for trial, draw in enumerate(seeding.draws[start, centre + 1]):
            _set_candidate(seeding, trial + 1, _row_at(seeding, best, draw * lowest, totals))
    elif start + 1 < len(chosen):
        _set_candidate(seeding, np.int64(0), chosen[start + 1, 0])
    return seeding.rounds[0] < chosen.size


@helper
def _set_candidate(seeding: Seeding, trial: int, row: int) -> None:
    seeding.candidates[trial] = row
    for feature, value in enumerate(seeding.points[row]):
        seeding.positions[trial, feature] = value


@helper
def _row_at(seeding: Seeding, best: int, target: float, lanes: np.ndarray) -> int:
    """The row at which the running cost passes `target`. Never one that costs nothing."""
    segment = 0
    for candidate in range(len(seeding.costs)):
        cost = seeding.costs[candidate, best]
        if cost > 0:
            segment = candidate
            if target < cost:
                break
            target -= cost
    # The next pass adds the centre just chosen, so each block is measured here as it comes.
    (row, stop), centre = _ends(seeding, segment), seeding.positions[0]
    for at in range(row, stop, LANES):
        to_centre, _ = distances_to_pair(seeding.blocks[at * len(centre) :], centre, centre)
        store(lanes, 0, minimum(load(seeding.distances, at), to_centre))
        for other in range(at, min(at + LANES, stop)):
            cost = weight_of(seeding.weights, other) * lanes[other - at]
            if cost > 0:
                row = other
                if target < cost:
                    return row
                target -= cost
    return row
