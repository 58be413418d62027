"""A grid of small charts, with one legend for the algorithms."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from clusterbench.report.plots.figure import NotedFigure, new_figure
from clusterbench.report.plots.plot import NARROW, WIDE, Plot
from clusterbench.report.plots.text import fold, height_of, width_of

_NARROWEST_CHART = 1.6
_HANDLE = 0.45
"""The inches that a legend's entry takes besides its name."""


def chart_grid(
    plot: Plot,
    titles: Sequence[str],
    legend: Sequence[tuple[str, Mapping[str, Any]]],
    notes: Sequence[str],
    xlabel: str = "",
    ylabels: Sequence[str] = (),
) -> tuple[NotedFigure, list[Axes]]:
    """A figure with empty axes for each title. The `legend` pairs names with their marks.

    The charts take the `ylabels` in turn, or else the metric's title.
    """
    ylabels = ylabels or [plot.metric.title]
    width = plot.width or (NARROW if len(titles) == 1 else WIDE)
    most = int(width / _NARROWEST_CHART)
    rows = math.ceil(len(titles) / (len(ylabels) if 1 < len(ylabels) <= most else most))
    columns = math.ceil(len(titles) / rows)
    titles = [fold(title, width / columns - 0.55) for title in titles]
    room = (width if len(legend) <= 4 else width / 2) - _HANDLE - 0.1
    names = [fold(name, room) for name, _ in legend]
    legend_columns = max(1, int(width / (_HANDLE + max(map(width_of, names)))))
    legend_rows = math.ceil(len(names) / legend_columns)
    tallest_names = sorted(map(height_of, names))[-legend_rows:]
    chart = min(0.6 * width / columns + 0.1, 2.4) + max(map(height_of, titles)) + 0.3 * bool(xlabel)

    figure = new_figure(width, rows * chart + 1.1 * sum(tallest_names) + 0.25, notes)
    handles = [Line2D([], [], **marks) for _, marks in legend]
    figure.legend(
        handles, names, loc="outside lower center", ncols=math.ceil(len(names) / legend_rows)
    )
    grid, charts = figure.add_gridspec(rows, columns), []
    for index, title in enumerate(titles):
        axes = figure.add_subplot(grid[index], xlabel=xlabel, title=title)
        if len(ylabels) > 1 or index % columns == 0:
            axes.set_ylabel(fold(ylabels[index % len(ylabels)], 0.6 * width / columns + 0.1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y")
        charts.append(axes)
    return figure, charts
