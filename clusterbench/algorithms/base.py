"""What all the estimators have in common, and what those that end in centres have."""

from typing import Any

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from clusterbench.algorithms.validation import (
    LARGEST_VALUE,
    check_count,
    check_values,
    check_weights,
    refuse_values,
)
from clusterbench.kernels.distances.labels import nearest_centres
from clusterbench.kernels.distances.nearest import distances, nearest_two
from clusterbench.kernels.kmeans.lloyd import KMeansResult


class Clusterer(ClusterMixin, BaseEstimator):
    n_clusters: int

    def check_params(self) -> None:
        """Raise a ValueError for a parameter that `fit` would refuse whatever the data."""
        check_count("n_clusters", self.n_clusters)


class CentreClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Clusterer):
    """A clusterer whose `fit` ends by passing its result to `_keep`."""

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centre of each row; the lowest index among equally near ones."""
        table = self._new_table(X)
        labels = nearest_centres(table, self.cluster_centers_, LARGEST_VALUE)
        return refuse_values(table, "X") if labels is None else labels

    def transform(self, X: Any) -> np.ndarray:
        """The Euclidean distance from each row to each centre."""
        return distances(self._new_points(X), self.cluster_centers_)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the sum of squared distances to the nearest centres, so that higher is better."""
        points = self._new_points(X)
        weights = check_weights(sample_weight, points)
        squared = nearest_two(points, self.cluster_centers_).to_first
        return -float(np.sum(squared if weights is None else squared * weights))

    def _keep(self, clustering: KMeansResult) -> None:
        self.labels_, self.cluster_centers_, self.n_iter_, self.inertia_ = clustering
        self._n_features_out = len(clustering.centres)

    def _new_points(self, X: Any) -> np.ndarray:
        return check_values(self._new_table(X), "X")

    def _new_table(self, X: Any) -> np.ndarray:
        """`X` as a table of numbers with the columns that `fit` saw. Its values are not read."""
        check_is_fitted(self, "cluster_centers_")
        return validate_data(self, X, reset=False, dtype="numeric", ensure_all_finite=False)
