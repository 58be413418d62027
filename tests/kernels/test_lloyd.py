import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from clusterbench.kernels.distances.labels import nearest_centres
from clusterbench.kernels.distances.nearest import distances, nearest_two
from clusterbench.kernels.kmeans.cluster_neighbours import affected_rows, summarise
from clusterbench.kernels.kmeans.lloyd import cheapest_lloyd, lloyd
from clusterbench.kernels.kmeans.plus_plus import d2_sample
from tests.kernels.lloyd_oracle import plain_lloyd, squared_distances, true_cost

seeds = st.integers(0, 2**32 - 1)
screens = st.sampled_from([3, 20, 33])  # Numbers of features, for both kinds of screen.


def assert_matches_oracle(X, start, moving=None):
    result = lloyd(X, start, moving=moving)
    labels, centres, passes = plain_lloyd(X, start, moving)
    assert_array_equal(result.labels, labels)
    assert_allclose(result.centres, centres, rtol=1e-12)
    assert result.iterations == passes
    return result


@given(seeds, st.sampled_from([1, 2, 3, 4, 7, 16, 32, 35, 70]), st.integers(1, 40))
def test_any_shape_follows_the_definition(seed, features, k):
    rng = np.random.default_rng(seed)
    X = rng.standard_t(2, size=(rng.integers(k, 500), features))
    result = assert_matches_oracle(X, rng.normal(size=(k, features)))
    assert result.cost == pytest.approx(true_cost(X, result.labels))


@given(seeds, st.integers(2, 20), st.sampled_from([0, 1.7e12]))
def test_ties_go_to_the_lowest_index(seed, k, offset):
    rng = np.random.default_rng(seed)
    X = rng.integers(60, size=(200, 1)) + float(offset)
    assert_matches_oracle(X, X[:k])


@given(seeds, st.sampled_from([1e-90, 1e-30, 1e-21, 1e-17, 1e19, 1e38, 1e90]), screens)
def test_scales_beyond_float32(seed, scale, features):
    X = np.random.default_rng(seed).normal(size=(150, features)) * scale
    assert_matches_oracle(X, X[:6])


@given(seeds, st.sampled_from([0, 1e3, 1e6, 1e9]), st.sampled_from([1e-7, 1e-5, 1e-3]), screens)
def test_calls_too_close_for_the_screen(seed, far, spread, features):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(2, features))
    X = centres.mean(axis=0) + spread * rng.normal(size=(100, features))
    X[0] += far
    centres = np.vstack([X[0] + 9, centres])
    expected = squared_distances(X, centres).argmin(axis=1)
    assert_array_equal(lloyd(X, centres, moving=np.zeros(3, bool)).labels, expected)
    assert_array_equal(nearest_centres(X, centres, np.inf), expected)


@given(seeds, screens, st.sampled_from([1, 4, 5, 90]), st.sampled_from(["float32", "float64"]))
def test_labels_and_distances_with_ties(seed, features, n, dtype):
    rng = np.random.default_rng(seed)
    k = rng.choice([3, 19])
    X, centres = rng.integers(2, size=(n, features)), rng.integers(2, size=(k, features))
    table = squared_distances(X, centres)
    assert_array_equal(nearest_centres(X.astype(dtype), centres * 1.0, 1.0), table.argmin(axis=1))
    assert_array_equal(distances(X.astype(dtype), centres), np.sqrt(table))


@pytest.mark.parametrize("size", [1e12, 1e20, 1e40])
def test_outliers_that_pass_through_a_cluster_leave_no_trace(size):
    small = np.random.default_rng(0).random(50)
    X = np.r_[size * np.array([0.31, 0.37, 0.43]), small, size * 0.6][:, None]
    start = np.array([[0.0], [size]])
    assert squared_distances(X, start).argmin(axis=1)[:3].tolist() == [0, 0, 0]
    result = assert_matches_oracle(X, start)
    assert result.centres[0, 0] == pytest.approx(small.mean(), rel=1e-14)


@given(seeds)
def test_only_the_named_centres_move(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 2))
    assert_matches_oracle(X, X[:8], moving=rng.random(8) < 0.4)


def test_too_few_distinct_points_leave_a_cluster_empty_and_end():
    result = lloyd(np.full((40, 1), 0.1), np.array([[0.1], [5.0]]))
    assert (result.cost, result.labels.max()) == (0, 0)


@pytest.mark.parametrize("max_iter", [0, 1, 2])
def test_a_run_cut_short_is_still_consistent(max_iter):
    X = np.random.default_rng(0).normal(size=(300, 2))
    result = lloyd(X, X[:9], max_iter=max_iter)
    assert result.iterations == max_iter
    assert_array_equal(result.labels, squared_distances(X, result.centres).argmin(axis=1))
    assert result.cost == pytest.approx(true_cost(X, result.labels))


@pytest.mark.parametrize("n", [200, 30_000])
def test_the_cheapest_of_many_starts_is_kept(n):
    X = np.random.default_rng(0).normal(size=(n, 2))
    starts = X[:120].reshape(20, 6, 2)
    costs = [lloyd(X, start).cost for start in starts]
    best, start = cheapest_lloyd(X, starts)
    assert best.cost == min(costs)
    assert_array_equal(start, starts[np.argmin(costs)])


def test_memory_does_not_grow_as_points_times_clusters():
    X = np.random.default_rng(0).random((50_000, 2))
    lloyd(X[:50], X[:5])
    tracemalloc.start()
    lloyd(X, X[:500], max_iter=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * len(X)


@given(seeds, st.integers(1, 9), st.integers(2, 9))
def test_bookkeeping_follows_the_definitions(seed, features, k):
    rng = np.random.default_rng(seed)
    X, centres = rng.integers(4, size=(70, features)), rng.integers(4, size=(k, features))
    table = squared_distances(X, centres)
    first, second = table.argsort(axis=1, kind="stable").T[:2]
    to_first, to_second = np.sort(table, axis=1).T[:2]
    nearest = nearest_two(X, centres)
    assert_array_equal(nearest, [first, second, to_first, to_second])
    assert_allclose(distances(X, centres), np.sqrt(table))

    flags = rng.random(k) < 0.3
    rows = affected_rows(nearest, flags)
    assert_array_equal(rows, np.flatnonzero(flags[first] | flags[second]))
    assert_array_equal(nearest_two(X, centres, rows).second, second[rows])
    found = summarise(nearest, k, None)
    assert_allclose(found.costs, np.bincount(first, to_first, k))
    assert_allclose(found.losses, np.bincount(first, to_second - to_first, k))
    assert set(zip(*found.neighbours.nonzero(), strict=True)) == set(
        zip(first, second, strict=True)
    )


def plain_d2(X, weights, draws):
    def row_at(costs, draw):
        return np.searchsorted(np.cumsum(costs), draw * costs.sum(), side="right")

    rows = [row_at(weights, draws[0, 0])]
    for trials in draws[1:]:
        nearest = squared_distances(X, X[rows]).min(axis=1)
        candidates = row_at(weights * nearest, trials)
        costs = weights @ np.minimum(nearest[:, None], squared_distances(X, X[candidates]))
        rows.append(candidates[costs.argmin()])
    return rows


@given(seeds, st.sampled_from([100, 257, 9000]), st.integers(1, 5), st.booleans())
def test_seeding_follows_the_definition(seed, n, trials, weighted):
    rng = np.random.default_rng(seed)
    X, draws = rng.normal(size=(n, 5)), rng.random((2, 6, trials))
    weights = rng.integers(3, size=n).astype(float) if weighted else np.ones(n)
    expected = [plain_d2(X, weights, start) for start in draws]
    assert_array_equal(d2_sample(X, weights if weighted else None, draws), expected)
