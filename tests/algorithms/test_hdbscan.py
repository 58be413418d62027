import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from clusterbench import HDBSCAN
from tests.algorithms.hdbscan_oracle import core_distances, oracle_clusters
from tests.kernels.spanning_oracle import SHAPES, oracle_weights, sample

P = np.array([[0.0], [1], [10], [11], [20], [21]])


def clusters(labels):
    return {frozenset(np.flatnonzero(labels == label)) for label in set(labels) - {-1}}


def assert_same(ours, theirs):
    assert clusters(ours.labels_) == clusters(theirs.labels_)
    assert_allclose(ours.probabilities_, theirs.probabilities_, rtol=1e-8)


def scikit_learn_with_our_ties(X, min_samples, **params):
    """It gets the mutual reachabilities, with their ties broken, as plain distances."""
    distances = np.sqrt(oracle_weights(X, core_distances(X, min_samples)))
    np.fill_diagonal(distances, 0)
    return cluster.HDBSCAN(min_samples=1, metric="precomputed", copy=False, **params).fit(distances)


def test_scikit_learns_checks():
    check_estimator(HDBSCAN(), on_skip=None)


@pytest.mark.parametrize("shape", sorted(SHAPES.keys() - {"all scales"}))
@pytest.mark.parametrize("method", ["eom", "leaf"])
@pytest.mark.parametrize("epsilon", [0, 0.55])
def test_the_clusters_are_the_oracles(shape, method, epsilon):
    for n, features, size, min_samples in [(150, 2, 5, 5), (60, 4, 2, 1), (140, 3, 8, 3)]:
        X = sample(shape, n, features)
        labels = HDBSCAN(size, min_samples, method, epsilon).fit_predict(X)
        assert clusters(labels) == oracle_clusters(X, size, min_samples, method, epsilon)


@pytest.mark.parametrize("method", ["eom", "leaf"])
@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("shape", ["normal", "blobs", "heavy tails", "duplicates"])
def test_without_ties_the_result_is_scikit_learns(shape, method, single):
    """Up to two `min_samples`, core distances raise no edge."""
    options = {"cluster_selection_method": method, "allow_single_cluster": single}
    for seed, (n, size, min_samples) in enumerate([(300, 5, 1), (200, 12, 2), (30, 20, 2)]):
        X = sample(shape, n, 2, seed)
        theirs = cluster.HDBSCAN(size, min_samples, copy=True, **options).fit(X)
        assert_same(HDBSCAN(size, min_samples, **options).fit(X), theirs)


@pytest.mark.parametrize("method", ["eom", "leaf"])
@pytest.mark.parametrize("name", ["wut/x2", "fcps/chainlink", "uci/wine", "uci/wdbc", "wut/mk3"])
def test_on_real_sets_only_ties_differ_from_scikit_learn(data_dir, name, method):
    X = np.loadtxt(data_dir / "suite" / f"{name}.data.gz")
    for size in (5, 15):
        params = {"min_cluster_size": size, "cluster_selection_method": method}
        assert_same(HDBSCAN(**params).fit(X), scikit_learn_with_our_ties(X, size, **params))


@pytest.mark.parametrize("copies", [0, 40])
def test_clear_clusters_are_scikit_learns_whatever_the_ties(copies):
    """The copies lie apart. Within a blob their border would tie, and scikit-learn's sort settles
    that differently on different processors.
    """
    X = make_blobs(600, 3, centers=4, cluster_std=0.5, random_state=1)[0]
    X = np.r_[X, np.full((copies, 3), 20), [[90, 0, 0], [0, -90, 0]]]
    ours = HDBSCAN(25, 10).fit(X)
    assert_same(ours, cluster.HDBSCAN(25, 10, copy=True).fit(X))
    assert pd.unique(ours.labels_[ours.labels_ >= 0]).tolist() == [*range(4 + (copies > 0))]


@pytest.mark.parametrize("method", ["eom", "leaf"])
def test_a_single_cluster_holds_the_rows_within_epsilon(method):
    model = HDBSCAN(2, 1, method, cluster_selection_epsilon=12, allow_single_cluster=True)
    assert model.fit_predict(np.r_[P, [[32], [45]]]).tolist() == [0] * 7 + [-1]


def test_the_order_of_the_rows_changes_no_cluster():
    X, order = sample("blobs", 3000, 2), np.random.default_rng(0).permutation(3000)
    labels = HDBSCAN().fit_predict(X)
    assert clusters(HDBSCAN().fit_predict(X[order])) == clusters(labels[order])


@pytest.mark.parametrize("shape", ["blobs", "integer grid"])
@pytest.mark.parametrize("features", [2, 30])
def test_threads_change_nothing(shape, features):
    X = sample(shape, 5000, features)
    model = HDBSCAN().fit(X)
    with threadpool_limits(1):
        alone = HDBSCAN().fit(X)
    assert_array_equal(alone.labels_, model.labels_)
    assert_array_equal(alone.probabilities_, model.probabilities_)


@pytest.mark.parametrize(
    "X",
    [
        P + 1.7e12,
        (P + 1e5).astype(np.float32),
        P * 1e-30,
        P * 1e20,
        P.astype(int),
        P.tolist(),
        np.asfortranarray(np.c_[P, P]),
        np.broadcast_to(P, (6, 3)),
        pd.DataFrame(P, columns=["x"]),
    ],
)
def test_the_scale_and_the_form_of_the_table_change_nothing(X):
    assert HDBSCAN(2).fit_predict(X).tolist() == [0, 0, 1, 1, 2, 2]


def test_a_far_row_is_noise():
    assert HDBSCAN(2).fit_predict(np.r_[[[1e20]], P]).tolist() == [-1, 0, 0, 1, 1, 2, 2]


def test_many_copies_of_a_row_are_one_cluster():
    X, truth = make_blobs(400, centers=[[9, 9], [-9, 9]], random_state=0)
    model = HDBSCAN(20).fit(np.r_[np.full((10_000, 2), 0.1), X])
    assert adjusted_rand_score(model.labels_, np.r_[[2] * 10_000, truth]) == 1
    assert (model.probabilities_[:10_000] == 1).all()


def test_fewer_distinct_rows_than_min_samples():
    X = np.repeat([0.0, 1, 50, 52], [7, 6, 6, 6])[:, None]
    assert_same(HDBSCAN(10).fit(X), cluster.HDBSCAN(10, copy=True).fit(X))
    assert HDBSCAN(10).fit_predict(X).tolist() == [0] * 13 + [1] * 12


def test_rows_that_are_all_equal_are_noise_or_the_single_cluster():
    assert set(HDBSCAN().fit_predict(np.ones((300, 2)))) == {-1}
    assert set(HDBSCAN(allow_single_cluster=True).fit_predict(np.ones((300, 2)))) == {0}


@pytest.mark.parametrize(
    ("X", "size", "message"),
    [
        (P * 1e160, 2, "scale"),
        (P * 1e-170, 2, "scale"),
        (P, 7, "min_samples = 7 needs at least 7 rows"),
        (np.empty((0, 2)), 2, "0 sample"),
        ([[0, 1], [2, 3], [4, np.nan]], 2, "NaN at row 2, column 1"),
        ([[0, 1], [-np.inf, 3], [4, 5]], 2, "infinity at row 1, column 0"),
        (np.broadcast_to(0.0, (560_000, 13)), 5, "at most 554,700 rows of 13 features"),
        (np.zeros((10**6, 1)), 500, "min_samples may be at most 200, not 500"),
    ],
)
def test_refusals_name_the_cause(X, size, message):
    with pytest.raises(ValueError, match=message):
        HDBSCAN(size).fit(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, "nonsense") for name in HDBSCAN().get_params()),
        ("min_cluster_size", 1),
        ("min_samples", 0),
        ("cluster_selection_epsilon", -1),
        ("cluster_selection_epsilon", np.nan),
    ],
)
def test_parameters_are_checked_without_data(name, value):
    with pytest.raises(ValueError, match=name):
        HDBSCAN(**{name: value}).check_params()
