import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from clusterbench.kernels.arrays.duplicate_rows import first_copies
from clusterbench.kernels.runtime.jit import frozen
from clusterbench.kernels.spanning_trees.boruvka import boruvka
from clusterbench.kernels.spanning_trees.candidate_edges import candidate_edges
from clusterbench.kernels.spanning_trees.edges import Edges, lightest_forest
from clusterbench.kernels.spanning_trees.kdtree import build_kdtree
from clusterbench.kernels.spanning_trees.mst import spanning_tree
from clusterbench.kernels.spanning_trees.prim import prim
from clusterbench.kernels.spanning_trees.prim_small import small_tree
from tests.kernels.spanning_oracle import SHAPES, in_order, oracle_tree, sample


def no_cores(points):
    return frozen(np.zeros(len(points)))


METHODS = {
    "prim": lambda points, component: prim(
        points, component, np.bincount(component), no_cores(points)
    ),
    "boruvka": lambda points, component: boruvka(build_kdtree(points), component, np.inf)[0],
}


@pytest.fixture(params=METHODS, scope="module")
def join(request):
    def join(points, component=None):
        component = np.arange(len(points), dtype=np.int32) if component is None else component
        return in_order(METHODS[request.param](frozen(points), component))

    return join


@pytest.mark.parametrize("shape", SHAPES)
def test_both_methods_give_the_oracles_tree(join, shape):
    for n, features in [(2, 1), (16, 3), (17, 1), (300, 2), (400, 5), (200, 41)]:
        points = sample(shape, n, features)
        assert join(points) == oracle_tree(points)


@pytest.mark.parametrize("shape", SHAPES)
def test_few_points_give_the_oracles_tree(shape):
    for n, features in [(2, 1), (16, 3), (17, 1), (33, 2), (150, 9)]:
        points = sample(shape, n, features)
        assert in_order(small_tree(frozen(points))) == oracle_tree(points)


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=40),
        elements=st.integers(-3, 3),
    )
)
def test_any_table_of_small_tenths(join, table):
    assert join(table / 10) == oracle_tree(table / 10)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_tree_is_completed_from_its_pieces(join, shape):
    points = sample(shape, 300, 3)
    tree = oracle_tree(points)
    squared, one, other = (np.array(column) for column in zip(*tree, strict=True))
    kept = Edges(squared, one.astype(np.int32), other.astype(np.int32)).take(np.arange(299) % 7 > 0)
    assert join(points, lightest_forest(kept, 300)[1]) == tree[::7]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_edges_at_all_points_hold_the_tree(shape):
    points = sample(shape, 150, 6)
    edges = candidate_edges(points, np.arange(150))
    assert in_order(edges.take(lightest_forest(edges, 150)[0])) == oracle_tree(points)


@pytest.mark.parametrize("features", [2, 30])
def test_scipy_finds_the_same_tree(features):
    points = sample("blobs", 1000, features)
    expected = minimum_spanning_tree(cdist(points, points)).tocoo()
    tree = spanning_tree(points)
    assert set(map(frozenset, zip(tree.one, tree.other, strict=True))) == set(
        map(frozenset, zip(expected.row, expected.col, strict=True))
    )
    assert np.sqrt(tree.squared).sum() == pytest.approx(expected.sum())


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([5], []),
        ([0, 0, 3], [(0, 0, 1), (9, 0, 2)]),
        ([0, 1e-9, 3e-9], [(1e-9**2, 0, 1), ((3e-9 - 1e-9) ** 2, 1, 2)]),
    ],
)
def test_zero_and_tiny_edges_count(values, expected):
    assert in_order(spanning_tree(np.array(values, float)[:, None])) == expected


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("features", [2, 9])
def test_method_and_threads_change_nothing(join, shape, features):
    """Enough points for Prim's to use threads, and for the far and tiny ones to blur in float32."""
    points = sample(shape, 3000, features)
    with threadpool_limits(1):
        expected = in_order(spanning_tree(points))
    assert join(points) == expected


def test_a_copy_joins_the_first_row_at_length_zero_even_if_that_differs():
    points = np.concatenate([[1e-200], np.arange(1500) // 2])[:, None]
    assert in_order(spanning_tree(points))[:2] == [(0, 0, 1), (0, 0, 2)]


@pytest.mark.parametrize("shape", ["normal", "integer grid", "one decimal", "duplicates"])
def test_first_copies_are_numpys(shape):
    points = sample(shape, 2000, 2)  # Rounding leaves zeros of both signs.
    _, first, which = np.unique(points + 0.0, axis=0, return_index=True, return_inverse=True)
    assert first_copies(points).tolist() == first[which.ravel()].tolist()


def test_prim_finishes_what_boruvka_finds_too_dear():
    points = frozen(sample("normal", 200, 20)[:, None] * 50 + sample("normal", 12, 20)).reshape(
        -1, 20
    )
    begun, component = boruvka(build_kdtree(points), np.arange(2400, dtype=np.int32), 2400**2 / 14)
    assert 0 < len(begun.squared) < 2399
    rest = prim(points, component, np.bincount(component), no_cores(points))
    whole, _ = boruvka(build_kdtree(points), np.arange(2400, dtype=np.int32), np.inf)
    assert sorted(in_order(begun) + in_order(rest)) == in_order(whole)


def test_copies_cost_no_more_than_other_points():
    """The search gives up if it would measure over 1,000 pairs a point."""
    n = 100_000
    points = frozen(np.random.default_rng(0).integers(2, size=(n, 2)))
    tree, _ = boruvka(build_kdtree(points), np.arange(n, dtype=np.int32), 1000 * n)
    assert sorted(tree.squared) == [0] * (n - 4) + [1] * 3
