"""What `any-shape` finds. `test_every_estimator.py` gives it the hard inputs."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits, load_wine, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from clusterbench import AnyShapeClustering
from clusterbench.datasets.suite import SuiteLoader


def fit(X, k):
    return AnyShapeClustering(k, random_state=0).fit(X)


def ari(X, known):
    labels = fit(X, known.max() + 1).labels_
    return adjusted_rand_score(known[known >= 0], labels[known >= 0])


def overlapping_blobs(n=1500):
    centres = np.array([[0, 0], [3.5, 0], [0, 3.5]])
    X, _ = make_blobs(n, centers=centres, random_state=0)
    return X, np.linalg.norm(X[:, None] - centres, axis=2).argmin(axis=1)


@pytest.mark.parametrize(
    ("X", "known"),
    [
        pytest.param(*make_circles(600, noise=0.05, factor=0.5, random_state=0), id="rings"),
        pytest.param(*make_moons(600, noise=0.06, random_state=0), id="chains"),
        pytest.param(
            *make_blobs([2000, 40, 40], centers=[[0, 0], [9, 0], [9, 8]], random_state=0),
            id="unequal",
        ),
        pytest.param(np.array([[0], [1], [10], [11], [20], [21]]), np.arange(6) // 2, id="tiny"),
    ],
)
def test_separate_shapes_are_found_whole(X, known):
    assert ari(X, known) == 1


@pytest.mark.parametrize("n", [1500, 20_000])
def test_overlapping_blobs_get_the_borders_of_the_mixture_that_made_them(n):
    X, nearest = overlapping_blobs(n)
    model = fit(X, 3)
    assert model.method_ == "mixture"
    assert adjusted_rand_score(nearest, model.labels_) > 0.95


@pytest.mark.parametrize(
    "draw", [overlapping_blobs, lambda: make_moons(600, noise=0.05, random_state=0)]
)
def test_outliers_capture_no_cluster(draw):
    X, known = draw()
    outliers = [[40, 40], [-30, 25], [0, -50]]
    assert ari(np.r_[X, outliers], np.r_[known, [-1] * 3]) > 0.9


def test_copies_and_near_copies_share_their_rows_cluster():
    X, known = make_moons(400, noise=0.05, random_state=0)
    near = X[:1] + np.arange(30)[:, None] * 1e-15
    assert ari(X.repeat(12, axis=0), known.repeat(12)) == 1
    assert ari(np.r_[X, near], np.r_[known, known[[0] * 30]]) == 1


def test_constant_columns_and_the_order_of_rows_change_nothing():
    X, _ = overlapping_blobs()
    labels = fit(X, 3).labels_
    assert_array_equal(fit(np.c_[X, np.full(len(X), 0.1)], 3).labels_, labels)
    assert adjusted_rand_score(fit(X[::-1], 3).labels_[::-1], labels) > 0.99


def test_threads_change_nothing_where_rounding_picks_the_principal_axes():
    X = np.eye(300)[np.random.default_rng(0).integers(300, size=260)]
    labels = fit(X, 33).labels_
    with threadpool_limits(1):
        assert_array_equal(fit(X, 33).labels_, labels)


def test_predict_follows_the_shapes_after_pickling():
    X, known = make_circles(1200, noise=0.05, factor=0.5, random_state=0)
    model = pickle.loads(pickle.dumps(fit(X[:600], 2)))
    assert adjusted_rand_score(known, model.predict(X)) == 1


def test_real_tables():
    """k-means has 0.67 and 0.37."""
    assert ari(*load_digits(return_X_y=True)) > 0.8
    assert ari(*load_wine(return_X_y=True)) > 0.6


@pytest.mark.parametrize("name", ["sipu/spiral", "sipu/unbalance", "wut/smile", "fcps/chainlink"])
def test_sets_of_the_suite(data_dir, name):
    data = SuiteLoader(data_dir).load(name)
    assert max(ari(data.features, known) for known in data.references) > 0.99


def test_limits_are_refused_at_once():
    with pytest.raises(ValueError, match="at most 1,000 clusters"):
        AnyShapeClustering(1001).check_params()
    with pytest.raises(ValueError, match="at most 250,000 rows of 64 features"):
        fit(np.zeros((250_001, 64)), 2)
