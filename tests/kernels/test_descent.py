import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clusterbench.kernels.kmeans.cheapest_merges import merge_cheapest
from clusterbench.kernels.kmeans.descent import descend, new_table, regroup
from tests.algorithms.samples import sample
from tests.kernels.lloyd_oracle import squared_distances


def plain_merges(centres, masses, k):
    while len(centres) > k:
        prices = squared_distances(centres, centres) / np.add.outer(1 / masses, 1 / masses)
        np.fill_diagonal(prices, np.inf)
        pair = list(np.unravel_index(prices.argmin(), prices.shape))
        merged = np.average(centres[pair], axis=0, weights=masses[pair])
        centres = np.vstack([np.delete(centres, pair, axis=0), merged])
        masses = np.append(np.delete(masses, pair), masses[pair].sum())
    return centres


@pytest.mark.parametrize("count", [2, 16, 17, 70])
def test_the_cheapest_pair_is_always_merged(count):
    rng = np.random.default_rng(count)
    centres, masses = rng.normal(size=(count, 3)), rng.lognormal(size=count)
    for k in (1, count // 2, count):
        merged, expected = merge_cheapest(centres, masses, k), plain_merges(centres, masses, k)
        assert_allclose(np.unique(merged, axis=0), np.unique(expected, axis=0))


def test_empty_clusters_go_first_but_k_are_left():
    centres, masses = np.array([[90.0], [5], [5], [6]]), np.array([0.0, 2, 2, 1])
    assert_array_equal(merge_cheapest(centres, masses, 2), [[5], [6]])
    assert_array_equal(merge_cheapest(centres, masses, 4), [[5], [5], [6], [90]])


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-80, 0), (1e80, 0), (1, 1e9)])
def test_rows_go_to_their_nearest_centre_at_any_scale(scale, offset):
    X = np.random.default_rng(0).normal(size=(300, 5)) * scale + offset
    labels, _, masses = regroup(new_table(X, None), X[:9])
    assert_array_equal(labels, squared_distances(X, X[:9]).argmin(axis=1))
    assert_array_equal(masses, np.bincount(labels))


@pytest.mark.parametrize("seed", range(10))
def test_a_descent_gives_its_true_means_and_cost(seed):
    X, k = sample(seed, most_rows=120)
    weights = np.random.default_rng(seed).choice([0.5, 1, 3], len(X))
    labels, means, _, cost = descend(new_table(X, weights), X[:k])
    for cluster, mean in enumerate(means):
        own = weights * (labels == cluster)
        assert_allclose(mean, np.average(X, axis=0, weights=own), atol=1e-9)
    assert cost == pytest.approx(weights @ ((X - means[labels]) ** 2).sum(axis=1))


def test_a_descent_ends_where_no_single_transfer_pays():
    X = np.random.default_rng(0).normal(size=(200, 10))
    labels, means, _, cost = descend(new_table(X, None), X[:20])
    sizes, table, own = np.bincount(labels), squared_distances(X, means), np.eye(20)[labels] > 0
    saved = table[own] * (sizes / np.maximum(sizes - 1, 1))[labels]
    spent = np.where(own, np.inf, table * sizes / (sizes + 1)).min(axis=1)
    assert (saved - spent).max() < 1e-5 * cost
