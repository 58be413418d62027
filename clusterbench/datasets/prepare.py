"""Scaling and projecting features."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from clusterbench.errors import InputError
from clusterbench.tableio.limits import LIMITS, check_shape

Scale = Literal["none", "minmax", "standard", "l2"]


class Projection(NamedTuple):
    points: np.ndarray
    explained: np.ndarray
    """Each component's fraction of the total variance."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"PC{index} ({share:.1%})" for index, share in enumerate(self.explained, 1))


def dense(features: np.ndarray | csr_array) -> np.ndarray:
    """Sparse data is made dense only within the limits of a table."""
    if isinstance(features, np.ndarray) or not issparse(features):
        return features
    rows, columns = features.shape
    try:
        check_shape(rows, columns)
    except InputError as error:
        raise InputError(
            f"made dense, the {rows:,} × {columns:,} sparse data {error}. "
            "In a config, 'pca' reduces it without making it dense, as in 'pca: 100'"
        ) from None
    return features.toarray()


def scale(features: np.ndarray, method: Scale) -> np.ndarray:
    """Bring each column to [0, 1], or to mean 0 and variance 1, or each row to length 1 (l2).

    A constant column becomes zeros in the first two, and a row of zeros stays so in the third.
    """
    features = np.ascontiguousarray(dense(features), dtype=np.float64)
    if method == "none":
        return features
    if method == "l2":
        return _unit_rows(features)
    low, high = features.min(axis=0), features.max(axis=0)
    # Powers of two rescale exactly, and keep ranges and squares from overflowing or vanishing.
    exponents = np.frexp(np.maximum(high, -low))[1]
    low, high = np.ldexp(low, -exponents), np.ldexp(high, -exponents)
    scaled = np.ldexp(features, -exponents)
    # Removing an actual value first is exact under an offset, which removing the mean is not.
    scaled -= low
    if method == "minmax":
        widths = high - low
    else:
        scaled -= scaled.mean(axis=0)
        widths = np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / len(scaled))
    scaled /= np.where(widths > 0, widths, 1)
    return scaled


def _unit_rows(features: np.ndarray) -> np.ndarray:
    peaks = np.maximum(features.max(axis=1), -features.min(axis=1))
    scaled = np.ldexp(features, -np.frexp(peaks)[1][:, None])  # as in `scale`
    lengths = np.sqrt(np.einsum("ij,ij->i", scaled, scaled))
    scaled /= np.where(lengths > 0, lengths, 1)[:, None]
    return scaled


def reduce(features: np.ndarray | csr_array, method: Scale, dimensions: int) -> Projection:
    """Scale, then project. Projecting shortens the rows, so l2 brings them to length 1 again."""
    if issparse(features):
        points, explained = _reduce_sparse(features, method, dimensions)
    else:
        points, explained = project(scale(features, method), dimensions)
    return Projection(scale(points, "l2" if method == "l2" else "none"), explained)


def project(features: np.ndarray, dimensions: int) -> Projection:
    """The first principal components. Those that the data has no room for are zeros."""
    centred = np.asarray(features, dtype=np.float64)
    centred = centred - centred[0]
    exponent = np.frexp(max(centred.max(), -centred.min()))[1]
    np.ldexp(centred, -exponent, out=centred)
    centred -= centred.mean(axis=0)
    # The triangular factor has the data's axes, and unlike the covariance keeps the small ones.
    _, lengths, axes = np.linalg.svd(np.linalg.qr(centred, mode="r"), full_matrices=False)
    axes, variances = axes[:dimensions], lengths**2
    # An axis has no sign of its own: make its largest entry positive.
    axes *= np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))
    missing = dimensions - len(axes)
    points = np.ldexp(centred @ np.pad(axes, ((0, missing), (0, 0))).T, exponent)
    explained = variances[:dimensions] / (variances.sum() or 1)
    return Projection(points, np.pad(explained, (0, missing)))


def _reduce_sparse(features: csr_array, method: Scale, dimensions: int) -> Projection:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import StandardScaler, normalize
    from threadpoolctl import threadpool_limits

    if method == "l2":
        features = csr_array(normalize(normalize(features, "max")))  # "max" averts overflow
    widths = (features.max(axis=0) - features.min(axis=0)).toarray().ravel()
    varying = np.flatnonzero(widths) if widths.any() else np.array([0])
    features, widths = features[:, varying], widths[varying]
    if dimensions * max(features.shape) > LIMITS["cells"]:
        raise InputError(
            f"{dimensions:,} components of {features.shape[0]:,} × {len(varying):,} data are past "
            f"the limit of {LIMITS['cells']:,} cells"
        )
    if dimensions >= min(features.shape):  # ARPACK cannot find every component.
        return project(scale(features.toarray(), method if method != "l2" else "none"), dimensions)

    # Shifting the columns would fill in the zeros. PCA centres them implicitly, so they are only
    # divided: each by its range, or all by one unit that keeps squares from overflowing.
    by_column = method in ("minmax", "standard")
    unit = 1.0 if by_column else widths.max()
    features.data /= widths[features.indices] if by_column else unit
    if method == "standard":
        features = StandardScaler(with_mean=False).fit_transform(features)
    # Fits are cached by the data's values, so the last bits must not depend on the thread count.
    solver = "covariance_eigh" if len(varying) <= 1_000 else "arpack"
    with threadpool_limits(1):
        pca = PCA(dimensions, svd_solver=solver, random_state=0)
        points = pca.fit_transform(features)
    return Projection(points * unit, pca.explained_variance_ratio_)
