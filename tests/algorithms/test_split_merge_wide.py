"""Split-merge with many features and clusters, where it starts from merged pieces."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clusterbench import KMeans, SplitMergeKMeans
from clusterbench.algorithms.split_merge_search import _most_rows_are_torn
from clusterbench.kernels.kmeans.lloyd import KMeansResult

K = 64
TORN = np.random.default_rng(0).normal(size=(1500, 64))


@pytest.mark.parametrize("weights", [None, np.arange(1500) % 3])
def test_torn_rows_end_at_a_fixed_point_well_below_restarts(weights):
    model = SplitMergeKMeans(K, random_state=0).fit(TORN, sample_weight=weights)
    again = KMeans(K, init=model.cluster_centers_).fit(TORN, sample_weight=weights)
    assert_array_equal(again.labels_, model.labels_)
    assert_allclose(again.cluster_centers_, model.cluster_centers_)
    restarts = KMeans(K, n_init=10, random_state=0).fit(TORN, sample_weight=weights)
    assert model.inertia_ < 0.98 * restarts.inertia_


def test_rows_count_as_torn_in_small_clusters_too():
    """Their own means are much the nearest, but only as each row is a tenth of its cluster."""
    k = len(TORN) // 10
    model = SplitMergeKMeans(k, random_state=0).fit(TORN)
    clustering = KMeansResult(model.labels_, model.cluster_centers_, 0, model.inertia_)
    assert _most_rows_are_torn(TORN, None, clustering)


def test_far_rows_among_torn_ones_get_clusters_of_their_own():
    table = TORN.copy()
    table[:10] *= 1e6
    labels = SplitMergeKMeans(K, random_state=0).fit_predict(table)
    assert_array_equal(np.bincount(labels)[labels[:10]], 1)


@pytest.mark.parametrize("spread", [0, 0.1])
def test_unequal_blobs_are_all_found(spread):
    truth = np.repeat(np.arange(K), np.arange(K) // 2 + 1)
    labels = SplitMergeKMeans(K, random_state=0).fit_predict(
        TORN[truth] + spread * TORN[-len(truth) :]
    )
    assert len(set(labels)) == len(set(zip(labels, truth, strict=True))) == K
