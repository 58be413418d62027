"""An origin to measure from, so that a large offset costs no digits. It needs no compiler."""

import numpy as np


def middle(points: np.ndarray) -> np.ndarray:
    """A point among the rows, whatever their outliers: the median of an even sample."""
    sample = np.sort(points[:: len(points) // 64 + 1], axis=0)
    return sample[len(sample) // 2].astype(np.float64)
