"""Partitions of the rows, and the table that crosses two of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np


class Groups(NamedTuple):
    codes: np.ndarray
    """Each row's group, from 0 and without gaps."""
    sizes: np.ndarray


def group(labels: np.ndarray) -> Groups:
    """Number the distinct labels in rising order."""
    if labels.dtype.kind in "iub" and len(labels):
        codes = labels.astype(np.intp, copy=False)
        low = int(codes.min())
        if int(codes.max()) - low <= 4 * len(codes):  # Counting is far quicker than sorting.
            codes = codes - low if low else codes
            sizes = np.bincount(codes)
            if np.count_nonzero(sizes) == len(sizes):
                return Groups(codes, sizes)
            return Groups((np.cumsum(sizes > 0) - 1)[codes], sizes[sizes > 0])
    return Groups(*np.unique(labels, return_inverse=True, return_counts=True)[1:])


@dataclass(frozen=True, eq=False)
class Contingency:
    """Clusters × classes. Only occupied cells are held, so it is never larger than the data."""

    cluster_sizes: np.ndarray
    class_sizes: np.ndarray
    cells: np.ndarray
    """Positions in the flattened table."""
    counts: np.ndarray

    @cached_property
    def pairs(self) -> list[int]:
        """The pairs of rows: in all, in one cluster, in one class, and in one of each.

        They are Python's integers, since their products overflow 64 bits.
        """
        n = int(self.counts.sum())
        groupings = (self.cluster_sizes, self.class_sizes, self.counts)
        return [n * (n - 1) // 2, *((int(sizes.dot(sizes)) - n) // 2 for sizes in groupings)]


def cross(clusters: Groups, classes: Groups) -> Contingency:
    positions = clusters.codes * len(classes.sizes)
    positions += classes.codes
    if len(clusters.sizes) * len(classes.sizes) <= 4 * len(positions):
        table = np.bincount(positions)
        cells = table.nonzero()[0]
        return Contingency(clusters.sizes, classes.sizes, cells, table[cells])
    return Contingency(clusters.sizes, classes.sizes, *np.unique(positions, return_counts=True))
