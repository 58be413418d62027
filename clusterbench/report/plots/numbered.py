"""One clustering, large, with each cluster's number on its centre."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clusterbench.report.plots.axes import TICK_GAP, TICK_SIZE, axes
from clusterbench.report.plots.canvas import POINT, Canvas, Panel, picture
from clusterbench.report.plots.colours import COLOURS, colour_clusters
from clusterbench.report.plots.style import shorten
from clusterbench.report.plots.ticks import Range
from clusterbench.report.plots.view import View, make_view

_MOST_DOTS = 30_000
_SIDE, _LEFT, _TOP, _RIGHT, _BOTTOM = 5.0, 0.75, 0.4, 0.25, 0.55
"""In inches."""


def draw_numbered(
    path: Path,
    features: np.ndarray,
    names: Sequence[str],
    numbers: np.ndarray,
    title: str,
    notes: Sequence[str],
) -> None:
    """Write a PNG. The clusters' `numbers` count from 1."""
    view, labels = make_view(features, names, 2), numbers - 1
    centres = view.centres(labels)
    colours = COLOURS[colour_clusters([labels], [centres])[0]] / 255
    shown = view.back_to_front()[:_MOST_DOTS]
    notes = ["Each cluster's number stands on its centre, or beside another that is there.", *notes]
    if len(view.axes) < len(names):
        notes.append(
            f"The axes are the first two principal components of {len(names):,} columns, with "
            "their shares of the variance. Clusters that overlap here may lie apart in the others."
        )
    if len(shown) < len(labels):
        notes.append(f"The dots are a sample of {len(shown):,} rows.")

    width, height = _LEFT + _SIDE + _RIGHT, _TOP + _SIDE + _BOTTOM
    panel, unit = Panel(_LEFT, _TOP, _SIDE, _SIDE), Range(0, 1)
    ticks = view.axes[0].ticks, view.axes[1].ticks if len(view.axes) > 1 else {}
    with picture(path, width, height, notes, 200) as canvas:
        canvas.write((0.12, 0.2), shorten(title, width - 0.4, 9.5), 9, bold=True)
        _name_axes(canvas, view)
        with axes(canvas, panel, unit, unit, *ticks, has_grid=False):
            area = min(20, 300 / len(shown) ** 0.5)
            canvas.scatter(panel.at(view.points[shown]), colours[labels[shown]], area**0.5)
        size = 8 if len(centres) <= 30 else 5.5
        places = panel.at(_side_by_side(centres, 1.4 * size * POINT / _SIDE))
        for number, (place, colour) in enumerate(zip(places, colours, strict=True), 1):
            ring = max(canvas.measure(str(number), size) / POINT, size) + 0.4 * size
            canvas.mark(place, "o", "white", ring, rim_colour=colour, alpha=0.9)
            canvas.write(place, str(number), size, ha="center", va="center")


def _name_axes(canvas: Canvas, view: View) -> None:
    """Each name stands 4 points beyond the labels of its ticks."""
    across, *others = view.axes
    y = _TOP + _SIDE + TICK_GAP + (TICK_SIZE + 4) * POINT
    canvas.write((_LEFT + _SIDE / 2, y), shorten(across.name, _SIDE, 8), ha="center", va="top")
    for up in others:
        widest = max((canvas.measure(label, TICK_SIZE) for label in up.ticks.values()), default=0)
        place = _LEFT - TICK_GAP - widest - 8 * POINT, _TOP + _SIDE / 2
        canvas.write(place, shorten(up.name, _SIDE, 8), ha="center", va="center", angle=90)


def _side_by_side(centres: np.ndarray, width: float) -> np.ndarray:
    """Move each label to the right, by three widths at most, until it hides no earlier one."""
    places = centres.copy()
    for index, place in enumerate(places):
        for _ in range(6):
            if (np.linalg.norm(places[:index] - place, axis=1) >= width).all():
                break
            place[0] += width / 2
    return places
