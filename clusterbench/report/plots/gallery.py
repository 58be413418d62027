"""Many 2-D data sets down, and the algorithms across, in panels without axes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from matplotlib.patches import Rectangle

from clusterbench.report.plots.clusters import Scene, colour_scene
from clusterbench.report.plots.figure import MARGIN, NotedFigure, new_figure
from clusterbench.report.plots.plot import WIDE
from clusterbench.report.plots.points import draw_rows
from clusterbench.report.plots.style import GRID, MUTED
from clusterbench.report.plots.text import fold, height_of, line_height, width_of
from clusterbench.report.plots.view import make_view

_SIZE = "small"
_SMALLEST, _LARGEST = 0.37, 0.8
"""The usual limits of a panel's side, in inches."""


def gallery_figure(
    scenes: Sequence[Scene], notes: Sequence[str], width: float | None = None
) -> NotedFigure:
    """Algorithms that do not fit across go into further blocks below.

    All the panels lie on one axes, measured in inches from the top left. Axes of their own would
    each cost an image as large as the figure.
    """
    titles = max((list(scene.labels) for scene in scenes), key=len)
    names = [fold(scene.heading, 1.25, _SIZE) for scene in scenes]
    left = max(width_of(name, _SIZE) for name in names) + 2 * MARGIN
    width = width or min(WIDE, left + _LARGEST * len(titles) + MARGIN)
    room = width - left - MARGIN
    columns = math.ceil(len(titles) / math.ceil(len(titles) / int(room / _SMALLEST)))
    step = room / columns
    side = step - 0.03
    row = max(side + line_height(_SIZE) + 0.02, *(height_of(name, _SIZE) for name in names))
    are_upright = any(width_of(word, _SIZE) > step for title in titles for word in title.split())
    headings = [fold(title, 1.1 if are_upright else step, _SIZE) for title in titles]
    top = max((width_of if are_upright else height_of)(one, _SIZE) for one in headings) + 0.1
    block = top + row * len(scenes)
    height = block * math.ceil(len(titles) / columns)

    figure = new_figure(width, height, notes)
    figure.set_layout_engine(None)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), autoscale_on=False)
    axes.set_axis_off()
    write = partial(axes.text, size=_SIZE, ha="center")
    for number, scene in enumerate(scenes):
        view = replace(make_view(scene.features, scene.feature_names, 2), detail=min(1, side / 2))
        coloured = colour_scene(scene, view)
        for index, title in enumerate(titles):
            x = left + step * (index % columns)
            middle = x + side / 2
            y = block * (index // columns) + top + row * number
            if number == 0:
                write(middle, y - 0.04, headings[index], va="bottom", rotation=90 * are_upright)
            if index % columns == 0:
                write(x - MARGIN, y + side / 2, names[number], ha="right", va="center")
            axes.add_artist(Rectangle((x, y), side, side, fill=False, ec=GRID, lw=0.6, zorder=0))
            remark = scene.scores.get(title, "")
            if title in coloured:
                dots = draw_rows(axes, view, *coloured[title], side)
                places = view.to_unit_box(view.points[view.shown_rows])
                dots.set(offsets=(x, y + side) + places * (side, -side), rasterized=True)
            elif title in scene.labels:
                remark = "failed"
            write(middle, y + side + 0.02, remark, va="top", color=MUTED)
    return figure
