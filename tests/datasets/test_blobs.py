import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.datasets import make_blobs

from clusterbench.datasets.blobs import Blobs


def test_a_draw_is_scikit_learns():
    data = Blobs(n=50, features=3, k=4, spread=0.5, box=20).draw(3)
    points, classes = make_blobs(
        50, 3, centers=4, cluster_std=0.5, center_box=(-20, 20), random_state=3
    )
    np.testing.assert_array_equal(data.features, points)
    np.testing.assert_array_equal(data.classes, classes)
    assert len(data.feature_names) == 3


def test_sizes_give_n_and_k():
    blobs = Blobs(sizes=[5, 1, 3])
    assert blobs.n_clusters == 3
    assert np.bincount(blobs.draw(0).classes).tolist() == [5, 1, 3]


def test_centres_give_k_and_the_features():
    data = Blobs(n=400, centers=[[0, 0, 0], [9, 9, 9]], spread=[0, 2]).draw(0)
    assert data.features.shape == (400, 3)
    assert not data.features[data.classes == 0].any()
    assert data.features[data.classes == 1].std() == pytest.approx(2, rel=0.15)


def test_outliers_are_further_points_and_reference_noise():
    centres = [[0, 0], [8, 0], [4, 7]]
    plain = Blobs(n=90, centers=centres).draw(1).features
    blobs = Blobs(n=90, centers=centres, outliers=200)
    data = blobs.draw(1)
    strays = data.features[90:]
    np.testing.assert_array_equal(data.features[:90], plain)
    assert data.is_noise.tolist() == [False] * 90 + [True] * 200
    assert (data.n_classes, data.n_noise) == (3, 200)
    np.testing.assert_allclose(np.ptp(strays, axis=0) / np.ptp(plain, axis=0), 1.5, rtol=0.05)
    np.testing.assert_array_equal(blobs.draw(1).features, data.features)
    assert not np.array_equal(blobs.draw(2).features[90:], strays)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"k": 2}, "needs 'n' or 'sizes'"),
        ({"n": 9}, "needs 'k'"),
        ({"n": 2, "k": 3}, "more than the 2 points"),
        ({"n": 9, "sizes": [4, 4]}, "add up to 8"),
        ({"k": 3, "sizes": [4, 4]}, "'sizes' needs one entry a cluster: 3, not 2"),
        ({"n": 9, "k": 2, "spread": [1.0]}, "'spread' needs one entry"),
        ({"n": 9, "k": 2, "spread": -1}, "a number from 0"),
        ({"n": 9, "k": 2, "box": float("nan")}, "box"),
        ({"n": 9, "centers": [[0, 0], [1]]}, "needs 2 coordinates"),
        ({"n": 9, "features": 3, "centers": [[0, 0]]}, "needs 3 coordinates"),
        ({"n": 10**12, "k": 2}, "limit of 200,000,000 values"),
        ({"n": 9, "k": 2, "outliers": 10**12}, "limit of 200,000,000 values"),
        ({"n": 10**6, "k": 10**6}, "limit of 100,000 clusters"),
        ({"n": "9", "k": 2}, "valid integer"),
        ({"n": 9, "k": 2, "centres": 1}, "Extra inputs"),
    ],
)
def test_refusals(fields, message):
    with pytest.raises(ValidationError, match=message) as caught:
        Blobs(**fields)
    assert caught.value.error_count() == 1
