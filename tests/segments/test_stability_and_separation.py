import re

import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_circles

from clusterbench import SplitMergeKMeans
from clusterbench.segments.describe_choice import describe_separation, describe_stability
from clusterbench.segments.prepared import Prepared, PreparedColumn
from clusterbench.segments.separation import measure_separation
from clusterbench.segments.stability import measure_stability


def as_given(points):
    points = np.array(points, float).reshape(len(points), -1)
    columns = [PreparedColumn(str(i), slice(i, i + 1)) for i in range(points.shape[1])]
    return Prepared(points, columns)


def k_means(k):
    return SplitMergeKMeans(k, random_state=0).fit_predict


def test_a_gap_is_told_from_a_cut():
    prepared = as_given(np.r_[np.linspace(0, 2, 200), np.linspace(5, 6, 100)])
    separation = measure_separation(prepared, np.repeat([1, 2, 3], 100))
    p_values = {border.clusters: border.p_value for border in separation.borders}
    assert p_values[1, 2] == 1 and p_values[2, 3] < 1e-10
    kind, touching = describe_separation(separation)
    assert "in part" in kind and "1 of the 2 borders" in kind
    assert touching == "No gap was found between clusters 1 and 2."


def test_rows_labelled_as_noise_leave_no_gap():
    separation = measure_separation(as_given(np.arange(600)), np.repeat([0, -1, 1], 200))
    assert (separation.k, separation.kind) == (2, "slices")


def test_rings_are_stable_for_dbscan_and_not_tested_for_gaps():
    points, labels = make_circles(600, noise=0.02, factor=0.3, random_state=0)
    assert measure_stability(as_given(points), labels, DBSCAN(0.35).fit_predict).weakest == 1
    assert "not tested" in describe_separation(measure_separation(as_given(points), labels))[0]


def test_stability_is_the_jaccard_similarity_with_the_closest_cluster():
    values = np.arange(4000)
    labels = np.digitize(values, [1000, 3000])

    def fit(points):  # It halves the second cluster, and calls the third noise.
        return np.array([7, 7, 8, -1])[points[:, 0].astype(int) // 1000]

    stability = measure_stability(as_given(values), labels, fit)
    assert stability.clusters == pytest.approx({0: 1 / 2, 1: 1 / 2, 2: 0}, abs=0.01)
    assert (stability.resamples, stability.rows) == (40, 2000)


def test_a_group_is_stable_and_the_halves_of_a_round_mass_are_not():
    points = np.random.default_rng(0).normal(size=(600, 8)) + 20 * (np.arange(600) < 200)[:, None]
    labels = k_means(3)(points)
    stability = measure_stability(as_given(points), labels, k_means(3))
    group, (first, second) = labels[0], sorted(set(labels[200:]))
    assert stability.clusters[group] > 0.95 and stability.weakest < 0.7
    named = re.findall(r"\b(\d)(?: and|\.$)", "\n".join(describe_stability(stability)[1:]), re.M)
    assert sorted(map(int, named)) == [first, second]


def test_a_single_row_is_not_called_stable():
    points = np.r_[np.linspace(0, 1, 50), np.linspace(9, 10, 50), 99]
    stability = measure_stability(as_given(points), np.repeat([1, 2, 3], [50, 50, 1]), k_means(3))
    assert list(stability.clusters) == [1, 2]
    assert describe_stability(stability)[-1] == "Too small to measure: 1 cluster."


@pytest.mark.parametrize("labels", [[1] * 5, [1, 1, 2, 3, 3]])
def test_one_cluster_or_too_few_rows_have_no_stability(labels):
    prepared, fit = as_given([0, 1, 5, 9, 10]), k_means(max(labels))
    assert measure_stability(prepared, np.array(labels), fit) is None
