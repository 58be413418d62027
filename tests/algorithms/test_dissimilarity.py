import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from clusterbench import DissimilarityKMeans
from clusterbench.algorithms.dissimilarity import MAX_ROWS
from clusterbench.datasets.named import load_named
from clusterbench.errors import InputError
from clusterbench.kernels.distances import tau_radii
from tests.algorithms import dissimilarity_oracle as oracle
from tests.algorithms.samples import accuracy, sample


def assert_starts_as_defined(X, k):
    fit = DissimilarityKMeans(k).fit(X)
    tau, centres, outliers = oracle.start(X, k)
    assert fit.tau_ == tau
    assert_array_equal(fit.initial_centers_, X[centres])
    assert_array_equal(fit.outliers_, outliers)
    return fit


@pytest.mark.parametrize(
    ("name", "percent", "iterations", "outliers", "tau"),
    [("iris", 90.00, 3, 9, 24), ("seeds", 90.95, 7, 12, 54), ("wine", 70.22, 3, 12, 23)],
)
def test_gives_the_published_figures(request, tmp_path, name, percent, iterations, outliers, tau):
    data = load_named(name, request.getfixturevalue("data_dir") if name == "seeds" else tmp_path)
    fit = DissimilarityKMeans(3).fit(data.features)
    assert round(100 * accuracy(data.classes, fit.labels_), 2) == percent
    assert (fit.n_iter_, len(fit.outliers_), fit.tau_) == (iterations, outliers, tau)


@pytest.mark.parametrize("checkpoints", [3, tau_radii.CHECKPOINTS])
@pytest.mark.parametrize("seed", range(15))
def test_equals_the_oracle_however_loose_the_bounds(monkeypatch, seed, checkpoints):
    monkeypatch.setattr(tau_radii, "CHECKPOINTS", checkpoints)
    X, k = sample(seed, most_rows=900)
    if X.shape[1] == 1:  # On a line, neighbourhoods that meet in a row tie but for rounding.
        X = np.round(X * 1000)
    fit = assert_starts_as_defined(X, k)
    assert_array_equal(fit.labels_, oracle.dissimilarity_kmeans(X, k))


@pytest.mark.parametrize("seed", range(8))
def test_ties_go_to_the_first_row(monkeypatch, seed):
    monkeypatch.setattr(tau_radii, "CHECKPOINTS", 5)
    X = np.random.default_rng(seed).integers(0, 6, (300, 2 + seed % 3)).astype(float)
    assert_starts_as_defined(X, 2 + seed)


def test_a_failed_search_is_completed_with_far_rows_that_are_no_outliers():
    X = np.random.default_rng(0).random((120, 300))  # No two neighbourhoods are ever apart.
    fit = assert_starts_as_defined(X, 4)
    assert fit.tau_ == 30
    assert len(set(fit.labels_)) == 4
    assert not set(fit.initial_centers_[:, 0]) & set(X[fit.outliers_, 0])


def test_no_outliers_when_too_few_distinct_rows_would_be_left():
    fit = DissimilarityKMeans(3).fit(np.array([[0.0]] * 50 + [[5.0], [9.0]]))
    assert len(fit.outliers_) == 0
    assert sorted(np.bincount(fit.labels_)) == [1, 1, 50]


def test_the_start_ignores_units_and_constant_features():
    X, k = sample(3)
    other = np.column_stack([X * 1000.0 ** np.arange(X.shape[1]), np.full(len(X), 7.0)])
    one, two = DissimilarityKMeans(k).fit(X), DissimilarityKMeans(k).fit(other)
    assert one.tau_ == two.tau_
    assert_array_equal(one.outliers_, two.outliers_)


def test_holds_a_small_part_of_the_matrix():
    X = np.random.default_rng(0).random((6000, 12))
    DissimilarityKMeans(3).fit(X[:500])
    tracemalloc.start()
    DissimilarityKMeans(3).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 5


def test_refuses_too_many_rows():
    with pytest.raises(InputError, match="limited to 200,000 rows; X has 200,001"):
        DissimilarityKMeans(2).fit(np.zeros((MAX_ROWS + 1, 1)))
