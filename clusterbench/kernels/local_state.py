"""The state of a search that moves a few centres at a time, and looks only at their points.

A point is *affected* by a move if its nearest or second-nearest centre moves. The affected points
are copied into blocks once, and each stage of the move is one round over those. The other points
keep their ranking: its two distances stay right, but a centre of a kept move may have come nearer
*unseen*. So a point's nearest centre is a moved or unseen one, or one of the two that it knows.
"""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.jit import helper
from clusterbench.kernels.lloyd_state import Run
from clusterbench.kernels.nearest import Nearest
from clusterbench.kernels.neighbours import Survey, empty_survey
from clusterbench.kernels.simd import LANES, empty_vectors
from clusterbench.kernels.sums import add_point, pour, weight_of


class _Slots(NamedTuple):
    """Of `Local.progress`. A move splits one cluster at a target row, and removes another."""

    stage: int
    split: int
    removed: int
    target: int
    undoing: int  # Whether a move that saves nothing is undone.
    failing: int  # Whether the last one was.
    version: int  # Of the centres: each kept move makes a new one.
    passes: int
    rivals: int


class _Stages(NamedTuple):
    """Those of a move in their order, the two outside moves, and the ways in which a move ends."""

    starting: int
    absorbing: int
    fixing: int
    settling: int
    bounding: int
    ranking: int
    keeping: int
    refreshing: int
    costing: int
    kept: int
    undone: int
    stuck: int


class _Roles(NamedTuple):
    """The bits of `Local.roles`."""

    split: int = 1
    removed: int = 2
    adjacent: int = 4  # A strong neighbour of the removed centre.
    outside_pair: int = 8
    unseen: int = 16
    pair: int = split | removed
    moved: int = pair | adjacent


class _Vectors(NamedTuple):
    """Offsets in a row of `Local.blocks`. Ranking puts a `Nearest` in place of the first four."""

    label: int
    own: int
    to_own: int
    floor: int  # No centre that has stayed and been seen is nearer than this.
    weight: int
    features: int


SLOT = _Slots(*range(len(_Slots._fields)))
STAGE = _Stages(*range(len(_Stages._fields)))
ROLE = _Roles()
VECTOR = _Vectors(*range(0, len(_Vectors._fields) * LANES, LANES))
# The columns of `Local.counts`, and the rows of `Local.sums` that follow the chunks'.
AROUND_SPLIT, LISTED, FLIPS = range(3)
TRIAL, TOTAL = -2, -1
# Stripes of this many rows are dealt out to the chunks, which shares a sorted table evenly too.
STRIPE = 256
# Spare columns keep the chunks' rows, which threads write at once, on different cache lines.
_GAP = 8


class Local(NamedTuple):
    points: np.ndarray
    weights: np.ndarray
    progress: np.ndarray
    # For each point.
    nearest: Nearest
    versions: np.ndarray  # Of the centres, when it was ranked.
    # For each cluster.
    centres: np.ndarray
    trial: np.ndarray  # Where the move puts the centres.
    peaks: np.ndarray  # The largest of its trial sums so far.
    roles: np.ndarray
    rivals: np.ndarray  # The centres that the stage measures.
    survey: Survey
    # For each chunk and cluster, and in the last rows for all the chunks.
    sums: np.ndarray
    sizes: np.ndarray  # Points of positive weight.
    # For each chunk: the rows listed, those around the split cluster first, and what they cost.
    rows: np.ndarray
    blocks: np.ndarray
    counts: np.ndarray
    before: np.ndarray
    after: np.ndarray


def new_local(run: Run) -> Local:
    """Go on from a finished run of Lloyd's algorithm. No point is ranked yet."""
    (n, features), k, chunks = run.points.shape, len(run.means), len(run.chunk_costs)
    blocks = min(n // chunks + STRIPE, n) // LANES + 1
    vectors = features + VECTOR.features // LANES
    local = Local(
        run.points,
        run.weights,
        progress=np.zeros(len(SLOT), np.int64),
        nearest=Nearest(run.labels.copy(), np.empty(n, np.int32), np.empty(n), np.empty(n)),
        versions=np.zeros(n, np.int32),
        centres=run.screen.centres.copy(),
        trial=np.empty((k, features)),
        peaks=np.empty(k),
        roles=np.zeros(k, np.uint8),
        rivals=np.empty(k, np.uint32),
        survey=empty_survey(k),
        sums=np.zeros((chunks + 2, k, 2, features + 1)),
        sizes=np.zeros((chunks + 2, k + _GAP), np.int64),
        rows=np.empty((chunks, (blocks + 2) * LANES), np.uint32),
        blocks=empty_vectors(chunks * blocks * vectors).reshape(chunks, blocks, -1),
        counts=np.empty((chunks, _GAP), np.int64),
        before=np.empty(chunks),
        after=np.empty(chunks),
    )
    local.sums[TOTAL], local.sizes[TOTAL, :k] = run.sums[-1], run.sizes[-1]
    local.progress[SLOT.version] = 1
    return local


@helper
def stripes(local: Local, chunk: int) -> range:
    """The first row of each of a chunk's stripes."""
    return range(chunk * STRIPE, len(local.points), len(local.counts) * STRIPE)


@helper
def stripe(local: Local, start: int) -> range:
    return range(np.uint64(start), np.uint64(min(start + STRIPE, len(local.points))))


@helper
def name_rivals(local: Local, roles: int) -> None:
    count = 0
    for centre in range(len(local.roles)):
        local.rivals[count] = centre
        count += local.roles[centre] & roles != 0
    local.progress[SLOT.rivals] = count


@helper
def end_list(local: Local, chunk: int, count: int) -> None:
    """Fill the last block of a chunk's list, and one more to prefetch, with a row that exists."""
    local.counts[chunk, LISTED] = count
    for spare in range(count, count + 2 * LANES):
        local.rows[chunk, spare] = 0


@helper
def count_point(local: Local, chunk: int, row: int, cluster: int, sign: float) -> None:
    """Count a point into a cluster, or with a sign of −1 out of it."""
    weight = weight_of(local.weights, row)
    add_point(local.sums[chunk, cluster], local.points[row], sign * weight)
    local.sizes[chunk, cluster] += np.int64(sign) * (weight > 0)


@helper
def gather(local: Local, cluster: int, into: int) -> None:
    """Add what the chunks have counted for a cluster to its trial or total sums."""
    for chunk in range(len(local.counts)):
        pour(local.sums[chunk, cluster], local.sums[into, cluster])
        local.sizes[into, cluster] += local.sizes[chunk, cluster]
        local.sizes[chunk, cluster] = 0
