import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clusterbench.kernels.kmeans.hartigan import transfer
from clusterbench.kernels.kmeans.lloyd import lloyd
from clusterbench.kernels.kmeans.split_merge import draw_members, merge_down
from tests.algorithms.samples import sample
from tests.kernels.lloyd_oracle import squared_distances


def weighted_sample(seed):
    X, k = sample(seed, most_rows=120)
    weights = np.random.default_rng(seed).choice([0, 0.5, 1, 3], len(X))
    return X, weights, lloyd(X, X[:k], weights=weights)


@pytest.mark.parametrize("seed", range(10))
def test_members_are_drawn_by_their_cost(seed):
    X, weights, clustering = weighted_sample(seed)
    draws = np.random.default_rng(seed).random(len(clustering.centres))
    costs, rows = draw_members(X, weights, clustering, draws)
    for cluster, centre in enumerate(clustering.centres):
        own = weights * (clustering.labels == cluster) * ((X - centre) ** 2).sum(axis=1)
        assert costs[cluster] == pytest.approx(own.sum())
        drawn = own.cumsum().searchsorted(draws[cluster] * own.sum(), side="right")
        assert rows[cluster] == (drawn if own.any() else -1)


def test_merging_weighs_distance_by_mass():
    centres = np.array([[0.0], [1], [10], [14]])
    assert_allclose(merge_down(centres, np.array([1, 3, 1, 1]), 3), [[0.75], [10], [14]])
    assert_allclose(merge_down(centres, np.array([100, 100, 1, 3]), 3), [[0], [1], [13]])


def test_empty_and_coincident_clusters_merge_first():
    centres = np.array([[5.0], [5], [5], [6], [90], [91]])
    assert_array_equal(merge_down(centres, np.array([2, 2, 2, 1, 0, 0]), 2), [[5], [6]])


@pytest.mark.parametrize("k", [1, 2, 17, 40])
def test_merging_leaves_k_centres_and_loses_no_mass(k):
    rng = np.random.default_rng(k)
    centres, masses = rng.normal(size=(40, 3)), rng.random(40)
    merged = merge_down(centres, masses, k)
    assert len(np.unique(merged, axis=0)) == k
    if k == 1:
        assert_allclose(merged[0], np.average(centres, axis=0, weights=masses))


def test_a_transfer_leaves_a_fixed_point_of_lloyd():
    X, means = np.array([[0.0], [4], [7]]), np.array([[2.0], [7]])
    assert_array_equal(lloyd(X, means).centres, means)
    moved, saved = transfer(X, None, means)
    assert_allclose(moved, [[0], [5.5]])
    assert saved == pytest.approx(8 - 4.5)


@pytest.mark.parametrize("seed", range(20))
def test_transfers_save_at_least_what_they_claim(seed):
    X, weights, clustering = weighted_sample(seed)
    means, saved = transfer(X, weights, clustering.centres)
    cost = weights @ squared_distances(X, means).min(axis=1)
    assert cost <= (clustering.cost - saved) * (1 + 1e-12)
    assert (saved > 0) == (not np.array_equal(means, clustering.centres))


@pytest.mark.parametrize("k", [1, 20])
def test_a_central_cluster_takes_in_its_many_neighbours(k):
    lengths = np.linspace(1, 1.2, 200)
    centres, masses = np.vstack([np.diag(lengths), np.zeros(200)]), np.r_[np.ones(200), 1000]
    taken = 201 - k
    central = np.r_[lengths[:taken], np.zeros(k - 1)] / (1000 + taken)
    merged = merge_down(centres, masses, k)
    expected = np.vstack([central, centres[taken:200]])
    np.testing.assert_allclose(merged[np.argsort(merged.sum(axis=1))], expected, atol=1e-15)
