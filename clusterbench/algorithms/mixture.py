"""A Gaussian mixture with full covariances, fitted by expectation-maximisation (EM)."""

from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA
from threadpoolctl import ThreadpoolController

from clusterbench.kernels.distances.gaussians import Gaussians, expect, moments_by_label
from clusterbench.kernels.runtime.jit import frozen

MAX_AXES = 32
MAX_ITERATIONS, TOLERANCE = 30, 1e-3
# As a share of the data's variance: along a flatter axis there is only rounding error.
FLAT = 1e-13
# As a share of the data's variance along each axis: what every component has at least.
RIDGE = 1e-6

_THREAD_POOLS = ThreadpoolController()


class Whitened(NamedTuple):
    rows: np.ndarray
    """Each is 1, and then the point along its principal axes, scaled to variance 1."""
    spreads: np.ndarray

    @classmethod
    def from_points(cls, points: np.ndarray, sample: np.ndarray) -> "Whitened":
        """The axes are those of the rows in `sample`."""
        centred = points - points[sample[0]]
        pca = PCA(min(MAX_AXES, len(sample), points.shape[1]), random_state=0)
        # BLAS rounds by its number of threads, and among equal variances rounding picks the axes.
        with _THREAD_POOLS.limit(limits=1, user_api="blas"):
            kept = pca.fit(centred[sample]).explained_variance_ratio_ > FLAT
            spreads = np.sqrt(pca.explained_variance_[kept])
            rows = np.ones((len(points), 1 + len(spreads)))
            rows[:, 1:] = centred @ (pca.components_[kept].T / spreads)
        return cls(frozen(rows), spreads)


def fit_mixture(rows: np.ndarray, start: np.ndarray, k: int) -> tuple[Gaussians, float]:
    """Run EM on whitened `rows`, from the labels in `start`. Also gives the mean log density."""
    moments, before = moments_by_label(frozen(rows), frozen(start, np.int32), k), -np.inf
    for _ in range(MAX_ITERATIONS):
        likelihood, moments = expect(maximise(moments), rows)
        if likelihood - before < TOLERANCE:
            break
        before = likelihood
    return maximise(moments), likelihood


def maximise(moments: np.ndarray) -> Gaussians:
    """The likeliest Gaussians, but with each covariance shrunk toward the pooled one.

    That is Friedman's regularisation. The pooled covariance counts as rows in proportion to the
    parameters that a covariance has, so only a component with too few rows of its own feels it.
    """
    axes = moments.shape[1] - 1
    sizes = moments[:, :1, :1] + 1e-10
    means = moments[:, 1:, :1] / sizes
    scatter = moments[:, 1:, 1:] - sizes * means * means.transpose(0, 2, 1)
    prior_rows = axes**2 / 8
    covariances = (scatter + prior_rows * scatter.sum(axis=0) / sizes.sum()) / (sizes + prior_rows)
    inverse = np.linalg.inv(np.linalg.cholesky(covariances + RIDGE * np.eye(axes)))
    whitening = np.zeros_like(moments)
    whitening[:, 1:, :1], whitening[:, 1:, 1:] = -inverse @ means, inverse
    log_heights = np.log(inverse.diagonal(axis1=1, axis2=2) / np.sqrt(2 * np.pi)).sum(axis=1)
    return Gaussians(np.log(sizes.ravel() / sizes.sum()) + log_heights, whitening)
