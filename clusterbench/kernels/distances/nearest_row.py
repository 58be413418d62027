"""Each point's nearest among many stored rows."""

import numpy as np
from scipy.spatial import KDTree

from clusterbench.kernels.distances.labels import nearest_centres
from clusterbench.kernels.runtime.threads import map_ranges

# With more features than this, a kd-tree prunes too little to beat measuring every pair.
_FEW_FEATURES = 12


def nearest_rows(points: np.ndarray, stored: np.ndarray) -> np.ndarray:
    if stored.shape[1] > _FEW_FEATURES:
        return np.asarray(nearest_centres(points, stored, np.inf))
    tree = KDTree(stored, balanced_tree=False)
    parts = map_ranges(lambda start, stop: tree.query(points[start:stop])[1], len(points), 2048)
    return np.concatenate(parts)
