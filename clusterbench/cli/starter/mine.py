"""An algorithm of your own. Replace it: any class with `fit` and `labels_` will do,
or a function of the data that returns labels."""

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from clusterbench import KMeans


class TrimKMeans(ClusterMixin, BaseEstimator):
    """k-means, fitted a second time without the rows that lie farthest from their centres."""

    # k arrives as `n_clusters`, the seed as `random_state`, and the rest from the config.
    def __init__(self, n_clusters: int = 8, trim: float = 0.05, random_state: int | None = None):
        self.n_clusters = n_clusters
        self.trim = trim
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: None = None) -> "TrimKMeans":
        first = KMeans(self.n_clusters, random_state=self.random_state).fit(X)
        distances = first.transform(X).min(axis=1)
        kept = distances <= np.quantile(distances, 1 - self.trim)
        second = KMeans(self.n_clusters, random_state=self.random_state).fit(X[kept])
        self.labels_ = second.predict(X)  # one a row: 0, 1, 2, ..., or -1 for noise
        self.n_iter_ = first.n_iter_ + second.n_iter_  # optional: the metric `iterations`
        return self
