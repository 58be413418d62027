"""k-means: Lloyd's algorithm from one of several kinds of start."""

from numbers import Integral, Real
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
    legacy_random_state,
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
    init : str, callable or array of shape (n_clusters, n_features), default="greedy-k-means++"
        "random" takes k different rows. "k-means++" is plain D² sampling, and "greedy-k-means++"
        keeps the best of several candidates a step, which is what scikit-learn calls "k-means++".
        "ccia" (Khan and Ahmad, 2004) and "kd-tree" (Redmond and Heneghan, 2007) are deterministic,
        and see each row of positive weight once. "ccia" runs k-means once for every feature.
        A callable is called for each start as `init(X, n_clusters, random_state=RandomState)`.
    n_init : int or "auto", default=1
        How many random starts to try. The cheapest result is kept. "auto" is 10 for "random" and
        for a callable, and otherwise 1.
    max_iter : int, default=10000
    tol : float, default=0
        Stop early once the centres' squared shifts add up to less than `tol` times the features'
        mean variance. At 0, run until no label changes.
    random_state : int, Generator, RandomState or None, default=None
    verbose : int, default=0
        Above 0, print the number of starts, and the passes and cost of the run that is kept.
    algorithm : {"lloyd", "elkan"}, default="lloyd"
    copy_x : bool, default=True
        These two are scikit-learn's, and have no effect: both algorithms give the same clusters,
        and `X` is never changed.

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

    # The defaults for estimators that were pickled without these parameters.
    verbose, algorithm, copy_x = 0, "lloyd", True

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "greedy-k-means++",
        n_init: int | str = 1,
        max_iter: int = MAX_ITER,
        tol: float = 0.0,
        random_state: Any = None,
        verbose: int = 0,
        algorithm: str = "lloyd",
        copy_x: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose
        self.algorithm = algorithm
        self.copy_x = copy_x

    def check_params(self) -> None:
        super().check_params()
        if isinstance(self.n_init, str):
            if self.n_init != "auto":
                raise InputError(f"n_init must be a whole number or 'auto', not {self.n_init!r}")
        else:
            check_count("n_init", self.n_init)
        check_count("max_iter", self.max_iter)
        if not isinstance(self.tol, Real) or not 0 <= self.tol < np.inf:
            raise InputError(f"tol must be a number of at least 0, not {self.tol!r}")
        if isinstance(self.init, str):
            check_choice("init", self.init, STARTS)
        if not isinstance(self.verbose, Integral | np.bool_) or int(self.verbose) < 0:
            raise InputError(f"verbose must be a whole number of at least 0, not {self.verbose!r}")
        check_choice("algorithm", self.algorithm, ("lloyd", "elkan"))
        if not isinstance(self.copy_x, bool | np.bool_):
            raise InputError(f"copy_x must be True or False, not {self.copy_x!r}")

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
        if self.verbose:
            print(f"Best of {len(starts)} start(s): {best.iterations} passes, inertia {best.cost}")
        return self

    def _starts(self, points: np.ndarray, weights: np.ndarray | None, k: int) -> np.ndarray:
        shape = k, points.shape[1]
        if isinstance(self.init, str):
            n_init = self._n_starts(if_auto=10 if self.init == "random" else 1)
            rng = random_generator(self.random_state)
            return STARTS[self.init](points, weights, k, n_init, rng)
        if callable(self.init):
            state = legacy_random_state(self.random_state)
            made = (self.init(points, k, random_state=state) for _ in range(self._n_starts(10)))
            return np.array([_checked(start, shape, "init must return") for start in made])
        demand = f"init must be one of {', '.join(STARTS)}, a callable, or"
        return _checked(self.init, shape, demand)[np.newaxis]

    def _n_starts(self, if_auto: int) -> int:
        return if_auto if self.n_init == "auto" else int(self.n_init)


def _checked(start: Any, shape: tuple[int, int], demand: str) -> np.ndarray:
    if np.shape(start) != shape:
        raise InputError(f"{demand} an array of shape {shape}; its shape is {np.shape(start)}")
    return check_values(frozen(np.array(start)), "init")
