"""Metrics against k, the data's size, the share of outliers or a parameter."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from clusterbench.experiment.config.plots import DATA_AXES
from clusterbench.metrics import Metric
from clusterbench.report.plots.chart_grid import chart_grid
from clusterbench.report.plots.curve_data import Point, points_of
from clusterbench.report.plots.figure import NotedFigure
from clusterbench.report.plots.metric_axis import set_log_axis, set_metric_yaxis, set_number_xaxis
from clusterbench.report.plots.plot import Plot
from clusterbench.report.plots.style import Marks, algorithm_marks
from clusterbench.report.plots.text import fold

_X_LABELS = {"n": "Rows (n)", "features": "Features", "outliers": "Share of outliers"}
_LOG_RANGE = 20
"""Values that span this factor may get a log axis."""


def curve_figure(plot: Plot) -> NotedFigure:
    x, metrics = plot.spec.x or "k", plot.spec.metric
    points = points_of(plot, x)
    charts = defaultdict(list)
    for point in points:
        charts[point.chart, point.metric].append(point)
    are_joined = x not in DATA_AXES or bool(points[0].chart)
    owners = {point.line: point.algorithm for point in points}
    marks = _marks(plot, owners, are_joined)

    legend = [
        (line + plot.footnotes.label(owner).removeprefix(owner), marks[line])
        for line, owner in owners.items()
    ]
    notes = [_key(plot, points, are_joined), *plot.caveats(), *plot.footnotes.notes]
    if x not in ("k", *DATA_AXES) and plot.results.tuned.keys() & set(plot.spec.algorithms):
        notes.insert(1, "A curve shows each setting's own result, even if the algorithm is tuned.")
    ylabels = [plot.results.metrics[name].title for name in metrics]
    titles = [title for title, _ in charts]
    xlabel = _X_LABELS.get(x, x.removeprefix("param_"))
    figure, all_axes = chart_grid(plot, titles, legend, notes, xlabel, ylabels)
    for axes, ((_, metric), own) in zip(all_axes, charts.items(), strict=True):
        draw_curves(axes, own, plot.results.metrics[metric], marks, plot.spec.log)
        if x == "outliers":
            axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _key(plot: Plot, points: Sequence[Point], are_joined: bool) -> str:
    key = "Means over the runs, in a band of ± one sd."
    if not are_joined:
        key = "Each point is the mean on one data set."
    elif plot.spec.average:
        key = (
            f"Means over {len(plot.cases)} data sets, in a band of ± one sd between them. "
            "A point that lacks a data set is left out."
        )
    if any(point.x is None for point in points):
        key += " A level line is an algorithm without this parameter."
    return key


def _marks(plot: Plot, owners: dict[str, str], are_joined: bool) -> Marks:
    """By line. The lines of one algorithm differ in their dashes."""
    by_algorithm = algorithm_marks(plot.results.algorithm_names)
    marks: Marks = {}
    earlier: Counter[str] = Counter()
    for line, algorithm in owners.items():
        dashes = (0, (4, 1.5) + (1, 1.5) * (earlier[algorithm] - 1)) if earlier[algorithm] else "-"
        marks[line] = {**by_algorithm[algorithm], "linestyle": dashes if are_joined else ""}
        earlier[algorithm] += 1
    return marks


def draw_curves(
    axes: Axes, points: Sequence[Point], metric: Metric, marks: Marks, log: Sequence[str] | None
) -> None:
    """`log` names the logarithmic axes; None chooses them. Values down to 0 rule one out."""
    xs = list(dict.fromkeys(point.x for point in points if point.x is not None))
    are_numbers = all(not isinstance(x, str) and math.isfinite(x) for x in xs)
    places = {x: x if are_numbers else index for index, x in enumerate(xs)}
    means = [point.mean for point in points if math.isfinite(point.mean)]
    log_x = are_numbers and min(xs) > 0 and (_is_geometric(xs) if log is None else "x" in log)
    log_y = min(means, default=0) > 0 and (
        metric.is_relative and max(means) > _LOG_RANGE * min(means) if log is None else "y" in log
    )
    for line, style in marks.items():
        own = [(places.get(one.x, np.nan), one.mean, one.sd) for one in points if one.line == line]
        values = np.array(sorted(own), float)
        x, mean, sd = np.where(np.isfinite(values), values, np.nan).T
        if np.isnan(x).all():  # It lacks the parameter.
            x = np.array([min(places.values()), max(places.values())])
            mean, sd = mean[[0, 0]], sd[[0, 0]]
        axes.plot(x, mean, **style)
        if style["linestyle"]:
            floor = min(means) / 2 if log_y else 0 if min(means, default=0) >= 0 else -np.inf
            band: dict[str, Any] = {"color": style["color"], "alpha": 0.15, "lw": 0}
            axes.fill_between(x, np.maximum(mean - sd, floor), mean + sd, **band)

    if are_numbers:
        set_number_xaxis(axes, xs, log_x)
    else:
        axes.set_xticks(range(len(xs)), [fold(str(x), 1.6 / len(xs) + 0.2, "small") for x in xs])
    if log_y:
        set_log_axis(axes, "y", metric)
    else:
        set_metric_yaxis(axes, metric)
    if not means:
        axes.set_yticks([])


def _is_geometric(values: Sequence[float]) -> bool:
    """Whether they span a wide range, and lie more evenly on a log axis."""
    if max(values) < _LOG_RANGE * min(values):
        return False
    ordered = np.sort(np.array(values, float))
    linear, log = (np.diff(one).max() / np.ptp(one) for one in (ordered, np.log(ordered)))
    return bool(log <= linear)
