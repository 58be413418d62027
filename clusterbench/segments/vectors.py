"""Finding the columns that form one vector, such as an embedding or an image's pixels."""

import re
from collections import defaultdict

import numpy as np

from clusterbench.datasets.userfile import UserFile

_FEWEST_NUMBERED, _FEWEST_NAMED = 20, 100
_ALIKE_IN_TABLE, _ALIKE_IN_ARRAY = 5, 30
"""How many times the usual column's spread the widest may have, if they are to share a unit."""


def find_vectors(user_file: UserFile) -> list[np.ndarray]:
    """The features of each vector. Scaling them one by one would distort its distances."""
    table, data = user_file.table, user_file.dataset
    names, own_names = data.feature_names, set(table.names)
    is_array = table.has_types and table.header is None
    if in_matrix := [i for i, name in enumerate(names) if is_array or name not in own_names]:
        # Only an array might be a table that has lost its names.
        is_declared = not (is_array or table.matrix) or "word" in own_names
        is_sparse = 2 * np.count_nonzero(data.features) < data.features.size
        alike = is_declared or is_sparse or _are_alike(data.features, in_matrix, _ALIKE_IN_ARRAY)
        return [np.array(in_matrix)] if alike else []

    by_stem = defaultdict(list)
    for i, name in enumerate(names):
        by_stem[re.sub(r"\s*\d+", "", name)].append(i)
    groups = [group for group in by_stem.values() if len(group) >= _FEWEST_NUMBERED]
    if not groups and len(names) >= _FEWEST_NAMED:
        groups = [list(range(len(names)))]
    return [np.array(each) for each in groups if _are_alike(data.features, each, _ALIKE_IN_TABLE)]


def _are_alike(features: np.ndarray, columns: list[int], most_times: float) -> bool:
    ranges = (features.max(axis=0) - features.min(axis=0))[columns]
    ranges = np.sort(ranges[ranges > 0])
    if not len(ranges):
        return False
    # Embeddings often have a few dimensions that are much wider than the rest.
    return bool(ranges[-1 - len(ranges) // 100] <= most_times * ranges[(len(ranges) - 1) // 2])
