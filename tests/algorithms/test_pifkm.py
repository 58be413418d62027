import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs

from clusterbench import KMeans, PIFKMeans
from clusterbench.datasets.named import load_named
from tests.kernels.lloyd_oracle import plain_lloyd, squared_distances, true_cost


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


def assert_takes_the_papers_steps(X, k, seed, undo):
    centres, moves = plain_pifkm(X, k, seed, undo)
    kmeans = KMeans(k, init="random", random_state=seed).fit(X)
    model = PIFKMeans(k, undo_bad_moves=undo, random_state=seed).fit(X)
    assert moves > 0
    assert model.n_iter_ == kmeans.n_iter_ + moves
    assert_allclose(model.cluster_centers_, centres)


@pytest.mark.parametrize("undo", [True, False])
@pytest.mark.parametrize(("seed", "rows"), list(enumerate([500] * 6 + [9000])))
def test_it_takes_the_papers_steps(seed, rows, undo):
    X = make_blobs(rows, 2 + seed % 2, centers=16, center_box=(-20, 20), random_state=seed)[0]
    assert_takes_the_papers_steps(X, 16, seed, undo)


@pytest.mark.parametrize("undo", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_it_takes_them_among_ties_too(seed, undo):
    X = make_blobs(400, 2, centers=16, center_box=(-20, 20), random_state=seed)[0].round()
    assert_takes_the_papers_steps(X, 16, seed, undo)


@pytest.mark.parametrize("seed", [0, 15, 43])
def test_it_takes_them_where_marks_and_strong_neighbours_decide(seed):
    """Blobs seldom call on the rules of steps 5 and 8. In these tables each changes a move."""
    X = np.random.default_rng(seed).standard_t(2, size=(300, 2))
    assert_takes_the_papers_steps(X, 20, seed, undo=True)


def test_a_spare_centre_moves_to_a_cluster_that_needs_it():
    """k-means often ends with two centres in one of these groups, and one across two others."""
    X = (np.array([[0], [1000], [1100], [2000], [2100], [3000]]) + np.arange(4.0)).reshape(-1, 1)
    costs = np.array([[model.inertia_ for model in pair(X, 6, seed)] for seed in range(30)])
    kmeans_finds_them, pifkm_finds_them = np.count_nonzero(costs == 6 * 5, axis=0)
    assert pifkm_finds_them > kmeans_finds_them + 10


def test_it_starts_from_kmeans_and_never_costs_more():
    rng, cheaper = np.random.default_rng(0), 0
    for seed in range(50):
        k = 1 + seed // 2
        X = (5 * rng.standard_t(2, size=(200, 2))).round(rng.choice([0, 9]))
        plain, improved = pair(X, k, seed, rng.integers(3, size=200) if seed % 2 else None)
        assert_array_equal(improved.initial_centers_, plain.initial_centers_)
        assert improved.inertia_ <= plain.inertia_
        assert_array_equal(improved.predict(X), improved.labels_)
        assert len(set(improved.labels_)) == k
        cheaper += improved.inertia_ < plain.inertia_
    assert cheaper > 25


def test_rows_without_weight_move_no_centre():
    X = make_blobs(600, 2, centers=16, center_box=(-20, 20), random_state=0)[0]
    weights = np.arange(600) % 3
    plain, improved = pair(X, 16, 0, weights)
    assert improved.inertia_ < plain.inertia_
    X[weights == 0] += 5
    assert_array_equal(pair(X, 16, 0, weights)[1].cluster_centers_, improved.cluster_centers_)


@pytest.mark.parametrize("undo", [True, False])
def test_inertia_is_right_under_extreme_weights_and_outliers(undo):
    moved = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X = (rng.normal(size=(80, 2)) + 8 * rng.integers(6, size=(80, 2))).round(seed % 4)
        X[:4] *= 10.0 ** rng.uniform(5, 30, (4, 1))
        weights = 10.0 ** rng.uniform(-20, 20, 80)
        kmeans = KMeans(10, init="random", random_state=seed).fit(X, sample_weight=weights)
        model = PIFKMeans(10, undo_bad_moves=undo, random_state=seed).fit(X, sample_weight=weights)
        for fit in (kmeans, model):
            assert fit.inertia_ == pytest.approx(true_cost(X, fit.labels_, weights))
        moved += model.inertia_ != kmeans.inertia_
    assert moved > 10


@pytest.mark.parametrize(
    ("name", "k", "low", "high"), [("letter", 26, 0.995, 1.0), ("mfccs", 10, 0.92, 0.98)]
)
def test_cost_ratios_on_the_papers_data(name, k, low, high, data_dir):
    X = load_named(name, data_dir).features
    costs = np.mean([[model.inertia_ for model in pair(X, k, seed)] for seed in range(10)], axis=0)
    assert low <= costs[1] / costs[0] < high
