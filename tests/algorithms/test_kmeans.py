import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clusterbench import KMeans
from clusterbench.datasets.named import load_named
from clusterbench.kernels.kmeans.plus_plus import d2_sample

P = np.array([[0.0], [1], [10], [11], [20], [21]])
X = np.random.default_rng(0).normal(size=(2000, 5))


def assert_same_as_scikit_learn(X, start, weights=None, **options):
    options = {"init": start, "max_iter": 10_000, "tol": 0} | options
    ours = KMeans(len(start), **options).fit(X, sample_weight=weights)
    theirs = cluster.KMeans(len(start), **options).fit(X, sample_weight=weights)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-8)
    assert ours.n_iter_ == theirs.n_iter_
    return ours, theirs


@pytest.mark.parametrize(("name", "k"), [("letter", 26), ("mfccs", 10), ("segment", 7)])
def test_real_data_gives_scikit_learns_labels(name, k, data_dir):
    X = load_named(name, data_dir).features
    # The jitter avoids exact ties, which scikit-learn breaks by rounding.
    start = X[:k] + np.random.default_rng(0).normal(0, 1e-6, (k, X.shape[1]))
    ours, theirs = assert_same_as_scikit_learn(X, start)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize("shape", [(20_000, 2, 100), (9000, 8, 40), (2000, 130, 20)])
def test_generated_data_gives_scikit_learns_labels(shape):
    X = np.random.default_rng(0).random(shape[:2])
    assert_same_as_scikit_learn(X, X[: shape[2]])


@pytest.mark.parametrize("options", [{"max_iter": 3}, {"tol": 1e-3}])
def test_early_stops_are_scikit_learns(options):
    assert_same_as_scikit_learn(X, X[:7], **options)


def test_weights_transform_and_score_are_scikit_learns():
    weights = np.random.default_rng(1).random(len(X))
    ours, theirs = assert_same_as_scikit_learn(X, X[:7], weights)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert_allclose(ours.transform(X + 1), theirs.transform(X + 1))
    assert ours.score(X, None, weights) == pytest.approx(theirs.score(X, None, weights))


def some_rows(X, n_clusters, random_state):
    return X[random_state.randint(len(X), size=n_clusters)]


@pytest.mark.parametrize("n_init", ["auto", 3])
def test_a_callable_start_gives_scikit_learns_labels(n_init):
    options = {"init": some_rows, "n_init": n_init, "random_state": 4, "algorithm": "elkan"}
    assert_same_as_scikit_learn(X, X[:7], **options)


def test_a_callable_start_can_draw_from_a_generator():
    one, other = (KMeans(7, init=some_rows, random_state=np.random.default_rng(1)) for _ in "ab")
    assert_array_equal(one.fit(X).initial_centers_, other.fit(X).initial_centers_)


@pytest.mark.parametrize(
    ("init", "starts"), [("random", 10), (some_rows, 10), ("k-means++", 1), (X[:4], 1)]
)
def test_auto_counts_starts_as_scikit_learn_does_and_verbose_tells(init, starts, capsys):
    KMeans(4, init=init, n_init="auto").fit(X)
    assert not capsys.readouterr().out
    model = KMeans(4, init=init, n_init="auto", verbose=1).fit(X)
    told = f"Best of {starts} start(s): {model.n_iter_} passes, inertia {model.inertia_}\n"
    assert capsys.readouterr().out == told


def test_every_argument_of_scikit_learns_is_taken():
    table = X.copy()
    KMeans(**cluster.KMeans(copy_x=False).get_params()).fit(table)
    assert_array_equal(table, X)


def test_whole_weights_act_as_repeats():
    weights = np.random.default_rng(1).integers(4, size=len(X))
    weighted = KMeans(7, init=X[:7]).fit(X, sample_weight=weights)
    repeated = KMeans(7, init=X[:7]).fit(X.repeat(weights, axis=0))
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    assert_array_equal(weighted.predict(X), weighted.labels_)


def test_it_stands_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), KMeans(2)).set_output(transform="pandas")
    table = pipeline.fit_transform(pd.DataFrame(X, columns=list("abcde")))
    assert list(table) == ["kmeans0", "kmeans1"]


@pytest.mark.parametrize("init", ["random", "k-means++", "greedy-k-means++"])
def test_the_winning_start_is_kept(init):
    once, best = (KMeans(9, init=init, n_init=n, random_state=0).fit(X) for n in (1, 20))
    assert best.inertia_ < once.inertia_
    assert all(centre in X.tolist() for centre in best.initial_centers_.tolist())
    assert_array_equal(KMeans(9, init=best.initial_centers_).fit(X).labels_, best.labels_)


@pytest.mark.parametrize(
    ("table", "start"),
    [
        (P + 1.7e12, P[::2] + 1.7e12),
        ((P + 1e5).astype(np.float32), P[::2] + 1e5),
        (np.r_[P, [[1e12]]], [[0], [10], [20], [1e12]]),
        (P, [[0], [1], [1000]]),
    ],
    ids=["timestamps", "float32", "outlier", "empty cluster"],
)
def test_a_good_start_reaches_the_best_cost(table, start):
    assert KMeans(len(start), init=start).fit(table).inertia_ == 1.5


@pytest.mark.parametrize("features", [3, 40])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e4), (1e-42, 0), (1e36, 3e38)])
def test_float32_gives_the_bits_of_its_float64_copy(features, scale, offset):
    table = np.random.default_rng(0).normal(offset, scale, (700, features)).astype(np.float32)
    single, double = (KMeans(7, random_state=0).fit(t) for t in (table, table.astype(float)))
    for name in ("labels_", "cluster_centers_", "initial_centers_", "inertia_", "n_iter_"):
        assert_array_equal(getattr(single, name), getattr(double, name), strict=True)


@pytest.mark.parametrize("rows", [3, 300_000])
@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (-np.inf, "inf"), (2e100, "scale")])
def test_predict_names_a_bad_value_in_the_last_row(rows, value, cause):
    table = np.zeros((rows, 1))
    table[-1] = value
    with pytest.raises(ValueError, match=f"{cause}.* at row {rows - 1},"):
        KMeans(3).fit(P).predict(table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"init": "kmeans++"}, r"did you mean 'k-means\+\+'"),
        ({"init": [[0], [1]]}, r"shape \(3, 1\)"),
        ({"init": [[0], [1], [np.nan]]}, "init contains NaN at row 2"),
        ({"n_init": 0}, "n_init"),
        ({"n_init": "Auto"}, "n_init must be a whole number or 'auto'"),
        ({"init": lambda X, k, random_state: X[:2]}, r"init must return .* shape \(3, 1\)"),
        ({"init": lambda X, k, random_state: X[:3] + np.inf}, "init contains infinity"),
        ({"init": lambda X, k, random_state: X[:3], "random_state": -1}, "random_state"),
        ({"algorithm": "elkann"}, "did you mean 'elkan'"),
        ({"copy_x": "no"}, "copy_x"),
        ({"verbose": -1}, "verbose"),
        ({"max_iter": 2.5}, "max_iter"),
        ({"tol": -1}, "tol"),
        ({"random_state": "x"}, "random_state"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        KMeans(3, **options).fit(P)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1, -1, 1, 1, 1], "negative at row 2"),
        ([1, 1, 0, 0, 0, 0], "2 distinct rows of positive weight"),
        ([1e300] * 6, "scale"),
    ],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(ValueError, match=message):
        KMeans(3).fit(P, sample_weight=weights)


def test_columns_of_zeros_change_no_choice_between_equally_good_candidates():
    table = np.random.default_rng(0).standard_t(2, (300, 12))
    draws = np.random.default_rng(0).random((50, 60, 6))
    wide = np.pad(table, [(0, 0), (0, 20)])
    assert_array_equal(d2_sample(wide, None, draws), d2_sample(table, None, draws))
