import threading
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
from clusterbench.kernels.condensed import condensed_distances
from tests.algorithms.linkage_oracle import UPDATES, agglomerate
from tests.algorithms.samples import sample
from tests.kernels.spanning_oracle import SHAPES
from tests.kernels.spanning_oracle import sample as shaped

every_linkage = pytest.mark.parametrize("linkage", UPDATES)


@every_linkage
@pytest.mark.parametrize("seed", range(5))
def test_equals_the_oracle_and_scipy(linkage, seed):
    X, k = sample(seed, most_rows=200)
    labels = Agglomerative(k, linkage=linkage).fit_predict(X)
    assert_array_equal(labels, agglomerate(X, k, linkage))
    tree = hierarchy.linkage(X, linkage)
    tree[:, 2] = np.arange(len(tree))  # SciPy cuts by height, so make that the order of merging.
    assert adjusted_rand_score(labels, hierarchy.fcluster(tree, k, "maxclust")) == 1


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


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_kernels_of_a_long_fit_change_no_label(linkage, shape, monkeypatch):
    X = shaped(shape, 120, 3)
    models = [Agglomerative(k, linkage=linkage) for k in (2, 5, 30)]
    expected = [model.fit_predict(X) for model in models]
    monkeypatch.setattr(agglomerative, "_BRIEF", 0)
    assert_array_equal([model.fit_predict(X) for model in models], expected)


@pytest.mark.parametrize("size", [(2, 1), (16, 3), (17, 7), (700, 19)])
def test_the_distances_are_scipys(size):
    X = shaped("normal", *size)
    assert_array_equal(condensed_distances(X), pdist(X))


def test_the_distances_are_held_only_once():
    X, model = shaped("normal", 1000, 2), Agglomerative(linkage="average")
    model.fit(X[:10])
    tracemalloc.start()
    model.fit(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.5 * pdist(X).nbytes


def test_the_distances_are_measured_where_ctrl_c_and_the_thread_limit_reach(monkeypatch):
    callers = []

    def measure(points):
        callers.append(threading.current_thread())
        return pdist(points)

    monkeypatch.setattr(agglomerative, "_BRIEF", 0)
    monkeypatch.setattr(agglomerative, "condensed_distances", measure)
    Agglomerative(2, linkage="average").fit(np.eye(3))
    assert callers == [threading.current_thread()]


def test_a_long_fit_runs_aside_and_passes_on_its_result_or_error(monkeypatch):
    monkeypatch.setattr(agglomerative, "_BRIEF", 0)
    X, k = sample(0, most_rows=100)
    assert_array_equal(Agglomerative(k).fit_predict(X), agglomerate(X, k, "ward"))

    def exhaust(*_):
        raise MemoryError

    monkeypatch.setattr(agglomerative.fastcluster, "linkage_vector", exhaust)
    with pytest.raises(MemoryError):
        Agglomerative(k).fit(X)


@every_linkage
def test_refuses_too_many_rows(linkage):
    limit = agglomerative.MAX_ROWS[linkage]
    with pytest.raises(InputError, match=f"{linkage} linkage .* limited to {limit:,} rows"):
        Agglomerative(linkage=linkage).fit(np.zeros((limit + 1, 1)))


def test_names_the_nearest_linkage():
    with pytest.raises(InputError, match="did you mean 'average'"):
        Agglomerative(linkage="averge").fit(np.eye(3))
