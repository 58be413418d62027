"""A metric's means: data sets down, algorithms across."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import MaxNLocator

from clusterbench.report.plots.figure import NotedFigure, new_figure
from clusterbench.report.plots.metric_axis import log_locator
from clusterbench.report.plots.plot import WIDE, Plot
from clusterbench.report.plots.style import INK
from clusterbench.report.plots.text import fold, height_of, line_height, width_of

_SIZE = "small"
_ROWS_HEIGHT = 6.6
"""In inches. Rows close up to stay within this, as far as their text allows."""
_BAR_ROOM = 0.75


def heatmap_figure(plot: Plot) -> NotedFigure:
    metric, footnotes = plot.metric, plot.footnotes
    means = pd.DataFrame(
        [[one.mean for one in plot.scores(case, metric.name).values()] for case in plot.cases],
        columns=plot.spec.algorithms,
    ).replace([np.inf, -np.inf], np.nan)
    key, label, norm = "Means over the runs", metric.title, Normalize()
    if metric.is_relative:  # Its size depends on the data, so only proportions compare.
        least = means.where(means > 0).min(axis=1)
        means, label = means.div(least, axis=0), f"{label} ÷ the row's least"
        norm = LogNorm(1, np.fmax(means.max(axis=None), 1.01), clip=True)
        key += ", divided by the least positive one in the row"
    if metric.higher_is_better is not None:
        ranks = means.rank(axis=1, ascending=not metric.higher_is_better, na_option="bottom")
        means = means[ranks.mean().sort_values(kind="stable").index]
        key += ". Darker is better, and the best algorithms by rank come first"
    key += ". A dash has no value." if means.isna().any(axis=None) else "."

    width = plot.width or WIDE
    rows = [fold(name, 0.35 * width, _SIZE) for name in plot.case_names]
    margin = max(width_of(name, _SIZE) for name in rows) + _BAR_ROOM
    width = plot.width or min(width, margin + 0.6 * means.shape[1])
    cell = (width - margin) / means.shape[1]
    columns = [fold(footnotes.label(name), 1.6, _SIZE) for name in means]
    longest = max(width_of(name, _SIZE) for name in columns)
    are_upright = longest > cell
    heading = longest if are_upright else max(height_of(name, _SIZE) for name in columns)
    row = np.clip(_ROWS_HEIGHT / len(rows), 0.77 * line_height(_SIZE), 0.2)
    heights = [row + height_of(name, _SIZE) - line_height(_SIZE) for name in rows]
    body = max(sum(heights), 1.2)

    figure = new_figure(width, body + heading + 0.2, [key, *plot.caveats(), *footnotes.notes])
    axes, edges = figure.subplots(), np.cumsum([0, *heights])
    colours = colormaps["YlGnBu_r" if metric.higher_is_better is False else "YlGnBu"]
    mesh = axes.pcolormesh(np.arange(len(columns) + 1), edges, means, cmap=colours, norm=norm)
    middles = (edges[:-1] + edges[1:]) / 2
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90 * are_upright)
    axes.set_yticks(middles, rows)
    axes.invert_yaxis()
    axes.xaxis.tick_top()
    axes.tick_params(length=0, labelcolor=INK, labelsize=_SIZE)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(mesh, shrink=min(1, 2 / body), aspect=20, pad=0.02, format="{x:,g}")
    bar.set_label(fold(label, min(body, 2)))
    bar.locator = log_locator(mesh.get_clim()) if metric.is_relative else MaxNLocator(5)
    bar.minorticks_off()
    _write_values(axes, means.to_numpy(), middles, mesh.to_rgba(means.to_numpy()), cell)
    return figure


def _write_values(
    axes: Axes, values: np.ndarray, middles: np.ndarray, colours: np.ndarray, cell: float
) -> None:
    """If the cells are wide enough."""
    has_room = width_of("−0.00", _SIZE) < cell
    is_dark = colours[..., :3] @ [0.3, 0.59, 0.11] < 0.5
    for (row, column), value in np.ndenumerate(values):
        text = f"{value:z.2f}" if abs(value) < 10 else f"{value:.0f}"
        colour = "white" if is_dark[row, column] else INK
        if np.isnan(value):
            text, colour = "–", INK
        elif not has_room:
            continue
        label = axes.text(column + 0.5, middles[row], text, color=colour, size=_SIZE)
        label.set(ha="center", va="center_baseline", in_layout=False)
