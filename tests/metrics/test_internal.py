import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import metrics as sk
from sklearn.datasets import make_blobs

from clusterbench.errors import InputError
from clusterbench.metrics import METRICS
from tests.metrics.scores import EXTERNAL, INTERNAL, P_LABELS, P, score, scores


def oracle(points, labels):
    members = [points[labels == label] for label in set(labels)]
    return {
        "cost": sum(((rows - rows.mean(axis=0)) ** 2).sum() for rows in members),
        "ch": sk.calinski_harabasz_score(points, labels),
        "silhouette": exact_silhouette(points, labels),
        "davies_bouldin": sk.davies_bouldin_score(points, labels),
    }


def exact_silhouette(points, labels):
    return sk.silhouette_score(cdist(points, points), labels, metric="precomputed")


@given(st.integers(0, 10**6), st.integers(10, 60), st.integers(1, 6), st.integers(2, 9))
def test_random_partitions_agree_with_scikit_learn(seed, n, width, k):
    random = np.random.default_rng(seed)
    points, labels = random.normal(size=(n, width)), random.integers(0, k, n) * 3
    labels[:2] = 0, 3
    assert scores(INTERNAL, points, labels) == pytest.approx(oracle(points, labels), rel=1e-6)


@pytest.mark.parametrize(("n", "width", "k"), [(1500, 100, 7), (2100, 40, 20), (1200, 2, 400)])
def test_data_of_many_blocks_agrees_with_scikit_learn(n, width, k):
    points, labels = make_blobs(n, width, centers=k, random_state=0)
    assert scores(INTERNAL, points, labels) == pytest.approx(oracle(points, labels), rel=1e-7)


@pytest.mark.parametrize(
    "points", [P, P + 1.7e12, (P + 1e5).astype(np.float32), P.astype(np.uint8)]
)
def test_known_values(points):
    assert scores(["cost", "ch"], points, P_LABELS) == {"cost": 1.5, "ch": 400}


@given(st.integers(0, 10**6))
def test_a_shift_changes_no_metric(seed):
    random = np.random.default_rng(seed)
    points = random.integers(0, 1000, (30, 3)) / 8
    labels, classes = random.integers(-1, 4, (2, 30))
    names = INTERNAL + EXTERNAL
    shifted = scores(names, points + 1e12, labels, classes)
    assert shifted == pytest.approx(scores(names, points, labels, classes), rel=1e-12, nan_ok=True)


def test_one_far_row_spoils_nothing():
    points, labels = np.append(P, 1e12)[:, None], [*P_LABELS, 3]
    assert score("cost", points, labels) == 1.5
    assert score("davies_bouldin", points, labels) == pytest.approx(0.3 / 4)
    assert score("silhouette", points, labels) == pytest.approx(exact_silhouette(points, labels))


def test_silhouette_of_groups_far_apart():
    points, labels = make_blobs(200, 3, centers=4, random_state=0)
    points[labels < 2] += 1e12
    expected = exact_silhouette(points, labels)
    assert score("silhouette", points, labels) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("factor", [1e-170, 1e-100, 1e-30, 1e20, 1e140, 1e160, 8e306])
def test_magnitude_changes_only_the_cost(factor):
    expected = scores(INTERNAL, P, P_LABELS) | {"cost": 1.5 * factor * factor}
    assert scores(INTERNAL, P * factor, P_LABELS) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("points", [[0, 0, 5, 5], [0.1, 0.1, 0.1, 0.7, 0.7, 0.7]])
def test_perfect_clusters(points):
    expected = {"cost": 0, "ch": math.inf, "silhouette": 1, "davies_bouldin": 0}
    assert scores(INTERNAL, points, np.array(points) > 0.5) == expected


def test_clusters_that_share_a_mean_score_worst():
    found = scores(["ch", "davies_bouldin"], [-1, 1, -2, 2], [0, 0, 1, 1])
    assert found == {"ch": 0, "davies_bouldin": math.inf}


def test_identical_rows_have_no_ch():
    assert math.isnan(score("ch", [0.1] * 4, [0, 0, 1, 1]))


@pytest.mark.parametrize(("labels", "cost"), [([0] * 6, 401.5), (range(6), 0)])
def test_one_cluster_or_one_a_row_has_only_a_cost(labels, cost):
    found = scores(INTERNAL, P, labels)
    assert found.pop("cost") == cost
    assert np.isnan(list(found.values())).all()


def test_layout_does_not_matter():
    points, labels = make_blobs(50, 3, random_state=0)
    fortran = np.asfortranarray(points)
    fortran.flags.writeable = labels.flags.writeable = False
    assert scores(INTERNAL, fortran, labels) == pytest.approx(scores(INTERNAL, points, labels))


def test_memory_stays_small_with_nearly_as_many_clusters_as_rows():
    n = 4000
    points, labels = np.random.default_rng(0).random((n, 2)), np.arange(n) % (n - 1)
    scores(INTERNAL + EXTERNAL, points, labels, labels)  # Imports, and loads the kernels.
    tracemalloc.start()
    found = scores(INTERNAL + EXTERNAL, points, labels, labels[::-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [name for name in found if not np.isfinite(found[name])] == ["noise_f1"]
    assert peak < n * n  # An eighth of one n × n matrix.


def test_the_silhouette_refuses_past_its_limit():
    rows = METRICS["silhouette"].max_rows + 1
    with pytest.raises(InputError, match="limited to 100,000 rows"):
        score("silhouette", np.zeros(rows), np.arange(rows) % 2)


@pytest.mark.parametrize(("dtype", "offset"), [("float64", 1e12), ("float32", 1e5)])
def test_large_tables_agree_with_scikit_learn_under_an_offset(dtype, offset):
    random = np.random.default_rng(0)
    points, labels = random.integers(0, 1000, (2200, 250)) / 8, random.integers(0, 150, 2200)
    found = scores(INTERNAL, (points + offset).astype(dtype), labels)
    assert found == pytest.approx(oracle(points, labels), rel=1e-9)


@pytest.mark.parametrize("factor", [2.0**-600, 2.0**600])
def test_magnitude_does_not_change_a_large_tables_score(factor):
    points, labels = make_blobs(2200, 250, random_state=0)
    assert score("ch", points * factor, labels) == pytest.approx(score("ch", points, labels))
