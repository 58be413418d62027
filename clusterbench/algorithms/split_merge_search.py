"""The local search of split-merge k-means: cycles of splitting and merging clusters.

On embeddings and the like, most rows are *torn*: nearly as close to a second centre as to their
own. Cycles then gain little at great expense, and Hartigan's transfers gain much. So such a table
is split finely and merged down only once, and the rest of the time goes to transfers.
"""

import numpy as np

from clusterbench.algorithms.starts import greedy_kmeans_plus_plus, kmeans_plus_plus
from clusterbench.kernels.arrays.weights import as_weights
from clusterbench.kernels.distances.nearest import nearest_two
from clusterbench.kernels.kmeans.cluster_means import recentred
from clusterbench.kernels.kmeans.hartigan import sweep, transfer
from clusterbench.kernels.kmeans.lloyd import KMeansResult, cheapest_lloyd, lloyd
from clusterbench.kernels.kmeans.split_merge import draw_members, merge_down
from clusterbench.kernels.runtime.jit import frozen

# A search ends after so many cycles, or so many without progress. Or once so many have come back to
# the best cost, if no merging ever ended above it.
CYCLES, FAILURES, RETURNS = 30, 6, 2
# A cycle splits k to one of these powers of clusters. Each failure moves on to the next.
DEPTHS = (1.0, 0.8, 0.6, 0.4, 0.2, 0.0)
SWAP_DEPTH = 2
# Clusters are ranked by their costs times e to a normal number of this spread, so cycles differ.
COST_NOISE = 0.5
# Lloyd's passes after splitting and after merging: enough to judge by, far short of convergence.
SPLIT_PASSES, TRIAL_PASSES = 4, 12
# As shares of the cost: the least gain that counts as progress, and one too small to keep.
PROGRESS, NEGLIGIBLE = 1e-4, 1e-6
POLISH_ROUNDS = 4
# A small k allows few moves, so it also gets fresh starts, of this many centres in all.
RESTART_CENTRES = 30
# With this many features and centres, a search starts from so many pieces for each cluster.
WIDE_FEATURES, WIDE_CENTRES, PIECES = 64, 32, 4
# Few clusters get more pieces than that, up to this many of so many rows each.
CHEAP_PIECES, PIECE_ROWS = 512, 32
# A row is torn if joining its second cluster costs under this many times what leaving its own
# saves. Cycles take minutes beyond so many rows × k × features, so there the looser factor holds.
TORN, LOOSELY_TORN, LONG_PASS = 1.15, 1.4, 2**33
# Rounds of transfers of torn rows: their most, and the share of the cost that each must save.
TORN_ROUNDS, TORN_PROGRESS = 12, 4e-4


def search(
    points: np.ndarray, weights: np.ndarray | None, k: int, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """The cheapest centres found, and how many cycles were tried."""

    def best_of(n_init: int) -> KMeansResult:
        starts = greedy_kmeans_plus_plus(points, weights, k, n_init, rng)
        return cheapest_lloyd(points, starts, weights=weights, max_iter=TRIAL_PASSES)[0]

    best = _merged_pieces(points, weights, k, rng) if _is_wide(points, k) else best_of(1)
    if _most_rows_are_torn(points, weights, best):
        return _transfer_torn_rows(points, weights, best), 1
    best, cycles = improve(points, weights, best, rng)
    if 1 < k < RESTART_CENTRES / 2:
        restart = best_of(RESTART_CENTRES // k)
        if restart.cost < (1 - PROGRESS) * best.cost:
            best, more = improve(points, weights, restart, rng)
            cycles += more
    return best.centres, cycles


def improve(
    points: np.ndarray, weights: np.ndarray | None, best: KMeansResult, rng: np.random.Generator
) -> tuple[KMeansResult, int]:
    """Cycles of splitting and merging, each kept if it lowers the cost."""
    k = len(best.centres)
    cycles = failures = returns = 0
    rugged = False
    while k > 1 and best.cost > 0 and cycles < CYCLES and failures < FAILURES:
        depth = round(k ** DEPTHS[failures % len(DEPTHS)])
        centres = move(points, weights, best, depth, rng)
        trial = lloyd(points, centres, weights=weights, max_iter=TRIAL_PASSES)
        gain = 1 - trial.cost / best.cost
        if gain > NEGLIGIBLE:
            best = trial
        cycles += 1
        failures += gain < PROGRESS
        returns = 0 if gain >= PROGRESS else returns + (gain > -PROGRESS)
        rugged |= gain <= -PROGRESS and depth > SWAP_DEPTH
        if returns == RETURNS and not rugged:
            break
    return best, cycles


def move(
    points: np.ndarray,
    weights: np.ndarray | None,
    best: KMeansResult,
    depth: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Split up to `depth` costly clusters at one of their rows, and give up as many centres."""
    k = len(best.centres)
    costs, rows = draw_members(points, weights, best, rng.random(k))
    rows = rows[np.argsort(-costs * rng.lognormal(0, COST_NOISE, k), kind="stable")[:depth]]
    added = points[rows[rows >= 0]]
    if depth <= SWAP_DEPTH:
        # Merging would mostly undo so few splits, so centres leave at random.
        return np.vstack([best.centres[rng.permutation(k)[len(added) :]], added])
    grown = lloyd(points, np.vstack([best.centres, added]), weights=weights, max_iter=SPLIT_PASSES)
    return merge_down(grown.centres, np.bincount(grown.labels, weights, k + len(added)), k)


def polish(points: np.ndarray, weights: np.ndarray | None, best: KMeansResult) -> KMeansResult:
    """Go from one fixed point of Lloyd's algorithm to cheaper ones, by Hartigan's transfers."""
    if _most_rows_are_torn(points, weights, best):
        trial = lloyd(points, _transfer_torn_rows(points, weights, best), weights=weights)
        trial = trial._replace(iterations=best.iterations + trial.iterations)
        return trial if trial.cost < best.cost else best
    for _ in range(POLISH_ROUNDS):
        centres, saved = transfer(points, weights, best.centres)
        if saved <= NEGLIGIBLE * best.cost:
            break
        trial = lloyd(points, centres, weights=weights)
        if trial.cost >= best.cost:  # Far from the origin, rounding can feign a saving.
            break
        best = trial._replace(iterations=best.iterations + trial.iterations)
    return best


def _is_wide(points: np.ndarray, k: int) -> bool:
    return points.shape[1] >= WIDE_FEATURES and k >= WIDE_CENTRES and len(points) >= PIECES * k


def _most_rows_are_torn(
    points: np.ndarray, weights: np.ndarray | None, clustering: KMeansResult
) -> bool:
    """Judged on about 1,000 rows, and only for a wide table: on others the cycles are cheap."""
    k = len(clustering.centres)
    if not _is_wide(points, k):
        return False
    rows = np.arange(len(points)) if weights is None else np.flatnonzero(weights)
    rows = rows[:: 1 + len(rows) // 1000]
    first, second, to_first, to_second = nearest_two(points, clustering.centres, rows)
    # Hartigan's prices. Plain distances would mislead: a small cluster's mean is near all its rows.
    masses = np.bincount(clustering.labels, weights, k)
    own, rival, weight = masses[first], masses[second], 1 if weights is None else weights[rows]
    to_join = to_second * rival / (rival + weight)
    factor = LOOSELY_TORN if points.size * k > LONG_PASS else TORN
    return bool(np.mean(to_join * (own - weight) < factor * to_first * own) > 0.5)


def _merged_pieces(
    points: np.ndarray, weights: np.ndarray | None, k: int, rng: np.random.Generator
) -> KMeansResult:
    count = max(min(PIECES * k, len(points) // 2), min(CHEAP_PIECES, len(points) // PIECE_ROWS))
    seeds = kmeans_plus_plus(points, weights, count, 1, rng)[0]
    pieces = lloyd(points, seeds, weights=weights, max_iter=1)
    centres = merge_down(*_means_and_masses(points, weights, pieces), k)
    return lloyd(points, centres, weights=weights, max_iter=1)


def _transfer_torn_rows(
    points: np.ndarray, weights: np.ndarray | None, start: KMeansResult
) -> np.ndarray:
    """The means after rounds of transfers. A row's rival changes often, so rounds are short."""
    labels, rows = start.labels.copy(), np.arange(len(points))
    means, masses = _means_and_masses(points, weights, start)
    for _ in range(TORN_ROUNDS):
        first, second, _, _ = nearest_two(points, means)
        rivals = np.where(first == labels, second, first)
        state = frozen(points), as_weights(weights), rows, labels, rivals, masses, means
        if sweep(*state) + sweep(*state) < TORN_PROGRESS * start.cost:
            break
    return means


def _means_and_masses(
    points: np.ndarray, weights: np.ndarray | None, clustering: KMeansResult
) -> tuple[np.ndarray, np.ndarray]:
    labels, k = clustering.labels, len(clustering.centres)
    rows, moving = np.arange(len(points)), np.ones(k, np.bool_)
    means = recentred(clustering.centres, moving, points, weights, rows, labels)
    return means, np.bincount(labels, weights, k).astype(float)
