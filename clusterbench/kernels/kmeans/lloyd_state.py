"""The state of Lloyd's algorithm, with Hamerly's bounds, which let a pass skip most points.

Hamerly (Making k-means even faster, 2010) keeps for each point an upper bound on the distance to
its centre, and a lower bound on the distance to any other. While the lower is above the upper, the
label cannot change. When the centres move, the upper bound grows by its own centre's shift, and the
lower one falls by the largest shift of another.

Only the *gap*, lower minus upper, matters, and it shrinks alike for all the points of a cluster. So
no pass updates the bounds: `drift` adds up each cluster's shrinkage, and a point is measured again
once that reaches its `safe_until`, which is its gap plus the drift when it was last measured.
Rounding always narrows the gap, so a tie is always measured again.
"""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.arrays.weights import as_weights, weight_of
from clusterbench.kernels.distances.cosine_bounds import Directions
from clusterbench.kernels.distances.nearest_bounds import (
    Screen,
    Workspace,
    directions_for,
    new_screen,
)
from clusterbench.kernels.kmeans.block_margins import Margins, new_margins
from clusterbench.kernels.kmeans.running_sums import add_point
from clusterbench.kernels.runtime.jit import frozen, frozen_floats, helper
from clusterbench.kernels.runtime.simd import LANES

# The relative allowance for rounding in one addition.
ADDITION_ERROR = 2.0**-50

# The slots of `LloydRun.progress`, and the stages that each start goes through.
STAGE, START, PASSES = range(3)
STARTING, ITERATING, LAST_PASS, COSTING = range(4)


class LloydRun(NamedTuple):
    points: np.ndarray
    weights: np.ndarray
    max_iter: int
    tol: float
    progress: np.ndarray
    # For each start. They are run in turn, and only the last leaves more than its cost.
    starts: np.ndarray
    costs: np.ndarray
    # For each point.
    labels: np.ndarray
    safe_until: np.ndarray  # Hamerly's bounds, as one number.
    directions: Directions | None
    margins: Margins  # Each chunk begins a new block.
    # For each cluster.
    moving: np.ndarray
    screen: Screen  # It holds the centres.
    means: np.ndarray
    drift: np.ndarray
    largest_sums: np.ndarray  # The two `magnitudes` of its sums, each at its largest so far.
    # For each chunk and cluster, what the pass changed. One more row, the last, holds the totals.
    sums: np.ndarray
    sizes: np.ndarray  # Points of positive weight.
    changed: np.ndarray
    reach: np.ndarray  # At least upper + lower bound for any member: no farther centre matters.
    # For each chunk.
    chunk_costs: np.ndarray


class Scratch(NamedTuple):
    """One thread's working memory."""

    rows: np.ndarray
    workspace: Workspace
    lanes: np.ndarray  # Three vectors, to be read lane by lane.
    shifts: np.ndarray


def new_run(
    points: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray | None,
    max_iter: int,
    tol: float,
    moving: np.ndarray | None,
) -> LloydRun:
    n, (runs, k, features) = len(points), starts.shape
    chunks = chunk_count(n, k, features)
    return LloydRun(
        frozen_floats(points),
        as_weights(weights),
        min(int(max_iter), 2**62),
        float(tol),
        progress=np.zeros(3, np.int64),
        starts=frozen(starts),
        costs=np.empty(runs),
        labels=np.empty(n, np.int32),
        safe_until=np.empty(n),
        directions=directions_for(n, features),
        margins=new_margins(n // LANES + chunks, k, features),
        moving=np.array([True] * k if moving is None else moving, np.bool_),
        screen=new_screen(k, points),
        means=np.empty((k, features)),
        drift=np.empty(k),
        largest_sums=np.empty((k, 2)),
        sums=np.zeros((chunks + 1, k, 2, features + 1)),
        sizes=np.zeros((chunks + 1, k), np.int64),
        changed=np.zeros((chunks + 1, k), np.bool_),
        reach=np.zeros((chunks + 1, k)),
        chunk_costs=np.empty(chunks),
    )


def pass_steps(n: int, k: int, features: int) -> int:
    """Roughly the arithmetic in a pass that skips nothing."""
    return n * (k + 16) * (features + 4)


def chunk_count(n: int, k: int, features: int) -> int:
    """A power of two: enough to share out and to interrupt, but cheap to gather after a pass."""
    steps = pass_steps(n, k, features)
    worthwhile = min(steps // 2**20, n // (128 * k), 64)
    needed = min(max(steps // 2**32, 2 * (steps > 2**20)), n // k)
    return 1 << (max(1, worthwhile, needed).bit_length() - 1)


@helper
def count_point(run: LloydRun, chunk: int, row: int, cluster: int, sign: float) -> None:
    """Count a point into a cluster, or with a sign of −1 out of it."""
    weight = weight_of(run.weights, row)
    if run.moving[cluster]:
        add_point(run.sums[chunk, cluster], run.points[row], sign * weight)
    run.sizes[chunk, cluster] += np.int64(sign) * (weight > 0)
    run.changed[chunk, cluster] = True
