import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from clusterbench.kernels.arrays.sorting import sorted_window
from clusterbench.kernels.distances.tau_radii import Radii

VALUES = {
    "uniform": lambda rng, shape: rng.random(shape),
    "ties": lambda rng, shape: rng.integers(0, 4, shape) * 1.0,
    "constant": lambda rng, shape: np.ones(shape),
    "every scale": lambda rng, shape: 10.0 ** rng.uniform(-320, 100, shape),
    "sorted": lambda rng, shape: np.sort(rng.random(shape)),
    "small where sampled": lambda rng, shape: rng.random(shape) + np.arange(shape[1]) % 8,
}


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("columns", [1, 17, 300, 2048])
def test_the_window_is_that_of_the_sorted_rows(kind, columns):
    rng = np.random.default_rng(columns)
    table = VALUES[kind](rng, (5, columns + 3))
    expected = np.sort(table[:, :columns])
    for start, last in [(0, 0), (0, columns - 1), *np.sort(rng.integers(0, columns, (10, 2)))]:
        window = sorted_window(table, columns, start, last + 1)
        assert_array_equal(window, expected[:, start : last + 1])


@pytest.mark.parametrize(("n", "features", "largest"), [(1, 1, 1), (33, 3, 33), (1500, 5, 700)])
def test_every_answer_is_that_of_the_whole_matrix(n, features, largest):
    rng = np.random.default_rng(n)
    X = rng.integers(1000, size=(n, features)) * 1.0
    expected = np.sort(cdist(X, X, "cityblock"))
    radii = Radii(X, largest)
    for tau in range(largest, 0, -1):
        radii.set_tau(tau)
        true, rows = expected[:, tau - 1], rng.integers(n, size=5)
        limits = np.where(rng.random(n) < 0.1, true.mean(), 0)
        fitting = np.flatnonzero(true < limits)
        assert radii.smallest_under(limits) == min(fitting, key=true.item, default=None)
        assert radii.smallest() == true.argmin()
        largest_rows = np.sort(np.argsort(-true, kind="stable")[:3])
        assert_array_equal(radii.largest(len(largest_rows)), largest_rows)
        assert_array_equal([radii.of(row) for row in rows], true[rows])
        assert_allclose(radii.mean, true.mean())
