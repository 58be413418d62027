"""Charts of metrics. For each kind, one function builds the figure and one draws on axes."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from clusterbench.analysis.summary import Summary
from clusterbench.metrics import METRICS, Metric
from clusterbench.report.numbers import notation
from clusterbench.report.plots.chart_grid import chart_grid
from clusterbench.report.plots.figure import NotedFigure
from clusterbench.report.plots.metric_axis import set_log_axis, set_metric_yaxis
from clusterbench.report.plots.plot import Plot
from clusterbench.report.plots.style import INK, MUTED, Marks, algorithm_marks
from clusterbench.report.results_table import gap

_MOST_LABELLED_BARS = 3
_MOST_DOTS = 200

ByAlgorithm = Mapping[str, Summary]


def bars_figure(plot: Plot) -> NotedFigure:
    metric, key = plot.metric, "Bars are means; whiskers are ± one sd."
    figure, charts, marks = _grid(plot, key)
    for axes, case in zip(charts, plot.cases, strict=True):
        draw_bars(axes, plot.scores(case, metric.name), metric, marks)
    if not metric.is_relative:  # Such a metric has no unit, so one scale suits all.
        limits = np.array([axes.get_ylim() for axes in charts])
        for axes in charts:
            axes.set_ylim(limits.min(), limits.max())
    return figure


def draw_bars(axes: Axes, scores: ByAlgorithm, metric: Metric, marks: Marks) -> None:
    means, sds = np.nan_to_num(_means_and_sds(scores.values()))
    places = np.arange(len(scores))
    axes.bar(places, means, 0.72, color=[marks[name]["color"] for name in scores])
    axes.vlines(places, means - sds, means + sds, INK, linewidth=0.8)
    for place, one, top in zip(places, scores.values(), np.maximum(means + sds, 0), strict=True):
        if len(scores) <= _MOST_LABELLED_BARS or not math.isfinite(one.mean):
            text = notation(one.mean, metric, means).write(one.mean) if one.runs else gap(one)
            label = axes.annotate(text, (place, top), (0, 2), textcoords="offset points")
            label.set(ha="center", color=MUTED, size="small")
    # A marker under each bar names it in grey print too.
    under = axes.get_xaxis_transform() + ScaledTranslation(0, -0.07, axes.figure.dpi_scale_trans)
    for place, name in zip(places, scores, strict=True):
        axes.plot(place, 0, transform=under, clip_on=False, scaley=False, **marks[name])
    axes.set(xticks=[], ymargin=0.12)
    set_metric_yaxis(axes, metric)


def spread_figure(plot: Plot) -> NotedFigure:
    metric, runs = plot.metric, plot.results.runs
    key = f"Each dot is a run (at most {_MOST_DOTS}, evenly spaced by rank)"
    figure, charts, marks = _grid(plot, f"{key}; the line is the median.")
    values = runs[metric.name].to_numpy(float)
    rows = runs.assign(k=runs["k"].fillna(0)).groupby(["dataset", "k", "algorithm"]).indices
    for axes, (dataset, k) in zip(charts, plot.cases, strict=True):
        samples = {name: values[rows[dataset, k or 0, name]] for name in plot.spec.algorithms}
        draw_spread(axes, samples, metric, marks)
    return figure


def draw_spread(
    axes: Axes, samples: Mapping[str, np.ndarray], metric: Metric, marks: Marks
) -> None:
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, _MOST_DOTS)
    for place, (name, sample) in enumerate(samples.items()):
        sample = np.sort(sample[np.isfinite(sample)])
        if len(sample):
            dots = sample[np.linspace(0, len(sample) - 1, min(len(sample), _MOST_DOTS), dtype=int)]
            x = place + jitter[: len(dots)] * (len(dots) > 1)
            axes.plot(x, dots, linestyle="", ms=3.2, alpha=0.7, **marks[name])
            axes.plot([place - 0.37, place + 0.37], [np.median(sample)] * 2, color=INK, lw=0.9)
    axes.set(xticks=[], xlim=(-0.6, len(samples) - 0.4))
    set_metric_yaxis(axes, metric)


def cost_time_figure(plot: Plot) -> NotedFigure:
    key = "Means, with ± one sd of the cost; lower left is better."
    figure, charts, marks = _grid(plot, key, "Time (log scale)")
    for axes, case in zip(charts, plot.cases, strict=True):
        costs, times = plot.scores(case, "cost"), plot.scores(case, "time")
        draw_cost_time(axes, costs, times, plot.results.metrics["cost"], marks)
    return figure


def draw_cost_time(
    axes: Axes, costs: ByAlgorithm, times: ByAlgorithm, cost: Metric, marks: Marks
) -> None:
    for name, mean, sd in zip(costs, *_means_and_sds(costs.values()), strict=True):
        time = times[name].mean
        if not time > 0:
            continue
        axes.plot([time, time], [max(mean - sd, 0), mean + sd], color=marks[name]["color"], lw=0.8)
        axes.plot(time, mean, **marks[name])
    axes.margins(0.1)
    set_log_axis(axes, "x", METRICS["time"])
    set_metric_yaxis(axes, cost)


def _grid(plot: Plot, key: str, xlabel: str = "") -> tuple[NotedFigure, list[Axes], Marks]:
    """A chart for each data set and k."""
    marks = algorithm_marks(plot.results.algorithm_names)
    label = plot.footnotes.label
    legend = [(label(name), {**marks[name], "linestyle": ""}) for name in plot.spec.algorithms]
    notes = [key, *plot.caveats(), *plot.footnotes.notes]
    return *chart_grid(plot, plot.case_names, legend, notes, xlabel), marks


def _means_and_sds(scores: Iterable[Summary]) -> np.ndarray:
    """In two rows. What is infinite has no place on a chart, and becomes NaN."""
    values = np.array([(one.mean, one.sd) for one in scores]).T
    return np.where(np.isfinite(values), values, np.nan)
