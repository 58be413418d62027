"""The density start, `KMeans(init="kd-tree")`.

Redmond and Heneghan. A method for initialising the K-means clustering algorithm using kd-trees.
2007. doi:10.1016/j.patrec.2007.01.001

Built from secondary descriptions. Our choices: the leaf size is halved while there are fewer than k
leaves; a leaf of identical rows is the densest; the second start keeps at least k leaves.
"""

import numpy as np

from clusterbench.kernels.distances.nearest import distances
from clusterbench.kernels.kmeans.cluster_means import describe

_LEAF_SIZE = 20


def kd_density(points: np.ndarray, k: int) -> np.ndarray:
    """Two starts: one from all the leaves, and one without the least dense fifth."""
    leaf_size = _LEAF_SIZE
    while len((leaves := _leaves(points, leaf_size))[1]) < k:
        leaf_size //= 2
    leaf_of_row, widths = leaves
    sizes, means, _ = describe(points, leaf_of_row, len(widths))
    by_density = means[np.argsort(-_log_density(sizes, widths), kind="stable")]
    kept = max(k, len(means) - len(means) // 5)
    return np.array([_dense_and_apart(by_density, k), _dense_and_apart(by_density[:kept], k)])


def _leaves(points: np.ndarray, leaf_size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's leaf, from left to right, and the widths of each leaf's box.

    Nodes are split at ⌊n/2⌋ by a stable sort on their widest feature, a level at a time.
    """
    order, starts = np.arange(len(points)), np.array([0])
    while True:
        sizes, ordered = np.diff(starts, append=len(points)), points.take(order, axis=0)
        widths = np.maximum.reduceat(ordered, starts) - np.minimum.reduceat(ordered, starts)
        nodes, splits = np.arange(len(starts)).repeat(sizes), sizes > leaf_size
        if not splits.any():
            return nodes[order.argsort()], widths
        order = order[np.lexsort((points[order, widths.argmax(axis=1)[nodes]], nodes))]
        starts = np.union1d(starts, (starts + sizes // 2)[splits])


def _log_density(sizes: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Of count over volume, where a zero width counts as the geometric mean of the others."""
    sides = np.count_nonzero(widths, axis=1)
    # Sorted, so that boxes with the same sides tie exactly.
    log_sides = np.log(np.sort(np.where(widths > 0, widths, 1.0))).sum(axis=1)
    log_volume = widths.shape[1] * log_sides / np.maximum(sides, 1)
    return np.where(sides > 0, np.log(sizes) - log_volume, np.inf)


def _dense_and_apart(by_density: np.ndarray, k: int) -> np.ndarray:
    """The densest leaf, then each time the one with the most density rank × distance."""
    rank = np.arange(len(by_density), 0, -1)
    chosen, gap = [0], np.full(len(by_density), np.inf)
    while len(chosen) < k:
        np.minimum(gap, distances(by_density, by_density[chosen[-1:]])[:, 0], out=gap)
        chosen.append(int(np.argmax(rank * gap)))
    return by_density[chosen]
