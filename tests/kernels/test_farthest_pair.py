import numpy as np
import pytest
from scipy.spatial.distance import cdist

from clusterbench.errors import InputError
from clusterbench.kernels.distances import farthest_pair as farthest


def sphere(rng, n):
    X = rng.normal(size=(n, 3))
    return X / np.linalg.norm(X, axis=1, keepdims=True)


SHAPES = {
    "normal": lambda rng, n: rng.normal(size=(n, 2)),
    "wide": lambda rng, n: rng.random((n, 50)),
    "ties": lambda rng, n: rng.integers(0, 3, (n, 4)) * 1.0,
    "offset": lambda rng, n: rng.integers(0, 99, (n, 2)) + 1e15,
    "sphere": sphere,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [2, 17, 100, 1000])
def test_finds_the_first_of_the_farthest_pairs(shape, n):
    X = SHAPES[shape](np.random.default_rng(n), n)
    assert farthest.farthest_pair(X) == divmod(cdist(X, X, "sqeuclidean").argmax(), n)


def test_copies_among_other_rows_of_their_radius_count_once(monkeypatch):
    monkeypatch.setattr(farthest, "MAX_PAIRS", 16)
    corners = np.tile([[0.0, 0], [0, 1], [1, 0], [1, 1]], (1000, 1))
    assert farthest.farthest_pair(corners) == (0, 3)


def test_the_limit_counts_only_pairs_that_cannot_be_ruled_out(monkeypatch):
    monkeypatch.setattr(farthest, "MAX_PAIRS", 10_000)
    rng = np.random.default_rng(0)
    farthest.farthest_pair(rng.normal(size=(5000, 2)))
    farthest.farthest_pair(rng.integers(0, 2, (5000, 2)) * 1.0)
    with pytest.raises(InputError, match="the limit is 10,000"):
        farthest.farthest_pair(sphere(rng, 5000))
