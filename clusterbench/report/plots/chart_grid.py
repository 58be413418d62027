"""A small chart for each data set, with one legend for the algorithms."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from clusterbench.report.notes import Footnotes
from clusterbench.report.plots.figure import NotedFigure, new_figure
from clusterbench.report.plots.plot import Plot
from clusterbench.report.plots.style import Marks, algorithm_marks
from clusterbench.report.plots.text import shorten, width_of

_MOST_COLUMNS = 4


def chart_grid(
    plot: Plot, titles: Sequence[str], key: str, ylabel: str, xlabel: str = ""
) -> tuple[NotedFigure, list[Axes], Marks]:
    """A figure with `key` as its first note, empty axes for each title, and the legend's marks."""
    results, algorithms = plot.results, plot.spec.algorithms
    rows = math.ceil(len(titles) / _MOST_COLUMNS)
    columns = math.ceil(len(titles) / rows)
    chart_width, chart_height = {1: (4.6, 2.6), 2: (3.2, 1.95)}.get(columns, (2.45, 1.95))
    width = 0.4 + columns * chart_width

    footnotes, marks = Footnotes(results, algorithms), algorithm_marks(results.algorithm_names)
    names = [shorten(footnotes.label(name), width - 1, 8) for name in algorithms]
    entry_width = 0.5 + max(width_of(name, 8) for name in names)
    legend_rows = math.ceil(len(names) / max(1, width // entry_width))
    height = rows * (chart_height + 0.3 * bool(xlabel)) + 0.18 * legend_rows + 0.3

    figure = new_figure(width, height, [key, *plot.caveats(), *footnotes.notes])
    # On the figure itself, the legend would lie over the notes.
    body = figure.add_subfigure(figure.add_gridspec()[0])
    handles = [Line2D([], [], linestyle="", **marks[name]) for name in algorithms]
    body.legend(
        handles, names, loc="outside lower center", ncols=math.ceil(len(names) / legend_rows)
    )
    grid, charts = body.add_gridspec(rows, columns), []
    for index, title in enumerate(titles):
        axes = body.add_subplot(grid[index], xlabel=xlabel)
        axes.set_title(shorten(title, chart_width - 0.5, 9), pad=8)
        axes.set_ylabel("" if index % columns else ylabel)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y")
        charts.append(axes)
    return figure, charts, marks
