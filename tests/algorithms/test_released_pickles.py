"""Estimators that release 0.2.0 fitted and pickled still work.

The fixture holds nine rows, and each class fitted to them with k = 3. It names only our classes and
NumPy's, so it does not depend on the version of scikit-learn.
"""

import pickle
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

import clusterbench

FIXTURE = Path(__file__).with_name("estimators-0.2.0.pickle")
WITH_PREDICT = [
    "DissimilarityKMeans",
    "IKMeansMinusPlus",
    "KMeans",
    "MedianSplitKMeans",
    "MinMaxKMeans",
    "PIFKMeans",
    "SplitMergeKMeans",
]


def released(name):
    stored = pickle.loads(FIXTURE.read_bytes())
    return stored["models"][name], stored["X"]


@pytest.mark.parametrize("name", WITH_PREDICT)
def test_it_predicts_without_a_new_fit(name):
    model, X = released(name)
    assert_array_equal(model.predict(X[::-1] + 0.01), model.labels_[::-1])
    assert model.transform(X).shape == (9, 3)


@pytest.mark.parametrize("name", [*WITH_PREDICT, "Agglomerative", "GraphPyramid"])
def test_it_is_todays_class_and_fits_again(name):
    model, X = released(name)
    assert type(model) is getattr(clusterbench, name)
    assert set(model.set_params(n_clusters=2).fit_predict(X)) == {0, 1}
