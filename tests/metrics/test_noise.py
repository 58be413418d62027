"""Rows that the method labels as noise, and rows that the reference calls noise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import metrics as sk

from tests.metrics.scores import EXTERNAL, INTERNAL, P_LABELS, P, agreement, score, scores

RULES = ["group", "singletons", "nearest"]


def test_discarded_rows_still_cost():
    assert score("cost", P, [0, -1, 1, -1, 2, -1]) == 1.5
    assert score("cost", [*P, 100], [*P_LABELS, -1]) == score("cost", [*P, 100], [*P_LABELS, 2])


def test_noise_is_no_extra_cluster_for_the_cost_or_the_accuracy():
    labels = [0, 0, 1, 1, -1, -1]
    assert score("cost", P, labels) == 101.5
    assert agreement("accuracy", labels, P_LABELS) == 4 / 6


def test_noise_never_matches_a_class_named_minus_one():
    assert agreement("accuracy", [-1, -1, 1, 1], [-1, -1, 1, 1]) == 0.5


def test_nothing_but_noise():
    found = scores(INTERNAL + EXTERNAL, P, [-1] * 6, np.array(P_LABELS))
    assert (found["cost"], found["accuracy"], found["ari"], found["nmi"]) == (401.5, 0, 0, 0)
    assert (found["nca"], found["purity"], found["centroid_index"]) == (-0.5, 0, 2)
    assert np.isnan([found["ch"], found["noise_f1"]]).all()


def noisy_clustering(seed):
    """Points, classes, labels with noise, and those labels as each rule reads them."""
    random = np.random.default_rng(seed)
    points, classes = random.normal(size=(40, 2)), random.integers(0, 4, 40)
    labels = np.append([0, 1, 2, -1], random.integers(-1, 3, 36))
    means = [points[labels == label].mean(axis=0) for label in range(3)]
    readings = {
        "group": labels,
        "singletons": np.where(labels < 0, 3 + np.arange(40), labels),
        "nearest": np.where(labels < 0, cdist(points, means).argmin(axis=1), labels),
    }
    return points, classes, labels, readings


def scikit_learns(classes, labels):
    return {
        "ari": sk.adjusted_rand_score(classes, labels),
        "ri": sk.rand_score(classes, labels),
        "mirkin": 1 - sk.rand_score(classes, labels),
        "nmi": sk.normalized_mutual_info_score(classes, labels),
        "ami": sk.adjusted_mutual_info_score(classes, labels),
        "fowlkes_mallows": sk.fowlkes_mallows_score(classes, labels),
    }


@given(st.integers(0, 10**6))
def test_by_default_the_scores_of_pairs_and_information_are_scikit_learns(seed):
    points, classes, labels, _ = noisy_clustering(seed)
    expected = scikit_learns(classes, labels)
    assert scores(expected, points, labels, classes) == pytest.approx(expected)


@given(st.integers(0, 10**6), st.sampled_from(RULES))
def test_each_rule_on_the_rows_that_have_a_class(seed, rule):
    points, classes, labels, readings = noisy_clustering(seed)
    kept = classes != 0
    expected = scikit_learns(classes[kept], readings[rule][kept])
    found = scores(expected, points, labels, classes, reference_noise=~kept, noise_rule=rule)
    assert found == pytest.approx(expected)


@given(st.integers(0, 10**6), st.sampled_from(RULES))
def test_under_no_rule_does_discarding_rows_help_a_metric_with_a_fixed_rule(seed, rule):
    points, classes, labels, readings = noisy_clustering(seed)
    matched, by_nearest = ["accuracy", "nca", "purity"], [*INTERNAL, "centroid_index"]
    names = matched + by_nearest
    noisy = scores(names, points, labels, classes, noise_rule=rule)
    assigned = scores(names, points, readings["nearest"], classes)
    for name in matched:
        assert noisy.pop(name) == agreement(name, labels, classes) <= assigned[name] + 1e-12
    assert noisy == {name: assigned[name] for name in by_nearest}


def test_a_class_that_is_labelled_as_noise_still_counts_and_is_wrong():
    found = scores(["nca", "purity"], P, [0, 0, 1, -1, -1, -1], np.array(P_LABELS))
    assert found == {"nca": (1 + 0.5 + 0 - 1) / 2, "purity": 3 / 6}


@given(st.integers(0, 10**6), st.sampled_from(RULES))
def test_noise_f1_is_scikit_learns_f1_under_every_rule(seed, rule):
    points, classes, labels, _ = noisy_clustering(seed)
    found = scores(
        ["noise_f1"], points, labels, classes, reference_noise=classes == 0, noise_rule=rule
    )
    expected = sk.f1_score(classes == 0, labels == -1) if 0 in classes else np.nan
    assert found["noise_f1"] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("rule", RULES)
def test_reference_noise_counts_only_in_the_internal_metrics(rule):
    points, classes = [*P, 100], np.array([*P_LABELS, 9])
    noise = {"reference_noise": classes == 9, "noise_rule": rule}
    for last in -1, 0, 2, 3:
        found = scores(EXTERNAL, points, [*P_LABELS, last], classes, **noise)
        others = {"mirkin": 0, "centroid_index": 0, "noise_f1": float(last == -1)}
        assert found == pytest.approx(dict.fromkeys(EXTERNAL, 1) | others)
    labels = [0, 0, 1, 1, 2, -1, 2]
    assert scores(["accuracy"], points, labels, classes, **noise) == {"accuracy": 5 / 6}
    assert scores(INTERNAL, points, labels, classes, **noise) == scores(INTERNAL, points, labels)


def test_a_reference_of_nothing_but_noise_gives_no_agreement():
    found = scores(EXTERNAL, P, P_LABELS, np.zeros(6), reference_noise=np.ones(6, bool))
    assert np.isnan(list(found.values())).all()


def test_a_misspelt_rule_is_refused():
    with pytest.raises(ValueError, match="singletons"):
        scores(["ari"], P, P_LABELS, noise_rule="singleton")
