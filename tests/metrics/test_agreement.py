import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn import metrics as sk

from clusterbench.metrics import METRICS, Clustering
from tests.metrics.scores import AGREEMENT, EXTERNAL, P_LABELS, P, agreement, scores

ROWS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30)


@given(ROWS)
def test_agreement_with_scikit_learn_and_with_trying_every_matching(rows):
    labels, classes = np.array(rows).T
    matchings = [np.take(names, labels) for names in permutations(range(4))]
    k = len(set(classes))
    recall = max(
        np.mean([(one[classes == c] == c).mean() for c in set(classes)]) for one in matchings
    )
    assert scores(AGREEMENT, labels, labels, classes) == pytest.approx(
        {
            "accuracy": max((one == classes).mean() for one in matchings),
            "nca": (recall - 1 / k) / (1 - 1 / k) if k > 1 else math.nan,
            "purity": sum(np.bincount(classes[labels == c]).max() for c in set(labels)) / len(rows),
            "ami": sk.adjusted_mutual_info_score(classes, labels),
            "fowlkes_mallows": sk.fowlkes_mallows_score(classes, labels),
            "ari": sk.adjusted_rand_score(classes, labels),
            "ri": sk.rand_score(classes, labels),
            "mirkin": 1 - sk.rand_score(classes, labels),
            "nmi": sk.normalized_mutual_info_score(classes, labels),
        },
        nan_ok=True,
    )


@pytest.mark.parametrize(("k", "n_classes"), [(900, 500), (500, 900)])
def test_large_sparse_tables(k, n_classes):
    random = np.random.default_rng(0)
    labels = random.integers(0, k, 3000)
    classes = (labels // 3 * 5 + random.integers(0, 4, 3000)) % n_classes
    table = sk.cluster.contingency_matrix(labels, classes)
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    assert agreement("accuracy", labels, classes) == best / 3000
    recalls = table / table.sum(axis=0)
    recall = recalls[linear_sum_assignment(recalls, maximize=True)].sum()
    assert agreement("nca", labels, classes) == pytest.approx((recall - 1) / (table.shape[1] - 1))
    assert agreement("ari", labels, classes) == pytest.approx(
        sk.adjusted_rand_score(classes, labels)
    )


@pytest.mark.parametrize(("n", "k", "n_classes"), [(20_000, 3, 2), (3000, 400, 30), (50, 50, 5)])
def test_ami_of_large_small_and_uneven_groups(n, k, n_classes):
    random = np.random.default_rng(0)
    labels = (random.random(n) ** 4 * k).astype(int)
    classes = (labels + (random.random(n) < 0.2)) % n_classes
    expected = sk.adjusted_mutual_info_score(classes, labels)
    assert agreement("ami", labels, classes) == pytest.approx(expected, abs=1e-9)


@given(st.integers(0, 10**6), st.integers(1, 8), st.sampled_from([0, 1e12]))
def test_the_centroid_index_counts_the_orphans_on_the_worse_side(seed, k, offset):
    random = np.random.default_rng(seed)
    points = random.integers(2**20, size=(60, 2)) / 2**10
    labels, classes = random.integers(k, size=60), random.integers(5, size=60)
    found, true = ([points[one == c].mean(axis=0) for c in set(one)] for one in (labels, classes))
    orphans = [
        len(b) - len(set(cdist(a, b).argmin(axis=1))) for a, b in permutations([found, true])
    ]
    assert scores(["centroid_index"], points + offset, labels, classes) == {
        "centroid_index": max(orphans)
    }


def test_a_million_rows_do_not_overflow():
    rows = np.arange(10**6)
    assert agreement("ari", rows % 2, rows // 2 % 2) == -1 / (10**6 - 2)


@pytest.mark.parametrize(
    "names",
    [
        [-1, 1],
        ["NA", "b"],
        np.array(["NA", "b"], dtype=object),
        [0.5, 1.5],
        [True, False],
        [10**15, -(10**15)],
        np.array([-128, 127], dtype=np.int8),
    ],
)
def test_classes_of_any_kind(names):
    codes, labels = np.array([0, 0, 0, 1, 1, 1]), [5, 5, 2, 2, 2, 2]
    found = scores(EXTERNAL, P, labels, np.take(names, codes))
    assert found["accuracy"] == 5 / 6
    assert found == pytest.approx(scores(EXTERNAL, P, labels, codes), nan_ok=True)


def test_clusters_without_a_class_count_as_wrong():
    assert agreement("accuracy", P_LABELS, [0, 0, 0, 0, 1, 1]) == 4 / 6


def test_without_classes_there_is_no_agreement():
    assert np.isnan(list(scores(EXTERNAL, P, P_LABELS).values())).all()


def test_reported_values():
    names, points, labels = (
        ["time", "iterations", "outliers", "memory"],
        P[:, None],
        np.array([-1, 0] * 3),
    )
    told = Clustering(points, labels, seconds=0.25, iterations=7, outliers=0, memory=2048)
    assert [METRICS[name].compute(told) for name in names] == [0.25, 7, 0, 2048]
    np.testing.assert_equal(
        list(scores(names, points, labels).values()), [math.nan, math.nan, 3, math.nan]
    )


def test_directions():
    lowest = {name for name, metric in METRICS.items() if metric.higher_is_better is False}
    assert lowest == {
        "cost",
        "time",
        "iterations",
        "mirkin",
        "davies_bouldin",
        "memory",
        "centroid_index",
    }
    assert METRICS["outliers"].higher_is_better is None


def test_the_metrics_that_grow_with_the_data_are_relative():
    relative = {name for name, metric in METRICS.items() if metric.is_relative}
    assert relative == {"cost", "time", "memory", "iterations", "ch"}


def test_lengths_must_agree():
    with pytest.raises(ValueError, match="5 labels for 6 rows"):
        Clustering(P[:, None], np.zeros(5, int))
