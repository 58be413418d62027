"""Columns that form one vector, such as an embedding or an image's pixels.

Scaling or compressing them one by one would distort the distances that give the vector its meaning.
"""

import re
from collections import defaultdict

import numpy as np

from clusterbench.datasets.userfile import UserFile
from clusterbench.segments.numbers import Number, learn_number, middle

_FEWEST_NUMBERED, _FEWEST_NAMED = 20, 100
_ALIKE_IN_TABLE, _ALIKE_IN_NARROW_ARRAY, _ALIKE_IN_ARRAY = 5, 10, 30
"""How many times the usual column's range the widest may have, if they are to share a unit."""
_QUANTILES, _EXTREMES, _COLUMNS_AT_A_TIME = 101, 5, 32


def learn_vectors(user_file: UserFile, cap: bool) -> dict[str, Number]:
    """The columns that belong to a vector."""
    data, learnt = user_file.dataset, {}
    for features, most_times in _candidates(user_file):
        names = [data.feature_names[i] for i in features]
        quantiles, extremes, medians = _sketch(data.features, features)
        if not _are_alike(quantiles, most_times):
            continue
        # The vector's cells are judged together, as if they were one column.
        cells = np.r_[quantiles.ravel(), extremes.ravel()]
        shared = learn_number("", cells, compress=False, cap=cap, is_group=lambda _: False)
        spread = 1.0
        if len(names) < len(user_file.used):  # Then its columns weigh as others do, on average.
            tamed = shared.tame(quantiles.ravel())[0].reshape(quantiles.shape) / shared.spread
            spread = float(shared.spread * tamed.var(axis=1).mean() ** 0.5) or 1.0
        wild = shared.model_dump(include={"codes", "usual", "margin"})
        for name, median in zip(names, medians.tolist(), strict=True):
            learnt[name] = Number(name=name, median=median, mean=median, spread=spread, **wild)
    return learnt


def _candidates(user_file: UserFile) -> list[tuple[list[int], float]]:
    """The features that may form a vector, and how much their ranges may differ."""
    table, values = user_file.table, user_file.dataset.features
    names, own_names = user_file.dataset.feature_names, set(table.names)
    is_array = table.has_types and table.header is None
    if in_matrix := [i for i, name in enumerate(names) if is_array or name not in own_names]:
        # An array may be a table that has lost its names, unlike a column of lists or word vectors.
        is_declared = not (is_array or table.matrix) or "word" in own_names
        is_wide = len(in_matrix) >= _FEWEST_NUMBERED
        if is_declared or (is_wide and 2 * np.count_nonzero(values) < values.size):
            return [(in_matrix, np.inf)]
        return [(in_matrix, _ALIKE_IN_ARRAY if is_wide else _ALIKE_IN_NARROW_ARRAY)]

    by_stem = defaultdict(list)
    for i, name in enumerate(names):
        by_stem[re.sub(r"\s*\d+", "", name)].append(i)
    groups = [group for group in by_stem.values() if len(group) >= _FEWEST_NUMBERED]
    if not groups and len(names) >= _FEWEST_NAMED:
        groups = [list(range(len(names)))]
    return [(group, _ALIKE_IN_TABLE) for group in groups]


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
