"""Charts of metrics. Each function writes a PNG, and says whether there was anything to draw."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from clusterbench.analysis.summary import ROUNDING, Case, Summaries, Summary, cases_of, is_swept
from clusterbench.experiment.config.outputs import PlotSpec
from clusterbench.experiment.results import Results
from clusterbench.metrics import METRICS
from clusterbench.report.notes import missing_runs_notes, timing_notes
from clusterbench.report.numbers import notation
from clusterbench.report.plots.axes import axes
from clusterbench.report.plots.canvas import POINT
from clusterbench.report.plots.multiples import multiples, styles
from clusterbench.report.plots.style import INK, MUTED
from clusterbench.report.plots.ticks import Range, around, log_around, metric_ticks, whole_ticks
from clusterbench.report.results_table import gap

_MOST_LABELLED_BARS = 4
_MOST_DOTS = 200
_X_STEPS, _Y_STEPS = 3, 5


def draw_bars(path: Path, results: Results, summaries: Summaries, spec: PlotSpec) -> bool:
    metric, style = METRICS[spec.metric], styles(results)
    if not (cases := _with_values(summaries, spec, spec.metric)):
        return False
    notes = [
        "Bars are means; whiskers are ± one sd.",
        *caveats(results, spec, spec.metric),
    ]
    groups = [[summaries[*case, name, spec.metric] for name in spec.algorithms] for case in cases]
    ranges = [_range_of_bars(group) for group in groups]
    if metric.decimals is not None:  # Such a metric has no unit, so one scale suits all.
        ranges = [Range(min(ranges).low, max(up.high for up in ranges))] * len(ranges)
    across, labels = around([-0.36, len(spec.algorithms) - 0.64]), ("", metric.title)
    with multiples(path, results, spec.algorithms, _titles(cases), labels, notes) as (canvas, grid):
        for panel, group, up in zip(grid, groups, ranges, strict=True):
            means = np.array([one.mean for one in group])
            with axes(canvas, panel, across, up, {}, metric_ticks(up, metric, _Y_STEPS)) as at:
                for place, (name, one) in enumerate(zip(spec.algorithms, group, strict=True)):
                    low, height, high = _bar(one)
                    sides = place + np.array([-0.36, -0.36, 0.36, 0.36])
                    canvas.fill(at(sides, [0, height, height, 0]), style[name].colour)
                    canvas.line(at(place, [low, high]), 0.8, INK, cap="butt")
                    if len(group) <= _MOST_LABELLED_BARS or not math.isfinite(one.mean):
                        number = notation(one.mean, metric, means)
                        text = number.write(one.mean) if one.runs else gap(one)
                        x, y = at(place, max(high, 0))
                        canvas.write((x, y - 2 * POINT), text, 6.5, MUTED, "center", "baseline")
    return True


def draw_spread(path: Path, results: Results, summaries: Summaries, spec: PlotSpec) -> bool:
    metric, style, runs = METRICS[spec.metric], styles(results), results.runs
    if not (cases := _with_values(summaries, spec, spec.metric)):
        return False
    values = runs[spec.metric].to_numpy(float)
    rows = runs.assign(k=runs["k"].fillna(0)).groupby(["dataset", "k", "algorithm"]).indices
    notes = [
        f"Each dot is a run (at most {_MOST_DOTS}, evenly spaced by rank); the line is the median.",
        *caveats(results, spec, spec.metric),
    ]
    sideways = np.random.default_rng(0).uniform(-0.25, 0.25, _MOST_DOTS)
    across, labels = Range(-0.6, len(spec.algorithms) - 0.4), ("", metric.title)
    with multiples(path, results, spec.algorithms, _titles(cases), labels, notes) as (canvas, grid):
        for panel, (dataset, k) in zip(grid, cases, strict=True):
            samples = [values[rows[dataset, k or 0, name]] for name in spec.algorithms]
            up = _range_of(np.concatenate(samples))
            with axes(canvas, panel, across, up, {}, metric_ticks(up, metric, _Y_STEPS)) as at:
                for place, (name, sample) in enumerate(zip(spec.algorithms, samples, strict=True)):
                    if not len(sample := np.sort(sample[np.isfinite(sample)])):
                        continue
                    ranks = np.linspace(0, len(sample) - 1, min(len(sample), _MOST_DOTS), dtype=int)
                    x = place + sideways[: len(ranks)] * (len(ranks) > 1)
                    canvas.mark(at(x, sample[ranks]), *style[name], 3.6, rim=0, alpha=0.7)
                    median = at([place - 0.38, place + 0.38], np.median(sample))
                    canvas.line(median, 0.9, INK, cap="butt")
    return True


def draw_cost_time(path: Path, results: Results, summaries: Summaries, spec: PlotSpec) -> bool:
    if not (cases := _with_values(summaries, spec, "cost")):
        return False
    style, labels = styles(results), ("Time (log scale)", METRICS["cost"].title)
    notes = [
        "Means, with ± one sd of the cost; lower left is better.",
        *caveats(results, spec, "time"),
    ]
    with multiples(path, results, spec.algorithms, _titles(cases), labels, notes) as (canvas, grid):
        for panel, case in zip(grid, cases, strict=True):
            times = [summaries[*case, name, "time"].mean for name in spec.algorithms]
            costs = [summaries[*case, name, "cost"] for name in spec.algorithms]
            ends = [[max(one.mean - one.sd, 0), one.mean, one.mean + one.sd] for one in costs]
            across, up = log_around(times, 0.1), _range_of(ends, 0.1)
            x_ticks = metric_ticks(across, METRICS["time"], _X_STEPS)
            y_ticks = metric_ticks(up, METRICS["cost"], _Y_STEPS)
            with axes(canvas, panel, across, up, x_ticks, y_ticks) as at:
                for name, time, heights in zip(spec.algorithms, times, ends, strict=True):
                    canvas.line(whisker := at(time, heights), 0.8, style[name].colour)
                    canvas.mark(whisker[1], *style[name], 5)
    return True


def draw_by_k(path: Path, results: Results, summaries: Summaries, spec: PlotSpec) -> bool:
    sweeps: dict[str, list[int]] = {}
    for dataset, k in _with_values(summaries, spec, spec.metric):
        if k is not None:
            sweeps.setdefault(dataset, []).append(k)
    if not sweeps:
        return False
    metric, style = METRICS[spec.metric], styles(results)
    labels = "k", metric.title
    notes = ["Means, in a band of ± one sd.", *caveats(results, spec, spec.metric)]
    with multiples(path, results, spec.algorithms, list(sweeps), labels, notes) as (canvas, grid):
        for panel, (dataset, ks) in zip(grid, sweeps.items(), strict=True):
            ks.sort()
            cells = [
                [summaries[dataset, k, name, spec.metric][:2] for name in spec.algorithms]
                for k in ks
            ]
            means, sds = np.array(cells).T
            across, up = around(ks), _range_of([means - sds, means, means + sds])
            ticks = whole_ticks(across), metric_ticks(up, metric, _Y_STEPS)
            with axes(canvas, panel, across, up, *ticks) as at:
                for name, lows, highs in zip(
                    spec.algorithms, at(ks, means - sds), at(ks, means + sds), strict=True
                ):
                    for run in np.ma.clump_unmasked(np.ma.masked_invalid(lows[:, 1])):
                        canvas.fill([*lows[run], *highs[run][::-1]], style[name].colour, 0.15)
                for name, curve in zip(spec.algorithms, at(ks, means), strict=True):
                    canvas.line(curve, 1.1, style[name].colour)
                    canvas.mark(curve, *style[name], 3.5)
    return True


def caveats(results: Results, spec: PlotSpec, metric: str) -> list[str]:
    notes = timing_notes(results, spec.datasets, spec.algorithms) if metric == "time" else []
    return notes + missing_runs_notes(results, spec.datasets, spec.algorithms)


def _with_values(summaries: Summaries, spec: PlotSpec, metric: str) -> list[Case]:
    return [
        case
        for case in cases_of(summaries, spec.datasets)
        if any(summaries[*case, name, metric].runs for name in spec.algorithms)
    ]


def _titles(cases: list[Case]) -> list[str]:
    swept = is_swept(cases)
    return [f"{name}, k = {k}" if swept and k else name for name, k in cases]


def _bar(one: Summary) -> tuple[float, float, float]:
    """The bar's height between the ends of its whisker. A mean that is not finite has none."""
    height, sd = (value if math.isfinite(value) else 0 for value in (one.mean, one.sd))
    return height - sd, height, height + sd


def _range_of_bars(group: list[Summary]) -> Range:
    """No margin goes beyond the zero that the bars stand on."""
    ends = [0, *(end for one in group for end in _bar(one))]
    low, high, _ = around(ends, 0.12)
    return Range(
        low if min(ends) or not max(ends) else 0, high if max(ends) or not min(ends) else 0
    )


def _range_of(values: ArrayLike, margin: float = 0.05) -> Range:
    low, high, _ = around(values, margin)
    if high - low < 10 * ROUNDING * abs(high):  # Do not magnify rounding noise into differences.
        return Range(low - abs(low) / 20, high + abs(high) / 20)
    return Range(low, high)
