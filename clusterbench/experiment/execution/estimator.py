"""Getting checked answers from any scikit-learn-style estimator, or from a user's metric."""

import random
import reprlib
from typing import Any

import numpy as np


def seed_globals(seed: int) -> None:
    """Code that draws from the global generators is then reproducible too."""
    random.seed(seed)
    np.random.seed(seed)


def fit_predict(estimator: Any, features: np.ndarray) -> Any:
    if hasattr(estimator, "fit_predict"):
        return estimator.fit_predict(features)
    estimator.fit(features)
    if hasattr(estimator, "labels_"):
        return estimator.labels_
    if hasattr(estimator, "predict"):
        return estimator.predict(features)
    raise TypeError("after 'fit' it has neither 'labels_' nor 'predict'")


def checked_labels(returned: Any, n_rows: int) -> np.ndarray:
    """The labels in the narrowest integer type, or an error that says what is wrong with them."""
    if isinstance(returned, tuple) and any(map(np.ndim, returned)):
        raise ValueError(f"expected the labels alone, but got a tuple of {len(returned)} things")
    labels = np.asarray(returned)
    if labels.shape != (n_rows,):
        got = f"labels of shape {labels.shape}" if labels.ndim else type(returned).__name__
        raise ValueError(f"expected one label for each of the {n_rows} rows, but got {got}")
    if labels.dtype.kind not in "biuf":
        raise ValueError(f"labels must be whole numbers, but the first is {labels[0]!r}")
    valid = labels >= -1
    if labels.dtype.kind == "f":
        valid &= np.isfinite(labels) & (labels == np.floor(labels))
    if not valid.all():
        row = int(valid.argmin())
        raise ValueError(
            f"labels[{row}] is {labels[row]}; labels must be whole numbers from 0, or -1 for noise"
        )
    if labels.max() >= n_rows:
        values, codes = np.unique(labels, return_inverse=True)
        labels = codes - (values[0] == -1)
    return labels.astype(np.min_scalar_type(-int(labels.max()) - 2))


def checked_score(returned: Any) -> float | str:
    """The number, or a text that says what is wrong with it."""
    if np.ndim(returned) or np.asarray(returned).dtype.kind not in "biuf":
        return f"it should return one number, but gave {' '.join(reprlib.repr(returned).split())}"
    return float(returned)


def count_outliers(estimator: Any) -> int | None:
    outliers = getattr(estimator, "outliers_", None)
    if not isinstance(outliers, np.ndarray):
        return None
    return int(outliers.sum()) if outliers.dtype == bool else outliers.size


def starting_centres(estimator: Any, n_features: int) -> np.ndarray | None:
    starts = getattr(estimator, "initial_centers_", None)
    is_centres = isinstance(starts, np.ndarray) and starts.shape[1:] == (n_features,)
    return np.array(starts, dtype=np.float64) if is_centres else None
