"""What every estimator asks of its input. Each refusal is a ValueError that names the cause."""

from collections.abc import Collection
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, validate_data

from clusterbench.errors import InputError, unknown_name
from clusterbench.kernels.arrays.checks import all_within, count_distinct
from clusterbench.kernels.runtime.jit import frozen, frozen_floats

# Between these, weighted sums of squared differences neither overflow nor vanish.
LARGEST_VALUE = 1e100
SMALLEST_DIFFERENCE = 1e-100
LARGEST_WEIGHT = 1e50


def check_points(estimator: BaseEstimator, X: Any, *, keep_float32: bool = False) -> np.ndarray:
    """`X` as a read-only, C-ordered table of finite float64. The estimator records its columns."""
    X = validate_data(estimator, X, dtype="numeric", ensure_all_finite=False)
    return check_values(X if keep_float32 and X.dtype == np.float32 else frozen(X), "X")


def check_values(table: np.ndarray, name: str) -> np.ndarray:
    table = frozen_floats(table)
    if not all_within(table, LARGEST_VALUE):
        refuse_values(table, name)
    return table


def refuse_values(table: np.ndarray, name: str) -> NoReturn:
    """Name the first value that is not a number within range."""
    table = frozen(table)
    row, column = np.unravel_index(np.argmin(np.abs(table) <= LARGEST_VALUE), table.shape)
    value, place = table[row, column], f"at row {row}, column {column} (counted from 0)"
    if np.isfinite(value):
        raise InputError(
            f"the scale of {name} is too large for squared distances: {value:g} {place} is "
            f"beyond ±{LARGEST_VALUE:g}; rescale the data"
        )
    raise InputError(f"{name} contains {'NaN' if np.isnan(value) else 'infinity'} {place}")


def check_weights(sample_weight: Any, points: np.ndarray) -> np.ndarray | None:
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(len(points), sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (len(points),):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {len(points)} rows")
    if weights.min() < 0:
        raise InputError(f"sample_weight is negative at row {weights.argmin()} (counted from 0)")
    if weights.max() == 0:
        raise InputError("every sample_weight is zero")
    if not 1 / LARGEST_WEIGHT <= weights.max() <= LARGEST_WEIGHT:
        raise InputError(
            f"the scale of sample_weight is out of range: its largest value, {weights.max():g}, "
            f"must lie between {1 / LARGEST_WEIGHT:g} and {LARGEST_WEIGHT:g}"
        )
    return frozen(weights)


def check_count(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
    return int(value)


def check_choice(name: str, value: Any, valid: Collection[str]) -> None:
    if not isinstance(value, str) or value not in valid:
        raise InputError(unknown_name(name, value, valid))


def check_row_limit(points: np.ndarray, limit: int, method: str) -> None:
    if len(points) > limit:
        raise InputError(
            f"{method} compares all pairs of rows, so it is limited to {limit:,} rows; "
            f"X has {len(points):,}. Use a sample of the rows, or k-means"
        )


def check_n_clusters(n_clusters: Any, points: np.ndarray, weights: np.ndarray | None = None) -> int:
    """The number of clusters, once it is known that the points can fill that many."""
    k = check_count("n_clusters", n_clusters)
    if k > len(points):
        raise InputError(f"cannot make k = {k} clusters from n_samples={len(points)} rows")
    rows = "rows"
    if weights is not None and not weights.all():
        points, rows = points[weights > 0], "rows of positive weight"
    if count_distinct(points, k, SMALLEST_DIFFERENCE) == k:
        return k
    if (distinct := count_distinct(points, k, 0.0)) < k:
        raise InputError(f"cannot make k = {k} clusters from only {distinct} distinct {rows}")
    raise InputError(
        f"the scale of X is too small for squared distances: fewer than k = {k} rows differ by "
        f"more than {SMALLEST_DIFFERENCE:g}; rescale the data"
    )


def random_generator(random_state: Any) -> np.random.Generator:
    """A generator from a seed, a Generator, a RandomState, or None for NumPy's global state."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        random_state = check_random_state(random_state).randint(2**31 - 1)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(
            "random_state must be None, a whole number of at least 0 or a NumPy generator, "
            f"not {random_state!r}"
        ) from None


def legacy_random_state(random_state: Any) -> np.random.RandomState:
    """The RandomState that scikit-learn would make; for a seed that it refuses, one of our own."""
    try:
        return check_random_state(random_state)
    except ValueError:
        return np.random.RandomState(random_generator(random_state).bit_generator)
