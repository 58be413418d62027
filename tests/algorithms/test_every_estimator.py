"""What every estimator owes its user on hard input. A new one joins `ESTIMATORS`.

HDBSCAN takes no k, so it meets these inputs in its own tests.
"""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from clusterbench import (
    Agglomerative,
    AnyShapeClustering,
    DissimilarityKMeans,
    GraphPyramid,
    IKMeansMinusPlus,
    KMeans,
    MedianSplitKMeans,
    MinMaxKMeans,
    PIFKMeans,
    SplitMergeKMeans,
)
from tests.kernels.lloyd_oracle import true_cost

ESTIMATORS = {
    "kmeans": KMeans(init="random"),
    "kmeans++": KMeans(init="k-means++"),
    "greedy-kmeans++": KMeans(),
    "pifkm": PIFKMeans(),
    "pifkm-literal": PIFKMeans(undo_bad_moves=False),
    "any-shape": AnyShapeClustering(),
    "pyramid": GraphPyramid(),
    "pyramid-fallback": GraphPyramid(merge="fallback"),
    "split-merge": SplitMergeKMeans(),
    "split-merge-thorough": SplitMergeKMeans(effort="thorough"),
    "dissimilarity": DissimilarityKMeans(),
    "ccia": KMeans(init="ccia"),
    "kd-tree": KMeans(init="kd-tree"),
    **{
        linkage: Agglomerative(linkage=linkage)
        for linkage in ("ward", "single", "complete", "average", "median", "centroid")
    },
    "cao-stand-in": MedianSplitKMeans(),
    "minmax": MinMaxKMeans(),
    "ikmeans-+": IKMeansMinusPlus(),
}

P = np.array([[0.0], [1], [10], [11], [20], [21]])
GRID = np.indices((12, 12)).reshape(2, -1).T.astype(float)
WHOLE = np.random.default_rng(0).integers(1000, size=(120, 3))


@pytest.fixture(params=ESTIMATORS)
def make(request):
    def make(k):
        model = clone(ESTIMATORS[request.param]).set_params(n_clusters=k)
        return model.set_params(random_state=0) if "random_state" in model.get_params() else model

    return make


def test_scikit_learns_checks(make):
    reason = "a random start depends on the rows' order, as in scikit-learn's KMeans"
    expected = {"check_sample_weight_equivalence_on_dense_data": reason}
    check_estimator(make(2), expected_failed_checks=expected, on_skip=None)


@pytest.mark.parametrize(
    ("X", "k"),
    [
        pytest.param(P + 1.7e12, 3, id="timestamps"),
        pytest.param((P + 1e5).astype(np.float32), 3, id="float32 with an offset"),
        pytest.param(np.r_[P, [[1e12]]], 4, id="outlier"),
        pytest.param(np.r_[[[1e20]], P], 4, id="huge outlier"),
        pytest.param(P, 1, id="one cluster"),
        pytest.param(P, 6, id="a cluster a row"),
        pytest.param(GRID, 7, id="grid"),
        pytest.param(np.r_[np.full((10_000, 2), 0.1), GRID[:20]], 5, id="copies"),
    ],
)
def test_k_clusters_come_back_with_their_true_cost(make, X, k):
    model = make(k).fit(X)
    assert sorted(set(model.labels_)) == list(range(k))
    if hasattr(model, "inertia_"):
        assert model.inertia_ == pytest.approx(true_cost(X.astype(float), model.labels_))
    if hasattr(model, "predict"):
        assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("name", ["ward", "split-merge"])
@pytest.mark.parametrize("X", [P + 1.7e12, (P + 1e5).astype(np.float32), np.r_[P, [[1e12]]]])
def test_ward_and_split_merge_find_the_best_cost_despite_large_numbers(name, X):
    labels = clone(ESTIMATORS[name]).set_params(n_clusters=len(X) - 3).fit_predict(X)
    assert true_cost(X.astype(float), labels) == 1.5


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 2**32 - 1), st.integers(12, 90), st.integers(1, 5), st.integers(1, 6))
def test_invariants_on_data_without_ties(make, seed, n, features, k):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, features)) * rng.uniform(0.1, 10, features)
    model = make(k).fit(X)
    assert sorted(set(model.labels_)) == list(range(k))
    if hasattr(model, "inertia_"):
        assert model.inertia_ == pytest.approx(true_cost(X, model.labels_))
    shifted = make(k).fit_predict(X + rng.uniform(-1000, 1000, features))
    assert adjusted_rand_score(shifted, model.labels_) == 1


@pytest.mark.parametrize("scale", [1e-30, 1e20])
def test_scale_changes_no_label(make, scale):
    assert_array_equal(make(3).fit_predict(P * scale), make(3).fit_predict(P))


@pytest.mark.parametrize(
    ("X", "k", "message"),
    [
        (P * 1e160, 3, "scale"),
        (P * 1e-170, 3, "scale"),
        ([[1], [1], [1], [5], [5]], 3, "k = 3 .* 2 distinct rows"),
        (P, 0, "n_clusters"),
        (P, 2.5, "n_clusters"),
        (P, 7, "k = 7 .*6 rows"),
        (np.empty((0, 2)), 2, "0 sample"),
        ([[0, 1], [2, 3], [4, np.nan]], 2, "NaN at row 2, column 1"),
        ([[0, 1], [-np.inf, 3], [4, 5]], 2, "infinity at row 1, column 0"),
    ],
)
def test_refusals_name_the_cause(make, X, k, message):
    with pytest.raises(ValueError, match=message):
        make(k).fit(X)


def test_parameters_are_checked_without_data(make):
    make(3).check_params()
    for name in make(3).get_params().keys() - {"random_state"}:
        with pytest.raises(ValueError, match=name):
            make(3).set_params(**{name: "nonsense"}).check_params()


def test_refitting_and_threads_change_nothing(make):
    X = np.random.default_rng(0).normal(size=(4000, 12))
    model = make(8).fit(X)
    labels, centres = model.labels_, getattr(model, "cluster_centers_", None)
    with threadpool_limits(1):
        model.fit(X)
    assert_array_equal(model.labels_, labels)
    assert_array_equal(getattr(model, "cluster_centers_", None), centres)


def test_the_form_of_the_table_changes_nothing(make):
    X = WHOLE.astype(float)
    expected = make(4).fit_predict(X)
    assert_array_equal(X, WHOLE)
    assert X.flags.writeable
    X.flags.writeable = False
    for table in (
        X,
        WHOLE,
        WHOLE.tolist(),
        np.asfortranarray(X),
        pd.DataFrame(X, columns=[*"abc"]),
    ):
        assert_array_equal(clone(make(4)).fit_predict(table), expected)
