"""Columns that form one vector, such as an embedding or an image's pixels.

Scaling or compressing them one by one would distort the distances that give the vector its meaning.
"""

import re
from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from clusterbench.datasets.userfile import UserFile
from clusterbench.metrics.geometry import blocks
from clusterbench.segments.numbers import Number, learn_number, middle

_FEWEST_NUMBERED, _FEWEST_NAMED = 20, 100
_ALIKE_IN_TABLE, _ALIKE_IN_NARROW_ARRAY, _ALIKE_IN_ARRAY = 5, 10, 30
"""How many times the usual column's range the widest may have, if they are to share a unit."""
_UNEVEN_ROWS = 3
"""How many times the median row's length one row in twenty has, if the cells are skewed amounts.

Monthly sales are like that. The rows of an embedding or of pixels are about equally long."""
_QUANTILES, _EXTREMES, _COLUMNS_AT_A_TIME = 101, 5, 32


class _Candidate(NamedTuple):
    features: list[int]
    most_times: float
    """How much their ranges may differ."""
    source: Literal["matrix", "numbered", "named"]


def learn_vectors(user_file: UserFile, compress: bool, cap: bool) -> dict[str, Number]:
    """The columns that belong to a vector."""
    data, learnt = user_file.dataset, {}
    for features, most_times, source in _candidates(user_file):
        names = [data.feature_names[i] for i in features]
        quantiles, extremes, medians = _sketch(data.features, features)
        if not _are_alike(quantiles, most_times) or (source == "named" and _one_leads(quantiles)):
            continue
        are_amounts = compress and source != "matrix" and _are_uneven(data.features, features)
        # The vector's cells are judged together, as if they were one column.
        cells = np.r_[quantiles.ravel(), extremes.ravel()]
        shared = learn_number("", cells, are_amounts, cap, is_group=lambda _: False)
        spread = 1.0
        # Beside others, its columns weigh as they do on average. Scaling also rounds off the last
        # digits of compressed values, which depend on the unit.
        if shared.knee or len(names) < len(user_file.used):
            tamed = shared.tame(quantiles.ravel())[0].reshape(quantiles.shape) / shared.spread
            spread = float(shared.spread * tamed.var(axis=1).mean() ** 0.5) or 1.0
        taming = shared.model_dump(include={"codes", "knee", "usual", "margin"})
        for name, median, mean in zip(names, medians, shared.tame(medians)[0], strict=True):
            learnt[name] = Number(name=name, median=median, mean=mean, spread=spread, **taming)
    return learnt


def _candidates(user_file: UserFile) -> list[_Candidate]:
    """The features that may form a vector."""
    table, values = user_file.table, user_file.dataset.features
    names, own_names = user_file.dataset.feature_names, set(table.names)
    is_array = table.has_types and table.header is None
    if in_matrix := [i for i, name in enumerate(names) if is_array or name not in own_names]:
        # An array may be a table that has lost its names, unlike a column of lists or word vectors.
        is_declared = not (is_array or table.matrix) or "word" in own_names
        is_wide = len(in_matrix) >= _FEWEST_NUMBERED
        if is_declared or (is_wide and 2 * np.count_nonzero(values) < values.size):
            return [_Candidate(in_matrix, np.inf, "matrix")]
        most_times = _ALIKE_IN_ARRAY if is_wide else _ALIKE_IN_NARROW_ARRAY
        return [_Candidate(in_matrix, most_times, "matrix")]

    by_stem = defaultdict(list)
    for i, name in enumerate(names):
        by_stem[re.sub(r"\s*\d+", "", name)].append(i)
    groups = [group for group in by_stem.values() if len(group) >= _FEWEST_NUMBERED]
    if not groups and len(names) >= _FEWEST_NAMED:
        return [_Candidate(list(range(len(names))), _ALIKE_IN_TABLE, "named")]
    return [_Candidate(group, _ALIKE_IN_TABLE, "numbered") for group in groups]


def _sketch(values: np.ndarray, features: list[int]) -> list[np.ndarray]:
    """For each of the features: its percentiles, its few lowest and highest values, its median."""
    n, parts = len(values), []
    at = np.linspace(0, n - 1, min(n, _QUANTILES)).round().astype(int)
    ends = np.setdiff1d(np.r_[1:_EXTREMES, n - _EXTREMES : n - 1].clip(0, n - 1), at)
    for start in range(0, len(features), _COLUMNS_AT_A_TIME):
        ordered = values.take(features[start : start + _COLUMNS_AT_A_TIME], axis=1).T.copy()
        ordered.sort()
        parts.append((ordered[:, at], ordered[:, ends], middle(ordered.T)))
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


def _are_alike(quantiles: np.ndarray, most_times: float) -> bool:
    trimmed = quantiles.shape[1] // 20  # So that wild cells do not count.
    ranges = quantiles[:, -1 - trimmed] - quantiles[:, trimmed]
    ranges = np.sort(ranges[ranges > 0])
    if not len(ranges):
        return True
    # Embeddings often have a few dimensions that are much wider than the rest.
    return bool(ranges[-1 - len(ranges) // 100] <= most_times * ranges[(len(ranges) - 1) // 2])


def _one_leads(quantiles: np.ndarray) -> bool:
    """Whether a column has over a tenth of the variance, as an income among many flags does."""
    variances = (quantiles / (np.abs(quantiles).max() or 1)).var(axis=1)
    return bool(variances.max() > variances.sum() / 10)


def _are_uneven(values: np.ndarray, features: list[int]) -> bool:
    parts = (values[rows].take(features, axis=1) for rows in blocks(*values.shape))
    lengths = np.concatenate([np.abs(part).mean(axis=1) for part in parts])
    median, long = np.quantile(lengths, [0.5, 0.95])
    return bool(long > _UNEVEN_ROWS * median)
