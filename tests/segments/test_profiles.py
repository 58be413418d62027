import numpy as np
import pandas as pd

from clusterbench.metrics import Clustering
from clusterbench.segments.describe_clusters import profile_tables
from clusterbench.segments.profiles import main_classes, number_by_size, profile_clusters


def means_shown(features, numbers):
    features = np.array(features, float).reshape(len(numbers), -1)
    names = [f"x{i}" for i in range(features.shape[1])]
    return profile_tables(Clustering(features, np.array(numbers)), names)[1]


def test_numbers_go_by_size_then_by_first_row_whatever_the_labels():
    labels = np.array([3, 0, 0, 3, 1, 2, 2, 2])
    for renamed in labels, 9 - labels:
        assert number_by_size(renamed).tolist() == [2, 3, 3, 2, 4, 1, 1, 1]


def test_profiles_agree_with_pandas():
    rng = np.random.default_rng(0)
    table, numbers = pd.DataFrame(rng.normal(size=(200, 3)) * [1, 50, 1e6]), rng.integers(1, 5, 200)
    profiles = profile_clusters(Clustering(table.to_numpy(), numbers))
    means = table.groupby(numbers).mean()
    np.testing.assert_allclose(profiles.means, means)
    np.testing.assert_allclose(profiles.deviations, (means - table.mean()) / table.std(ddof=0))


def test_main_classes():
    clustering = Clustering(np.zeros((5, 1)), np.array([1, 1, 1, 1, 2]), np.array(list("babba")))
    assert main_classes(clustering) == [("b", 0.75), ("a", 1.0)]


def test_means_keep_the_digits_that_tell_clusters_apart():
    def shown(values):
        return [row[1].text for row in means_shown(values, [1, 1, 2, 2]).rows]

    assert shown(np.array([0, 1, 10, 11]) + 1.7e12) == [
        "1,700,000,000,000.50",
        "1,700,000,000,010.50",
    ]
    assert shown(np.array([0, 1, 10, 11]) * 1e-30) == ["5.0e-31", "105.0e-31"]
    assert shown([0.1] * 4) == ["0.10", "0.10"]
    assert shown([0, 1, 1e12, 1e12])[0] == "0.50"
    assert shown([0] * 4) == ["0", "0"]


def test_many_columns_run_down_the_page_and_the_least_telling_are_left_out():
    features = np.random.default_rng(0).normal(size=(40, 150))
    features[20:, 149] += 10
    table = means_shown(features, [1] * 20 + [2] * 20)
    assert table.columns == ["Cluster", "1", "2", "All"]
    assert (len(table.rows), table.rows[-1][0].text) == (100, "x149")
    assert "100 of 150" in table.notes[0]
