import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from clusterbench.kernels.runtime.jit import frozen
from clusterbench.kernels.spanning_trees.mst import reachability_tree, spanning_tree
from clusterbench.kernels.spanning_trees.neighbours import nearest_neighbours
from clusterbench.kernels.spanning_trees.prim import prim
from tests.kernels.spanning_oracle import SHAPES, in_order, oracle_neighbours, oracle_tree, sample

SIZES = [(2, 1, 1), (16, 3, 15), (17, 1, 4), (700, 2, 1), (500, 5, 10), (203, 70, 5), (300, 3, 90)]


def rows_of(neighbours):
    return neighbours.tree.row[neighbours.found.near][neighbours.found.place]


@pytest.mark.parametrize("shape", SHAPES)
def test_neighbours_are_the_oracles(shape):
    for n, features, count in [*SIZES, (1500, 1, 3), (1100, 33, 30)]:
        points = sample(shape, n, features)
        found, (rows, squared) = nearest_neighbours(points, count), oracle_neighbours(points, count)
        assert_array_equal(rows_of(found), rows)
        assert_array_equal(found.found.to_near[found.found.place], squared)


@pytest.mark.parametrize(("size", "spread"), [(200, 1e-3), (200, 1e-6), (2400, 1e-9), (2400, 0)])
def test_neighbours_in_a_tight_clump_among_many_features(size, spread):
    """The cloud around it is scanned by dot products, which cannot tell the clump's rows apart."""
    cloud = sample("normal", 1000, 32)
    clumps = [cloud[0] + spread * sample("normal", size, 32), -3 + spread * cloud[:50]]
    points = np.concatenate([cloud, *clumps])
    assert_array_equal(rows_of(nearest_neighbours(points, 1)), oracle_neighbours(points, 1)[0])


@pytest.mark.parametrize("shape", SHAPES)
def test_the_tree_is_the_oracles_however_far_the_neighbours_reach(shape):
    for n, features, count in SIZES:
        points = sample(shape, n, features)
        core = oracle_neighbours(points, count)[1][:, -1]
        expected = oracle_tree(points, core)
        for listed in (1, count, min(2 * count, n - 1)):
            tree = reachability_tree(points, nearest_neighbours(points, listed), core)
            assert in_order(tree) == expected


@pytest.mark.parametrize("shape", SHAPES)
def test_core_distances_of_zero_give_the_euclidean_tree(shape):
    points = sample(shape, 2000, 3)
    tree = reachability_tree(points, nearest_neighbours(points, 5), np.zeros(2000))
    assert in_order(tree) == in_order(spanning_tree(points))


@pytest.mark.parametrize("features", [2, 30])
def test_scipy_finds_the_same_neighbours_and_lengths(features):
    points = sample("blobs", 800, features)
    found = nearest_neighbours(points, 7)
    distances, rows = KDTree(points).query(points, 8)
    assert_array_equal(rows_of(found), rows[:, 1:])
    core = distances[:, -1]
    expected = minimum_spanning_tree(cdist(points, points).clip(np.maximum.outer(core, core)))
    tree = reachability_tree(points, found, found.squared_to(found.found.near.shape[1]))
    assert_allclose(np.sort(tree.squared) ** 0.5, np.sort(expected.data), rtol=2e-10)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("features", [2, 9, 80])
def test_method_and_threads_change_nothing(shape, features):
    points = frozen(sample(shape, 2500, features))
    found = nearest_neighbours(points, 6)
    core = frozen(found.squared_to(found.found.near.shape[1]))
    with threadpool_limits(1):
        assert_array_equal(rows_of(nearest_neighbours(points, 6)), rows_of(found))
        expected = prim(points, np.arange(2500, dtype=np.int32), np.ones(2500, int), core)
    assert in_order(reachability_tree(points, found, core)) == in_order(expected)
