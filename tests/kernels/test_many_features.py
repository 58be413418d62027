"""The shortcuts that only many centres on many features take."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2_contingency
from sklearn import cluster
from threadpoolctl import threadpool_limits

from clusterbench import KMeans
from clusterbench.kernels.distances.nearest import nearest_two
from clusterbench.kernels.kmeans.lloyd import cheapest_lloyd, lloyd
from clusterbench.kernels.kmeans.plus_plus import d2_sample
from clusterbench.kernels.kmeans.plus_plus_pooled import pooled_d2_sample
from tests.kernels.lloyd_oracle import squared_distances

KINDS = ["normal", "curve", "heavy tails", "far clumps", "ties"]


def table(kind, n, features):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(n, features))
    return {
        "normal": noise,
        "curve": np.sin(np.sort(noise[:, :1], axis=0) * rng.normal(size=features)),
        "heavy tails": noise[:, :3] @ rng.normal(size=(3, features)) / rng.random((n, 1)),
        "far clumps": noise + 1e6 * noise[rng.integers(5, size=n)],
        "ties": (noise > 1.5) * 1.0,
    }[kind]


@pytest.mark.parametrize("kind", KINDS[:3])
def test_lloyd_gives_scikit_learns_labels(kind):
    X = table(kind, 1501, 257)
    ours, theirs = lloyd(X, X[::11]), cluster.KMeans(137, init=X[::11], tol=0).fit(X)
    assert_array_equal(ours.labels, theirs.labels_)
    assert ours.iterations == theirs.n_iter_


@pytest.mark.parametrize("scale", [1, 1e-90, 1e85])
@pytest.mark.parametrize("kind", KINDS)
def test_every_pass_labels_each_row_with_its_nearest_centre(kind, scale):
    X = table(kind, 2999, 200) * scale
    for passes in (1, 2, 3, 5, 8, 20):
        result = lloyd(X, X[::17], max_iter=passes)
        assert_array_equal(result.labels, nearest_two(X, result.centres).first)


def test_no_bound_outlives_its_start():
    X = table("curve", 500, 700)
    starts = np.random.default_rng(0).permutation(X)[:480].reshape(10, 48, 700)
    assert cheapest_lloyd(X, starts)[0].cost == min(lloyd(X, start).cost for start in starts)


@pytest.mark.parametrize("kind", KINDS)
def test_the_two_nearest_centres(kind):
    X = table(kind, 403, 35)
    centres, rows = X[::3], np.arange(402, 0, -2)
    squared = squared_distances(X[rows], centres)
    first, second, *to_both = nearest_two(X, centres, rows)
    assert_array_equal([first, second], squared.argsort(axis=1, kind="stable").T[:2])
    assert_allclose(to_both, np.sort(squared, axis=1).T[:2], rtol=1e-12)


@pytest.mark.parametrize("trials", [1, 2])
def test_pooled_seeding_has_the_distribution_of_plain_seeding(trials):
    rng = np.random.default_rng(0)
    # The far rows come first. The last two centres share a pool, whose odds the first changes.
    X = np.pad([[0.0], [1], [2.2], [3.7], [7], [7.6], [100], [200]], [(0, 0), (0, 17)])
    weights, runs = np.array([1, 2, 1, 0.5, 1, 3, 1, 1]), 3000
    pooled = [pooled_d2_sample(X, weights, 5, trials, rng) for _ in range(runs)]
    plain = d2_sample(X, weights, rng.random((runs, 5, trials)))
    counts = [Counter(tuple(rows[-2:]) for rows in starts) for starts in (pooled, plain)]
    common = [pair for pair, count in (counts[0] + counts[1]).items() if count > 20]
    assert chi2_contingency([[its[pair] for pair in common] for its in counts]).pvalue > 1e-3


@pytest.mark.parametrize("kind", KINDS)
def test_pooled_seeding_costs_as_much_as_scikit_learns(kind):
    X, rng = table(kind, 3001, 96), np.random.default_rng(0)
    ours = [X[pooled_d2_sample(X, None, 60, 6, rng)] for _ in range(4)]
    theirs = [cluster.kmeans_plusplus(X, 60, random_state=seed)[0] for seed in range(4)]
    costs = [sum(nearest_two(X, start).to_first.sum() for start in its) for its in (ours, theirs)]
    assert costs[0] == pytest.approx(costs[1], rel=0.1)


def test_pooled_seeding_takes_each_distinct_row_of_positive_weight_once():
    X = np.tile(table("far clumps", 50, 64), (9, 1))
    weights = (np.arange(450) % 50 < 40) * 1.0
    rows = pooled_d2_sample(X, weights, 45, 3, np.random.default_rng(0))
    assert sorted(rows[:40] % 50) == list(range(40))
    assert len(rows) == 45


def test_neither_threads_nor_float32_change_a_fit():
    X = table("normal", 4500, 256).astype(np.float32)
    model = KMeans(128, max_iter=8, random_state=0)
    centres = model.fit(X).cluster_centers_
    with threadpool_limits(1):
        assert_array_equal(model.fit(X.astype(float)).cluster_centers_, centres)
