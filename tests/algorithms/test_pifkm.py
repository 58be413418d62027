import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs

from clusterbench import KMeans, PIFKMeans
from clusterbench.datasets.named import load_named
from clusterbench.kernels.lloyd import lloyd, lloyd_with_state
from clusterbench.kernels.local_search import Solution
from clusterbench.kernels.nearest import nearest_two
from clusterbench.kernels.neighbours import survey
from tests.kernels.lloyd_oracle import plain_lloyd, squared_distances


def plain_pifkm(X, k, seed, undo):
    """The centres and the number of moves tried, from the definition."""

    def rank(rows, centres):
        table = squared_distances(X[rows], centres)
        return table.argsort(axis=1, kind="stable")[:, :2], np.sort(table, axis=1)[:, :2]

    def strong(a):
        return {b for b in two[two[:, 0] == a, 1] if a in two[two[:, 0] == b, 1]}

    def affected(clusters):
        return np.isin(two, list(clusters)).any(axis=1)

    rng = np.random.default_rng(seed)
    centres = plain_lloyd(X, X[rng.choice(len(X), k, replace=False)])[1]
    two, squared = rank(slice(None), centres)
    unsplittable, irremovable, spared, moves = set(), set(), set(), 0
    while moves < k // 2 and len(unsplittable) < k:
        gain = 0.75 * np.bincount(two[:, 0], squared[:, 0], k)
        loss = np.bincount(two[:, 0], squared[:, 1] - squared[:, 0], k)
        i = max(sorted(set(range(k)) - unsplittable), key=lambda c: gain[c])
        barred = irremovable | spared | strong(i) | {i}
        allowed = [c for c in range(k) if c not in barred and strong(c) and loss[c] < gain[i]]
        j = min(allowed, key=lambda c: loss[c], default=None)
        if j is None or max(sum(gain > gain[i]), sum(loss < loss[j])) >= k / 2:
            break
        moves += 1
        former, trial = strong(j), centres.copy()
        members = X[two[:, 0] == i]
        trial[j] = members[rng.integers(len(members))]
        around_j = affected(former | {j})
        labels = rank(around_j, trial)[0][:, 0]
        for c in former & set(labels):
            trial[c] = X[around_j][labels == c].mean(axis=0)
        trial = plain_lloyd(X[affected({i})], trial, np.isin(range(k), [i, j]))[1]
        touched = around_j | affected({i})
        after = rank(touched, trial)
        irremovable.add(j)
        spared = set()
        if not undo or after[1][:, 0].sum() < squared[touched, 0].sum():
            centres, (two[touched], squared[touched]) = trial, after
            irremovable.add(i)
            unsplittable |= former
            spared = strong(i) | strong(j)
    return centres, moves


def pair(X, k, seed, weights=None):
    models = KMeans(k, init="random", random_state=seed), PIFKMeans(k, random_state=seed)
    return [model.fit(X, sample_weight=weights) for model in models]


@pytest.mark.parametrize("undo", [True, False])
@pytest.mark.parametrize(("seed", "rows"), list(enumerate([500] * 6 + [9000])))
def test_it_takes_the_papers_steps(seed, rows, undo):
    X = make_blobs(rows, 2 + seed % 2, centers=16, center_box=(-20, 20), random_state=seed)[0]
    centres, moves = plain_pifkm(X, 16, seed, undo)
    model = PIFKMeans(16, undo_bad_moves=undo, random_state=seed).fit(X)
    assert moves > 0
    assert model.n_iter_ == pair(X, 16, seed)[0].n_iter_ + moves
    assert_allclose(model.cluster_centers_, centres)


@given(st.integers(0, 10**6), st.integers(1, 25), st.booleans(), st.booleans())
def test_it_starts_from_kmeans_and_never_costs_more(seed, k, whole, weighted):
    rng = np.random.default_rng(seed)
    X = (5 * rng.standard_t(2, size=(200, 2))).round(0 if whole else 9)
    weights = rng.integers(3, size=200) if weighted else None
    plain, improved = pair(X, k, seed, weights)
    assert_array_equal(improved.initial_centers_, plain.initial_centers_)
    assert improved.inertia_ <= plain.inertia_
    assert_array_equal(improved.predict(X), improved.labels_)
    assert len(set(improved.labels_)) == k


def solution_from(X, centres, weights=None):
    solution = Solution(lloyd_with_state(X, centres, weights)[1])
    solution.refresh()
    return solution


@given(st.integers(0, 10**6), st.integers(1, 3))
def test_a_move_among_ties_and_weights_is_two_runs_of_lloyd(seed, features):
    rng = np.random.default_rng(seed)
    X, weights = rng.integers(12, size=(90, features)) * 1.0, rng.integers(3, size=90) * 1.0
    solution = solution_from(X, X[:6], weights)
    for i, j in rng.permutation(6).reshape(3, 2):
        two = np.column_stack(solution._local.nearest[:2])
        neighbours, expected = solution.survey.neighbours, solution.centres.copy()
        adjacent = neighbours[j] & neighbours[:, j] & ~np.isin(range(6), [i, j])
        target = rng.choice(np.flatnonzero(weights * (two == i).any(axis=1)).tolist() or [0])
        expected[j] = X[target]
        rows = (adjacent[two] | (two == j)).any(axis=1) & (weights > 0)
        labels = squared_distances(X[rows], expected).argmin(axis=1)
        for c in np.intersect1d(np.flatnonzero(adjacent), labels):
            expected[c] = np.average(X[rows][labels == c], 0, weights[rows][labels == c])
        rows, moving = (two == i).any(axis=1), np.isin(range(6), [i, j])
        if rows.any():
            expected = lloyd(X[rows], expected, weights=weights[rows], moving=moving).centres
            assert solution.p_k_means(i, j, target, only_if_cheaper=False)
            assert_array_equal(solution.centres, expected)


def test_a_table_in_several_chunks_is_surveyed_to_the_same_bits():
    X = np.random.default_rng(0).normal(size=(9000, 2))
    solution = solution_from(X, X[:16])
    assert len(solution._local.counts) > 1
    expected = survey(nearest_two(X, solution.centres), 16, None)
    for found, wanted in zip(solution.survey, expected, strict=True):
        assert_array_equal(found, wanted)


def test_a_short_table_gets_no_room_for_rows_that_it_lacks():
    X = np.random.default_rng(0).normal(size=(40, 30))
    assert solution_from(X, X[:3])._local.blocks.nbytes < 2 * X.nbytes


def test_a_move_reads_only_the_affected_points():
    X = np.array([0, 1, 2, 3, 100, 101, 130, 131, 1000, 1001, 1010, 1011.0])[:, None]
    centres = np.array([[0.5], [2.5], [115.5], [1000.5], [1010.5]])
    solution = solution_from(X, centres)
    X[8:] = 2.0  # These would drag a centre if they were read.
    assert solution.p_k_means(2, 0, 4, only_if_cheaper=True)
    assert sorted(solution.centres[:, 0]) == [1.5, 100.5, 130.5, 1000.5, 1010.5]
    assert solution.labels[8:].tolist() == [3, 3, 4, 4]


@pytest.mark.parametrize(
    ("name", "k", "low", "high"),
    [("letter", 26, 0.995, 1.0), ("wholesale", 3, 0.99, 1.0), ("mfccs", 10, 0.92, 0.98)],
)
def test_cost_ratios_on_the_papers_data(name, k, low, high, data_dir):
    X = load_named(name, data_dir).features
    costs = np.mean([[model.inertia_ for model in pair(X, k, seed)] for seed in range(10)], axis=0)
    assert low <= costs[1] / costs[0] <= high
