"""k-means++ for large tables of many features, where a pass for each centre would wait on memory.

One pass measures a *pool* of candidates, enough for several centres. They are all drawn by the
squared distances of that moment. The centres chosen meanwhile lower those, so each candidate is
accepted only with the chance of its distance now over its distance then. That is rejection
sampling: the accepted candidates are distributed exactly as fresh draws would be.
"""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.arrays.weights import as_weights, weight_of
from clusterbench.kernels.distances.blocks import name_rows, prefetch_span, unranked
from clusterbench.kernels.distances.cosine_bounds import (
    Directions,
    bound_centres,
    encode,
    new_cosine_block,
    new_directions,
    take_rows,
)
from clusterbench.kernels.distances.euclidean import quick_squared_distance
from clusterbench.kernels.distances.nearest import rows_per_task
from clusterbench.kernels.distances.nearest_bounds import typical_origin
from clusterbench.kernels.runtime.jit import frozen, frozen_floats, helper, jit
from clusterbench.kernels.runtime.simd import LANES, lanes_less, load, lowest_lane
from clusterbench.kernels.runtime.threads import map_ranges

# A pool is for at most this share of the centres so far, so that its distances stay nearly current.
_GROWTH = 1 / 3
_LARGEST_POOL = 256


class Captures(NamedTuple):
    """For each candidate, the points that are nearer to it than to any centre before the pool.

    Each task lists those among its rows, from the column of its first row.
    """

    rows: np.ndarray
    squared: np.ndarray  # Their distances to the candidate.
    ends: np.ndarray  # Of the lists, by task and candidate.
    task_rows: int


def pooled_d2_sample(
    points: np.ndarray, weights: np.ndarray | None, k: int, trials: int, rng: np.random.Generator
) -> np.ndarray:
    """k rows, distributed as those of `plus_plus.d2_sample` with so many trials for each."""
    points, (n, features) = frozen_floats(points), points.shape
    # At 12 bytes a capture, this takes no more memory than the table.
    most_steps = max(1, min(features // 3, _LARGEST_POOL) // trials)
    task_rows = rows_per_task(n, points[: 2 * trials])
    room = most_steps * trials
    ends = np.empty((-(-n // task_rows), room), np.int64)
    captures = Captures(np.empty((room, n), np.uint32), np.empty((room, n)), ends, task_rows)
    directions, origin = new_directions(n, features), typical_origin(points)
    map_ranges(lambda *span: _encode_range(points, origin, directions, *span), n, task_rows)
    nearest = np.zeros(n + LANES)  # Squared distances. The zeros fill up the last block.
    nearest[:n] = np.inf

    def choose_among(pool: np.ndarray, trials: int) -> np.ndarray:
        positions = frozen(points[pool])
        of_pool = Directions(directions.words[pool], directions.lengths[pool])
        map_ranges(
            lambda *span: _capture(
                points, directions, positions, of_pool, nearest, captures, *span
            ),
            n,
            task_rows,
        )
        draws = rng.random(len(pool))
        return _choose(pool, draws, captures, as_weights(weights), nearest, trials)

    shares = np.ones(n) if weights is None else weights
    chosen = choose_among(_draw(shares, 1, rng), 1)
    while len(chosen) < k:
        steps = min(1 + int(_GROWTH * len(chosen)), most_steps, k - len(chosen))
        pool = _draw(shares * nearest[:n], steps * trials, rng)
        chosen = np.append(chosen, choose_among(pool, trials))
    return chosen


def _draw(costs: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows in proportion to their costs; the first row if nothing costs anything."""
    running = np.cumsum(costs)
    last = np.searchsorted(running, running[-1])
    return np.minimum(np.searchsorted(running, rng.random(count) * running[-1], "right"), last)


@jit
def _encode_range(
    points: np.ndarray, origin: np.ndarray, directions: Directions, start: int, stop: int
) -> None:
    for row in range(start, stop):
        encode(directions, row, points[row], origin)


@jit
def _capture(
    points: np.ndarray,
    directions: Directions,
    pool: np.ndarray,
    of_pool: Directions,
    nearest: np.ndarray,
    captures: Captures,
    start: int,
    stop: int,
) -> None:
    """The bounds rule out nearly all pairs of a point and a candidate; the rest are measured."""
    block, rows = new_cosine_block(of_pool), np.empty(LANES, np.uint32)
    ends = captures.ends[start // captures.task_rows]
    for candidate in range(len(pool)):
        ends[candidate] = start
    for at in range(start, stop, LANES):
        name_rows(rows, at, stop)
        take_rows(block, directions, rows)
        prefetch_span(directions.words, at + LANES, LANES)
        bound_centres(block, of_pool, block.every_centre, unranked(np.float64))
        current, present = load(nearest, at), (1 << min(LANES, stop - at)) - 1
        for candidate in range(len(pool)):
            lanes = lanes_less(load(block.lowers, candidate * LANES), current) & present
            while lanes:
                row = at + lowest_lane(lanes)
                lanes &= lanes - 1
                squared = quick_squared_distance(points[row], pool[candidate])
                captures.rows[candidate, ends[candidate]] = row
                captures.squared[candidate, ends[candidate]] = squared
                ends[candidate] += squared < nearest[row]


@jit
def _choose(
    pool: np.ndarray,
    draws: np.ndarray,
    captures: Captures,
    weights: np.ndarray,
    nearest: np.ndarray,
    trials: int,
) -> np.ndarray:
    """The best of each `trials` candidates accepted. These centres are taken into `nearest`."""
    when_drawn, chosen = np.empty(len(pool)), np.empty(len(pool), np.int64)
    for candidate, row in enumerate(pool):
        when_drawn[candidate] = nearest[row]
    count = accepted = best = 0
    best_gain = 0.0
    for candidate, row in enumerate(pool):
        now, then = nearest[row], when_drawn[candidate]
        if now < then and now <= draws[candidate] * then:
            continue
        gain = _gain(captures, candidate, weights, nearest)
        if accepted == 0 or gain > best_gain:
            best, best_gain = candidate, gain
        accepted += 1
        if accepted == trials:
            _add_centre(captures, best, nearest)
            chosen[count] = pool[best]
            count, accepted = count + 1, 0
    return chosen[:count]


@helper
def _gain(captures: Captures, candidate: int, weights: np.ndarray, nearest: np.ndarray) -> float:
    gain, rows, squared = 0.0, captures.rows[candidate], captures.squared[candidate]
    for task in range(len(captures.ends)):
        for at in range(task * captures.task_rows, captures.ends[task, candidate]):
            gain += weight_of(weights, rows[at]) * max(nearest[rows[at]] - squared[at], 0.0)
    return gain


@helper
def _add_centre(captures: Captures, candidate: int, nearest: np.ndarray) -> None:
    rows, squared = captures.rows[candidate], captures.squared[candidate]
    for task in range(len(captures.ends)):
        for at in range(task * captures.task_rows, captures.ends[task, candidate]):
            nearest[rows[at]] = min(nearest[rows[at]], squared[at])
