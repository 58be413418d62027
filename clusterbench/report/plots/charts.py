"""Charts of metrics. For each kind, one function builds the figure and one draws on axes."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from clusterbench.analysis.summary import Case, Summary, is_swept
from clusterbench.metrics import Metric
from clusterbench.report.numbers import notation
from clusterbench.report.plots.chart_grid import chart_grid
from clusterbench.report.plots.figure import NotedFigure
from clusterbench.report.plots.metric_axis import set_log_time_xaxis, set_metric_yaxis
from clusterbench.report.plots.plot import Plot
from clusterbench.report.plots.style import INK, MUTED, Marks
from clusterbench.report.results_table import gap

_MOST_LABELLED_BARS = 4
_MOST_DOTS = 200

ByAlgorithm = Mapping[str, Summary]


def bars_figure(plot: Plot) -> NotedFigure:
    metric, key = plot.results.metrics[plot.spec.metric], "Bars are means; whiskers are ± one sd."
    figure, charts, marks = chart_grid(plot, _titles(plot.cases), key, metric.title)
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
            label.set(ha="center", color=MUTED, size=6.5)
    axes.set(xticks=[], ymargin=0.12)
    set_metric_yaxis(axes, metric)


def spread_figure(plot: Plot) -> NotedFigure:
    metric, runs = plot.results.metrics[plot.spec.metric], plot.results.runs
    key = (
        f"Each dot is a run (at most {_MOST_DOTS}, evenly spaced by rank); the line is the median."
    )
    figure, charts, marks = chart_grid(plot, _titles(plot.cases), key, metric.title)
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
            axes.plot(x, dots, linestyle="", ms=3.6, mew=0, alpha=0.7, **marks[name])
            axes.plot([place - 0.37, place + 0.37], [np.median(sample)] * 2, color=INK, lw=0.9)
    axes.set(xticks=[], xlim=(-0.6, len(samples) - 0.4))
    set_metric_yaxis(axes, metric)


def cost_time_figure(plot: Plot) -> NotedFigure:
    key = "Means, with ± one sd of the cost; lower left is better."
    figure, charts, marks = chart_grid(plot, _titles(plot.cases), key, "Cost", "Time (log scale)")
    for axes, case in zip(charts, plot.cases, strict=True):
        costs, times = plot.scores(case, "cost"), plot.scores(case, "time")
        draw_cost_time(axes, costs, times, plot.results.metrics["cost"], marks)
    return figure


def draw_cost_time(
    axes: Axes, costs: ByAlgorithm, times: ByAlgorithm, cost: Metric, marks: Marks
) -> None:
    for name, mean, sd in zip(costs, *_means_and_sds(costs.values()), strict=True):
        time = times[name].mean
        axes.plot([time, time], [max(mean - sd, 0), mean + sd], color=marks[name]["color"], lw=0.8)
        axes.plot(time, mean, **marks[name])
    axes.margins(0.1)
    set_log_time_xaxis(axes)
    set_metric_yaxis(axes, cost)


def by_k_figure(plot: Plot) -> NotedFigure:
    metric, key = plot.results.metrics[plot.spec.metric], "Means, in a band of ± one sd."
    datasets = list(dict.fromkeys(dataset for dataset, _ in plot.cases))
    figure, charts, marks = chart_grid(plot, datasets, key, metric.title, "k")
    for axes, dataset in zip(charts, datasets, strict=True):
        ks = sorted(k for name, k in plot.cases if name == dataset and k)
        draw_curves(axes, ks, [plot.scores((dataset, k), metric.name) for k in ks], metric, marks)
        axes.locator_params("x", nbins=6, integer=True, min_n_ticks=1)
    return figure


def draw_curves(
    axes: Axes, x: Sequence[float], scores: Sequence[ByAlgorithm], metric: Metric, marks: Marks
) -> None:
    for name in scores[0]:
        means, sds = _means_and_sds(at_x[name] for at_x in scores)
        axes.fill_between(x, means - sds, means + sds, color=marks[name]["color"], alpha=0.15, lw=0)
        axes.plot(x, means, ms=3.5, **marks[name])
    set_metric_yaxis(axes, metric)


def _titles(cases: list[Case]) -> list[str]:
    swept = is_swept(cases)
    return [f"{name}, k = {k}" if swept and k else name for name, k in cases]


def _means_and_sds(scores: Iterable[Summary]) -> np.ndarray:
    """In two rows. What is infinite has no place on a chart, and becomes NaN."""
    values = np.array([(one.mean, one.sd) for one in scores]).T
    return np.where(np.isfinite(values), values, np.nan)
