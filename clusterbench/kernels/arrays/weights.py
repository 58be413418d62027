"""Sample weights as kernels take them."""

import numpy as np

from clusterbench.kernels.runtime.jit import frozen, helper

UNWEIGHTED = frozen(np.empty(0))


def as_weights(weights: np.ndarray | None) -> np.ndarray:
    """An empty array stands for a weight of one on every point."""
    return UNWEIGHTED if weights is None else frozen(weights)


@helper
def weight_of(weights: np.ndarray, row: int) -> float:
    return weights[row] if len(weights) else 1.0
