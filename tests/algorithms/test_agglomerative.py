import signal
import threading
import time
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from clusterbench import Agglomerative
from clusterbench.algorithms import agglomerative
from clusterbench.errors import InputError
from tests.algorithms.linkage_oracle import UPDATES, agglomerate, assert_merges_closest_pairs
from tests.algorithms.samples import sample
from tests.kernels.spanning_oracle import SHAPES
from tests.kernels.spanning_oracle import sample as shaped

every_linkage = pytest.mark.parametrize("linkage", UPDATES)


def scipys_labels(X, k, linkage):
    tree = hierarchy.linkage(X, linkage)
    tree[:, 2] = np.arange(len(tree))  # SciPy cuts by height, so make that the order of merging.
    return hierarchy.fcluster(tree, k, "maxclust")


def peak_memory(model, X):
    model.fit(X)
    tracemalloc.start()
    model.fit(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


@every_linkage
@pytest.mark.parametrize("seed", range(5))
def test_equals_the_oracle_and_scipy(linkage, seed):
    X, k = sample(seed, most_rows=200)
    labels = Agglomerative(k, linkage=linkage).fit_predict(X)
    assert_array_equal(labels, agglomerate(X, k, linkage))
    assert adjusted_rand_score(labels, scipys_labels(X, k, linkage)) == 1


@every_linkage
def test_equals_scipy_when_the_kernels_pause_and_resume(linkage):
    X = shaped("normal", 2500, 40)
    for k in (3, 1200):
        labels = Agglomerative(k, linkage=linkage).fit_predict(X)
        assert adjusted_rand_score(labels, scipys_labels(X, k, linkage)) == 1


@pytest.mark.parametrize("linkage", ["ward", "median", "centroid", "single"])
@pytest.mark.parametrize("seed", range(3))
def test_among_ties_each_merge_joins_a_closest_pair(linkage, seed):
    X = np.random.default_rng(seed).integers(4, size=(60, 3)).astype(float)
    distinct = len(np.unique(X, axis=0))
    cuts = [Agglomerative(k, linkage=linkage).fit_predict(X) for k in range(distinct, 0, -1)]
    assert_merges_closest_pairs(X, cuts, linkage)


@pytest.mark.parametrize("features", [1, 2, 6])
def test_ward_equals_scipy_where_it_skips_most_clusters(features):
    X = np.random.default_rng(features).standard_t(2, (2000, features))
    X = np.vstack([X, X[:3].repeat(100, axis=0)])
    for k in (4, 150, 1500):
        labels = Agglomerative(k).fit_predict(X)
        assert adjusted_rand_score(labels, scipys_labels(X, k, "ward")) == 1


@every_linkage
@pytest.mark.parametrize("X", [[[0], [1], [2], [3]], [[8, 2], [1, 2], [4, 8]]])
def test_exactly_k_clusters_despite_ties_and_inversions(linkage, X):
    for k in range(1, len(X) + 1):
        assert set(Agglomerative(k, linkage=linkage).fit_predict(X)) == set(range(k))


@every_linkage
@pytest.mark.parametrize("offset", [2.0**52, -(2.0**52)])
def test_an_offset_that_leaves_no_digits_for_means_changes_nothing(linkage, offset):
    X = np.random.default_rng(0).integers(0, 60, (150, 3)).astype(float)
    X -= X.min(axis=0)
    model = Agglomerative(12, linkage=linkage)
    assert_array_equal(model.fit_predict(X + offset), model.fit_predict(X))


@pytest.mark.parametrize("linkage", ["complete", "average"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_kernels_of_a_long_fit_settle_ties_as_scipy_does(linkage, shape, monkeypatch):
    X = shaped(shape, 120, 3)
    models = [Agglomerative(k, linkage=linkage) for k in (2, 5, 30)]
    expected = [model.fit_predict(X) for model in models]
    monkeypatch.setattr(agglomerative, "_BRIEF", 0)
    assert_array_equal([model.fit_predict(X) for model in models], expected)


def test_the_distances_are_held_only_once():
    X = shaped("normal", 2000, 4)
    assert peak_memory(Agglomerative(linkage="average"), X) < 1.1 * pdist(X).nbytes


@pytest.mark.parametrize("linkage", ["ward", "median", "centroid"])
def test_memory_is_linear_in_the_rows(linkage):
    X = shaped("normal", 4000, 4)
    assert peak_memory(Agglomerative(linkage=linkage), X) < 20 * X.nbytes


@pytest.mark.parametrize("linkage", ["ward", "median", "centroid"])
def test_ctrl_c_stops_a_fit_that_would_take_minutes(linkage):
    X, model = np.random.default_rng(0).random((200_000, 32)), Agglomerative(linkage=linkage)
    model.fit(X[:10])
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.monotonic()
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X)
    signal.signal(signal.SIGINT, earlier)
    assert time.monotonic() - start < 30  # A deaf fit would raise too, but only at its end.


@every_linkage
def test_refuses_too_many_rows(linkage):
    limit = agglomerative.MAX_ROWS[linkage]
    with pytest.raises(InputError, match=f"{linkage} linkage .* limited to {limit:,} rows"):
        Agglomerative(linkage=linkage).fit(np.zeros((limit + 1, 1)))


def test_names_the_nearest_linkage():
    with pytest.raises(InputError, match="did you mean 'average'"):
        Agglomerative(linkage="averge").fit(np.eye(3))
