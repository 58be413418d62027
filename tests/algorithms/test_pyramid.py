import _thread
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from clusterbench import GraphPyramid
from clusterbench.datasets.named import load_named
from clusterbench.errors import InputError
from clusterbench.kernels.spanning_trees import incremental_mst
from tests.algorithms.pyramid_oracle import oracle_pyramid
from tests.algorithms.samples import accuracy
from tests.kernels.spanning_oracle import SHAPES, sample


def labels(values, k, merge="nearest"):
    return GraphPyramid(k, merge).fit_predict(np.array(values)[:, None]).tolist()


@pytest.mark.parametrize("merge", ["nearest", "fallback"])
@pytest.mark.parametrize("shape", SHAPES)
def test_labels_and_levels_are_the_oracles(shape, merge):
    for n, features, k in [(40, 1, 2), (150, 2, 9), (120, 5, 40), (100, 30, 1)]:
        X = sample(shape, n, features)
        model = GraphPyramid(k, merge).fit(X)
        expected, sizes = oracle_pyramid(X, k, merge)
        assert_array_equal(model.labels_, expected)
        assert model.n_iter_ == len(sizes) - 1


@pytest.mark.parametrize("shape", ["blobs", "integer grid"])
def test_a_tree_kept_from_level_to_level_gives_the_oracles_labels(monkeypatch, shape):
    X = sample(shape, 330, 64)
    expected, sizes = oracle_pyramid(X, 4)
    fresh, spanning_tree = [], incremental_mst.spanning_tree
    monkeypatch.setattr(
        incremental_mst, "spanning_tree", lambda at: fresh.append(at) or spanning_tree(at)
    )
    monkeypatch.setattr(incremental_mst, "_FEW_STEPS", 64 * 30**2)
    assert_array_equal(GraphPyramid(4).fit_predict(X), expected)
    assert len(fresh) < len(sizes) / 2


def test_degree_comes_before_the_shortest_edge():
    X = [[0, 0], [3, 0], [-4, 0], [0, 5], [0, 6]]
    assert GraphPyramid(4).fit_predict(X).tolist() == [0, 0, 1, 2, 3]


def test_a_node_whose_nearest_is_taken_waits_or_falls_back():
    assert labels([0, 1, 3, 10, 14, 30], 4) == [0, 0, 1, 2, 2, 3]
    assert labels([0, 1, 3, 10, 14, 30], 4, "fallback") == [0, 0, 1, 1, 2, 3]


def test_tied_neighbours_all_merge_unless_that_goes_under_k():
    assert labels([2, 1, 0, 9], 2) == [0, 0, 0, 1]
    assert labels([2, 1, 0, 9], 3) == [0, 0, 1, 2]


def test_the_top_nodes_are_the_means():
    X = sample("blobs", 500, 3)
    model = GraphPyramid(5).fit(X)
    assert_allclose(model.cluster_centers_, [X[model.labels_ == c].mean(axis=0) for c in range(5)])


@pytest.mark.parametrize("features", [2, 64])
def test_without_ties_order_and_shift_change_nothing(features):
    X, order = sample("normal", 3000, features), np.random.default_rng(0).permutation(3000)
    expected = GraphPyramid(6).fit_predict(X)[order]
    assert adjusted_rand_score(GraphPyramid(6).fit_predict(X[order] + 100), expected) == 1


@pytest.mark.parametrize(
    ("name", "merge", "expected"),
    [
        ("iris", "nearest", 0.9067),
        ("wine", "nearest", 0.7079),
        ("segment", "nearest", 0.5052),
        ("iris", "fallback", 0.9000),
        ("wine", "fallback", 0.7303),
    ],
)
def test_accuracy_on_the_papers_data(request, tmp_path, name, merge, expected):
    data = load_named(name, request.getfixturevalue("data_dir") if name == "segment" else tmp_path)
    found = GraphPyramid(data.n_classes, merge).fit_predict(data.features)
    assert round(accuracy(data.classes, found), 4) == expected


def test_a_misspelt_rule_is_refused():
    with pytest.raises(InputError, match="did you mean 'fallback'"):
        labels([0, 1, 2], 2, "fall-back")


def test_too_many_pairs_are_refused():
    with pytest.raises(InputError, match="at most 554,700 rows of 13 features, not 554,701"):
        GraphPyramid(2).fit(np.zeros((554_701, 13)))


def test_ctrl_c_stops_a_fit_that_would_take_minutes():
    X = sample("normal", 200_000, 32)
    GraphPyramid(2).fit(X[:12_000])
    threading.Timer(1, _thread.interrupt_main).start()
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        GraphPyramid(2).fit(X)
    assert time.monotonic() - started < 20
