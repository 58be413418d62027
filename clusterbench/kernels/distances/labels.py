"""Each point's nearest centre without its distance, so that cheap arithmetic can decide most."""

import numpy as np

from clusterbench.kernels.arrays.checks import within
from clusterbench.kernels.distances.blocks import name_rows
from clusterbench.kernels.distances.cosine_bounds import Directions
from clusterbench.kernels.distances.nearest import rows_per_task
from clusterbench.kernels.distances.nearest_bounds import (
    Screen,
    directions_for,
    measure_block,
    new_workspace,
    screen_block,
    screen_of,
)
from clusterbench.kernels.runtime.jit import frozen_floats, jit
from clusterbench.kernels.runtime.simd import LANES, lanes_less, store
from clusterbench.kernels.runtime.threads import map_ranges

_EVERY_LANE = 2**LANES - 1
# Measuring so few centres, on rows no longer than this, is quicker than the screen.
_FEW_CENTRES, _SHORT_ROW = 4, 256


def nearest_centres(points: np.ndarray, centres: np.ndarray, limit: float) -> np.ndarray | None:
    """The same as `nearest_two(points, centres).first`, or None unless `all_within(points, limit)`.

    With few centres, reading the table is most of the work, so it is checked in the same pass.
    """
    points, labels = frozen_floats(points), np.empty(len(points), np.int32)
    screen = screen_of(centres)

    def label(start: int, stop: int) -> bool:
        directions = directions_for(LANES, points.shape[1])
        return _label(screen, points[start:stop], directions, limit, labels[start:stop])

    are_within = map_ranges(label, len(points), rows_per_task(len(points), centres))
    return labels if all(are_within) else None


@jit
def _label(
    screen: Screen,
    points: np.ndarray,
    directions: Directions | None,
    limit: float,
    labels: np.ndarray,
) -> bool:
    workspace, found, values = new_workspace(screen), np.empty(LANES), points.reshape(-1)
    rows, features = np.empty(LANES, np.uint32), points.shape[1]
    for at in range(0, len(points), LANES):
        block, is_decided = points[at : at + LANES], False
        if not within(values[at * features : (at + LANES) * features], limit):
            return False
        name_rows(rows, 0, len(block))
        if len(screen.centres) > _FEW_CENTRES or features > _SHORT_ROW:
            nearest, upper, lower = screen_block(
                screen, workspace, block, directions, rows, np.bool_(True)
            )
            is_decided = lanes_less(upper, lower) == _EVERY_LANE
            store(found, 0, nearest)
        if not is_decided:
            store(found, 0, measure_block(screen, workspace, block, rows)[0])
        for lane in range(len(block)):
            labels[np.uint64(at + lane)] = found[lane]
    return True
