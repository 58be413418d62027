"""k-means: Lloyd's algorithm from one of several kinds of start."""

from numbers import Real
from typing import Any, Self

import numpy as np

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.algorithms.starts import STARTS
from clusterbench.algorithms.validation import (
    check_choice,
    check_count,
    check_n_clusters,
    check_points,
    check_values,
    check_weights,
    random_generator,
)
from clusterbench.errors import InputError
from clusterbench.kernels.kmeans.lloyd import MAX_ITER, cheapest_lloyd
from clusterbench.kernels.runtime.jit import frozen


class KMeans(CentreClusterer):
    """Exact k-means, with the same result on any number of threads.

    Parameters
    ----------
    n_clusters : int, default=8
    init : str or array of shape (n_clusters, n_features), default="greedy-k-means++"
        "random" takes k different rows. "k-means++" is plain D² sampling, and "greedy-k-means++"
        keeps the best of several candidates a step, which is what scikit-learn calls "k-means++".
        "ccia" (Khan and Ahmad, 2004) and "kd-tree" (Redmond and Heneghan, 2007) are deterministic,
        and see each row of positive weight once. "ccia" runs k-means once for every feature.
    n_init : int, default=1
        How many random starts to try. The cheapest result is kept.
    max_iter : int, default=10000
    tol : float, default=0
        Stop early once the centres' squared shifts add up to less than `tol` times the features'
        mean variance. At 0, run until no label changes.
    random_state : int, Generator, RandomState or None, default=None

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    initial_centers_ : ndarray of shape (n_clusters, n_features)
        The start of the run that was kept.
    inertia_ : float
        The weighted sum of squared distances to the means of the clusters in `labels_`.
    n_iter_ : int
        The passes of that run, counting the last one, in which no label changed.

    References
    ----------
    Lloyd. Least squares quantization in PCM. 1982. doi:10.1109/TIT.1982.1056489
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "greedy-k-means++",
        n_init: int = 1,
        max_iter: int = MAX_ITER,
        tol: float = 0.0,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        check_count("n_init", self.n_init)
        check_count("max_iter", self.max_iter)
        if not isinstance(self.tol, Real) or not 0 <= self.tol < np.inf:
            raise InputError(f"tol must be a number of at least 0, not {self.tol!r}")
        if isinstance(self.init, str):
            check_choice("init", self.init, STARTS)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.check_params()
        points = check_points(self, X, keep_float32=True)
        weights = check_weights(sample_weight, points)
        k = check_n_clusters(self.n_clusters, points, weights)
        max_iter = int(self.max_iter)
        tol = float(self.tol * points.var(axis=0, dtype=float).mean()) if self.tol else 0.0
        starts = self._starts(points, weights, k)
        best, start = cheapest_lloyd(points, starts, weights=weights, max_iter=max_iter, tol=tol)
        self.initial_centers_ = start.astype(float)
        self._keep(best)
        return self

    def _starts(self, points: np.ndarray, weights: np.ndarray | None, k: int) -> np.ndarray:
        if isinstance(self.init, str):
            rng = random_generator(self.random_state)
            return STARTS[self.init](points, weights, k, int(self.n_init), rng)
        if np.shape(self.init) != (k, points.shape[1]):
            raise InputError(
                f"init must be one of {', '.join(STARTS)}, or an array of shape "
                f"{(k, points.shape[1])}; its shape is {np.shape(self.init)}"
            )
        return check_values(frozen(self.init), "init")[np.newaxis]
