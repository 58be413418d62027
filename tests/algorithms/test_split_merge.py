import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_limits

from clusterbench import KMeans, SplitMergeKMeans
from clusterbench.algorithms.coreset import coreset
from clusterbench.errors import InputError
from tests.algorithms.samples import sample
from tests.kernels.lloyd_oracle import squared_distances

P = np.array([[0.0], [1], [10], [11], [20], [21]])
SAMPLED_ROWS = 40_000

both_efforts = pytest.mark.parametrize("effort", ["fast", "thorough"])


def fit(X, k, seed=0, weights=None, **params):
    return SplitMergeKMeans(k, random_state=seed, **params).fit(X, sample_weight=weights)


def assert_fixed_point(model, X, weights):
    table = squared_distances(X, model.cluster_centers_)
    assert_array_equal(model.labels_, table.argmin(axis=1))
    assert model.inertia_ == pytest.approx(weights @ table.min(axis=1))
    for cluster, centre in enumerate(model.cluster_centers_):
        own = weights * (model.labels_ == cluster)
        assert_allclose(centre, np.average(X, axis=0, weights=own), atol=1e-9)


@pytest.mark.parametrize(
    ("X", "k"),
    [(P, 3), (P + 1.7e12, 3), ((P + 1e5).astype(np.float32), 3), (np.r_[P, [[1e12]]], 4)],
)
@both_efforts
def test_every_seed_finds_the_three_pairs(X, k, effort):
    assert {fit(X, k, seed, effort=effort).inertia_ for seed in range(50)} == {1.5}


@pytest.mark.parametrize("seed", range(24))
@both_efforts
def test_the_result_is_a_fixed_point_of_lloyd(seed, effort):
    X, k = sample(seed)
    weights = np.random.default_rng(seed).choice([0, 0.5, 1, 30], len(X))
    assert_fixed_point(fit(X, k, seed, effort=effort), X, np.ones(len(X)))
    assert_fixed_point(fit(X, k, seed, weights, effort=effort), X, weights)


@pytest.mark.parametrize("seed", range(12))
@both_efforts
def test_scale_and_offset_change_no_label(seed, effort):
    X, k = sample(seed)
    labels = fit(X, k, seed, effort=effort).labels_
    for changed in (X * 1e-30, X * 1e20, X + 1e4):
        assert_array_equal(fit(changed, k, seed, effort=effort).labels_, labels)


def test_with_few_clusters_and_outliers_it_does_as_well_as_ten_restarts():
    rng = np.random.default_rng(0)
    ratios = [
        SplitMergeKMeans(3, random_state=seed).fit(X).inertia_
        / KMeans(3, n_init=10, random_state=seed).fit(X).inertia_
        for seed, X in enumerate(rng.lognormal(0, 1.4, (200, 500, 3)))
    ]
    assert np.mean(ratios) <= 1


def test_it_finds_the_blobs_that_kmeans_misses():
    grid = 7.0 * np.indices((8, 8)).reshape(2, -1).T
    X, _ = make_blobs(3200, centers=grid, random_state=0)
    best = KMeans(64, init=grid).fit(X).inertia_
    assert KMeans(64, random_state=0).fit(X).inertia_ > 1.02 * best
    assert max(fit(X, 64, seed).inertia_ for seed in range(5)) < 1.0001 * best


@pytest.mark.parametrize(
    ("name", "k", "best"),
    [("s3", 15, 1.688957e13), ("s4", 15, 1.570314e13), ("a3", 50, 2.893742e10)],
)
def test_thorough_reaches_the_best_known_cost(data_dir, name, k, best):
    X = np.loadtxt(data_dir / "sipu" / f"{name}.data.gz")
    costs = [fit(X, k, seed, effort="thorough").inertia_ for seed in range(5)]
    assert np.mean(costs) == pytest.approx(best, rel=1e-4)


def test_thorough_finds_the_proven_optimum_of_ruspinis_points(data_dir):
    X = np.loadtxt(data_dir / "mssc" / "ruspini.data.gz")
    assert_allclose([fit(X, 8, seed, effort="thorough").inertia_ for seed in range(10)], 6149.63902)


def test_thorough_matches_hg_means_where_islands_agree_on_a_worse_cost(data_dir):
    X = np.loadtxt(data_dir / "mssc" / "page.data.gz")
    costs = [fit(X, 50, seed, effort="thorough").inertia_ for seed in range(10)]
    assert np.mean(costs) <= 1.0001 * 416_318_840.87


@pytest.mark.parametrize("seed", range(4))
def test_thorough_finds_the_optimum_of_weighted_rows_on_a_line(seed):
    rng = np.random.default_rng(seed)
    x, weights, k = np.sort(rng.random(120)), rng.lognormal(size=120), 14
    # On a line clusters are runs, so dynamic programming finds the optimum.
    mass, total, squares = (np.r_[0, np.cumsum(weights * x**power)] for power in range(3))
    first, stop = np.triu_indices(len(mass), 1)
    runs = np.full((len(mass), len(mass)), np.inf)
    runs[first, stop] = squares[stop] - squares[first]
    runs[first, stop] -= (total[stop] - total[first]) ** 2 / (mass[stop] - mass[first])
    best = runs[0]
    for _ in range(k - 1):
        best = (best[:, np.newaxis] + runs).min(axis=0)
    model = fit(x[:, np.newaxis], k, seed, weights, effort="thorough")
    assert model.inertia_ == pytest.approx(best[-1])


@pytest.mark.parametrize("apart", [0, 1e10])
def test_thorough_never_costs_more_than_fast(apart):
    """float32, which guides the thorough search, cannot see within groups so far apart."""
    X = np.random.default_rng(0).normal(size=(150, 4))
    X[::2] += apart
    for seed in range(3):
        model = fit(X, 12, seed, effort="thorough")
        assert len(set(model.labels_)) == 12
        assert model.inertia_ <= fit(X, 12, seed).inertia_


def test_thorough_gives_the_same_on_any_number_of_threads():
    X = np.random.default_rng(0).normal(size=(6000, 8))
    model = fit(X, 120, effort="thorough")
    with threadpool_limits(1):
        alone = fit(X, 120, effort="thorough")
    assert_array_equal(alone.cluster_centers_, model.cluster_centers_)


def test_thorough_searches_a_sample_of_a_large_table():
    rng = np.random.default_rng(0)
    X, weights = rng.lognormal(size=(4 * SAMPLED_ROWS, 2)), rng.random(4 * SAMPLED_ROWS)
    model = fit(X, 3, weights=weights, effort="thorough")
    assert_fixed_point(model, X, weights)
    assert model.inertia_ <= fit(X, 3, weights=weights).inertia_


def test_a_sampled_search_ends_on_all_the_rows_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(SAMPLED_ROWS, 3)), rng.choice([0, 1.0, 5], SAMPLED_ROWS)
    model = fit(X, 6, weights=weights)
    assert_fixed_point(model, X, weights)
    with threadpool_limits(1):
        assert_array_equal(fit(X, 6, weights=weights).cluster_centers_, model.cluster_centers_)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_sampled_search_misses_no_rare_row(weighted):
    X, weights = np.zeros((SAMPLED_ROWS, 1)), np.zeros(SAMPLED_ROWS)
    X[1:7], weights[:7] = P + 100, 1
    for seed in range(5):
        assert fit(X, 4, seed, weights if weighted else None).inertia_ == 1.5


def test_a_coreset_of_heavy_tailed_rows_keeps_their_cost():
    rng = np.random.default_rng(0)
    X, centres = rng.standard_t(1.5, (SAMPLED_ROWS, 2)), rng.normal(size=(5, 2))
    rows, weights = coreset(X, None, 5, 4000, rng)
    assert len(rows) < 4400
    cost = squared_distances(X, centres).min(axis=1).sum()
    assert weights @ squared_distances(rows, centres).min(axis=1) == pytest.approx(cost, rel=0.05)


@pytest.mark.parametrize("effort", ["thorugh", None, ["fast"]])
def test_a_wrong_effort_is_refused_before_any_data(effort):
    with pytest.raises(InputError, match="effort"):
        SplitMergeKMeans(effort=effort).check_params()
    with pytest.raises(InputError, match="effort"):
        fit(P, 3, effort=effort)
