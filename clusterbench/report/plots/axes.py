"""A panel with a scale along its bottom and its left side."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol

import numpy as np
from matplotlib.markers import TICKDOWN, TICKLEFT
from numpy.typing import ArrayLike

from clusterbench.report.plots.canvas import POINT, Canvas, Panel
from clusterbench.report.plots.style import GRID, MUTED, RULE
from clusterbench.report.plots.ticks import Range

TICK_SIZE = 7
"""Of the labels' font."""
TICK_GAP = 6 * POINT
"""From an axis to its labels."""


class Placer(Protocol):
    def __call__(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """The places on the canvas of points in the data's units."""


@contextmanager
def axes(
    canvas: Canvas,
    panel: Panel,
    across: Range,
    up: Range,
    x_ticks: Mapping[float, str],
    y_ticks: Mapping[float, str],
    has_grid: bool = True,
) -> Iterator[Placer]:
    """The ticks and the grid lie under what the block draws, and the two axes over it."""

    def at(x: ArrayLike, y: ArrayLike) -> np.ndarray:
        return panel.at(np.stack(np.broadcast_arrays(across.share(x), up.share(y)), axis=-1))

    feet = at(list(x_ticks), up.low)
    canvas.mark(feet, TICKDOWN, RULE, 2.5, rim=0.8)
    for (x, y), label in zip(feet, x_ticks.values(), strict=True):
        canvas.write((x, y + TICK_GAP), label, TICK_SIZE, MUTED, ha="center", va="top")
    feet = at(across.low, list(y_ticks))
    canvas.mark(feet, TICKLEFT, RULE, 2.5, rim=0.8)
    for (x, y), label in zip(feet, y_ticks.values(), strict=True):
        canvas.write((x - TICK_GAP, y), label, TICK_SIZE, MUTED, ha="right")
        if has_grid:
            canvas.line([(x, y), (x + panel.width, y)], 0.6, GRID, cap="butt")
    yield at
    canvas.line(panel.at([(0, 1), (0, 0)]), 0.6, RULE)
    canvas.line(panel.at([(0, 0), (1, 0)]), 0.6, RULE)
