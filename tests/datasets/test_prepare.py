import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale, normalize
from sklearn.preprocessing import scale as standardise
from threadpoolctl import threadpool_limits

from clusterbench.datasets.prepare import project, reduce, scale
from clusterbench.errors import InputError

# Whole numbers, so that an offset rounds nothing.
POINTS = np.random.default_rng(0).integers(-50, 50, (40, 4)) * [1.0, 7, 3, 20]
POINTS.flags.writeable = False
CHANGES = [(1, 0), (1, 1.7e12), (1e160, 0), (1e-170, 0)]


@pytest.mark.parametrize(("factor", "offset"), [*CHANGES, (1.7e305, 0), (5e-324, 0)])
@pytest.mark.parametrize(
    ("method", "oracle"), [("minmax", minmax_scale), ("standard", standardise)]
)
def test_scaling_is_scikit_learns_at_any_offset_or_magnitude(method, oracle, factor, offset):
    np.testing.assert_allclose(scale(POINTS * factor + offset, method), oracle(POINTS), atol=1e-13)


@pytest.mark.parametrize("method", ["minmax", "standard"])
@pytest.mark.parametrize("value", [0.1, 0, -1e300])
def test_a_constant_column_gives_zeros(method, value):
    assert not scale(np.column_stack([np.full(40, value), POINTS]), method)[:, 0].any()


def test_no_scaling():
    np.testing.assert_array_equal(scale(POINTS, "none"), POINTS)


@pytest.mark.parametrize(("factor", "offset"), CHANGES)
@pytest.mark.parametrize("points", [POINTS, POINTS.T], ids=["tall", "wide"])
def test_projection_is_scikit_learns_at_any_offset_or_magnitude(points, factor, offset):
    pca = PCA(3, svd_solver="full")
    projected, explained = project(points * factor + offset, 3)
    np.testing.assert_allclose(projected / factor, pca.fit_transform(points), atol=1e-9)
    np.testing.assert_allclose(explained, pca.explained_variance_ratio_)


def test_components_that_the_data_lacks_are_zeros():
    points, explained = project(np.array([[1.0], [3.0]]), 2)
    assert (points.tolist(), explained.tolist()) == ([[-1, 0], [1, 0]], [1, 0])
    points, explained = project(np.full((5, 3), 0.1), 2)
    assert (points.tolist(), explained.tolist()) == ([[0, 0]] * 5, [0, 0])


def scattered(rows=60, columns=30, density=0.2):
    return sparse.random_array((rows, columns), density=density, rng=0, format="csr")


@pytest.mark.parametrize("factor", [1, 1e160, 1e-170])
def test_l2_gives_rows_of_length_one_and_keeps_zeros(factor):
    points = np.vstack([POINTS, np.zeros(4)])
    np.testing.assert_allclose(scale(points * factor, "l2"), normalize(points))


def test_l2_applies_before_and_after_pca():
    expected = normalize(PCA(2).fit_transform(normalize(POINTS)))
    np.testing.assert_allclose(reduce(POINTS, "l2", 2).points, expected, atol=1e-9)


@pytest.mark.parametrize("method", ["none", "minmax", "standard", "l2"])
@pytest.mark.parametrize(("dimensions", "factor"), [(5, 1), (5, 1e160), (5, 1e-170), (32, 1)])
@pytest.mark.parametrize("columns", [30, 1100])
def test_sparse_data_is_reduced_as_if_dense_and_left_unchanged(method, dimensions, factor, columns):
    table = np.column_stack([scattered(60, columns).toarray(), np.zeros(60), np.ones(60)]) * factor
    table[3, :-1] = 0
    matrix = sparse.csr_array(table)
    found, expected = reduce(matrix, method, dimensions), reduce(table, method, dimensions)
    tolerance = 1e-8 * np.abs(expected.points).max()
    np.testing.assert_allclose(found.points, expected.points, atol=tolerance)
    np.testing.assert_allclose(found.explained, expected.explained, atol=1e-10)
    np.testing.assert_array_equal(matrix.toarray(), table)


@pytest.mark.parametrize(
    "matrix",
    [
        scattered(2000, 1500, 0.01),
        sparse.vstack([scattered(4, 50)] * 20, format="csr"),
        sparse.csr_array(np.kron(np.eye(3), np.ones((100, 40)))),
        sparse.csr_array((30, 30)),
    ],
    ids=["ordinary", "low rank", "equal variances", "zeros"],
)
def test_sparse_reduction_repeats_to_the_bit_on_any_number_of_threads(matrix):
    first = reduce(matrix, "l2", 10).points
    with threadpool_limits(1):
        assert reduce(matrix, "l2", 10).points.tobytes() == first.tobytes()
    assert np.isfinite(first).all()


def test_sparse_data_is_made_dense_only_within_the_limits():
    np.testing.assert_array_equal(scale(scattered(), "none"), scattered().toarray())
    huge = scattered(100_000, 1_000_000, 1e-8)
    with pytest.raises(InputError, match=r"100,000 × 1,000,000 .* limit .* 'pca'"):
        scale(huge, "l2")
    assert reduce(huge, "none", 2).points.shape == (100_000, 2)
