"""One clustering, large, with each cluster's number on its centre."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from clusterbench.report.plots.colours import COLOURS, colour_clusters
from clusterbench.report.plots.figure import MARGIN, NotedFigure, new_figure, save_png
from clusterbench.report.plots.points import draw_rows, set_up_axes
from clusterbench.report.plots.style import styled
from clusterbench.report.plots.text import shorten
from clusterbench.report.plots.view import View, make_view

_WIDTH, _SIDE = 5.8, 5.1
"""Of the figure and of its axes, in inches."""
MOST_NUMBERS = 500


def draw_numbered(
    path: Path,
    features: np.ndarray,
    names: Sequence[str],
    numbers: np.ndarray,
    title: str,
    notes: Sequence[str],
) -> None:
    """Write a PNG. The clusters' `numbers` count from 1."""
    with styled():
        save_png(numbered_figure(features, names, numbers, title, notes), path)


def numbered_figure(
    features: np.ndarray,
    names: Sequence[str],
    numbers: np.ndarray,
    title: str,
    notes: Sequence[str],
) -> NotedFigure:
    view, labels = make_view(features, names, 2), numbers - 1
    notes = ["Each cluster's number stands on its centre, or beside another that is there.", *notes]
    if len(view.names) < len(names):
        notes.append(
            f"The axes are the first two principal components of {len(names):,} columns, with "
            "their shares of the variance. Clusters that overlap here may lie apart in the others."
        )
    if numbers.max() > MOST_NUMBERS:
        notes.append(f"Only the first {MOST_NUMBERS} clusters have their numbers.")
    if len(view.shown_rows) < len(labels):
        notes.append("Where the rows crowd, the dots are a sample of them.")

    with styled():
        figure = new_figure(_WIDTH, _WIDTH + 0.15, notes)
        figure.suptitle(shorten(title, _WIDTH - 0.2, 10.5), x=MARGIN / _WIDTH, ha="left")
        draw_clusters(figure.subplots(), view, labels, _SIDE)
    return figure


def draw_clusters(axes: Axes, view: View, labels: np.ndarray, side: float) -> np.ndarray:
    """Labels count from 0, or are noise. Returns each cluster's colour, as RGBA."""
    centres = view.centres(labels)
    (colours,) = colour_clusters([labels], [view.to_unit_box(centres)])
    axes.spines[["top", "right"]].set_visible(False)
    set_up_axes(axes, view, side)
    draw_rows(axes, view, labels, colours, side)
    _draw_numbers(axes, view.to_unit_box(centres[:MOST_NUMBERS]), COLOURS[colours], side)
    return COLOURS[colours]


def _draw_numbers(axes: Axes, centres: np.ndarray, colours: np.ndarray, side: float) -> None:
    size = 8 if len(centres) <= 30 else 5.5
    places = _side_by_side(centres, width=1.4 * size / 72 / side)
    for number, ((x, y), colour) in enumerate(zip(places, colours, strict=False), 1):
        ring = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": colour, "alpha": 0.9}
        text = axes.text(x, y, str(number), size=size, ha="center", va="center", bbox=ring)
        text.set(transform=axes.transAxes, in_layout=False)


def _side_by_side(centres: np.ndarray, width: float) -> np.ndarray:
    """Move each label to the right, by three widths at most, until it hides no earlier one."""
    places = centres.copy()
    for index, place in enumerate(places):
        for _ in range(6):
            if (np.linalg.norm(places[:index] - place, axis=1) >= width).all():
                break
            place[0] += width / 2
    return places
