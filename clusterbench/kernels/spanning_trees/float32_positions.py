"""Positions in float32, which screen the pairs that a spanning tree might have to measure.

A float32 position is (point - centre) × scale, and is off by a share of its size. At that scale, a
length and its float32 length are each under the other × stretch + slack, where the slack is
`SLACK_SHARE` × the size of either end + underflow. Screens allow for this, so no result changes.
"""

import math
from typing import NamedTuple

import numpy as np

from clusterbench.kernels.arrays.median import middle
from clusterbench.kernels.runtime.jit import helper

# Twice the rounding of a float32, and the differences that may vanish when squared in each type.
_ROUNDING, _TINY, _TINY_FLOAT32 = 2.0**-23, 1e-150, 2.0**-60
SLACK_SHARE = 2 * _ROUNDING


class Frame(NamedTuple):
    centre: np.ndarray
    scale: float
    stretch: float
    underflow: float


def frame_of(points: np.ndarray, extremes: np.ndarray) -> Frame:
    """`extremes` are any rows that hold each feature's least and greatest value."""
    centre = middle(points)
    scale = 2.0**40 / max(float(np.abs(extremes - centre).max()), _TINY)
    stretch = math.exp(_ROUNDING * (len(centre) + 8))
    return Frame(centre, scale, stretch, _TINY * scale * stretch + _TINY_FLOAT32)


@helper
def write_float32(frame: Frame, point: np.ndarray, position: np.ndarray) -> None:
    for feature in range(len(position)):
        position[feature] = (point[feature] - frame.centre[feature]) * frame.scale
