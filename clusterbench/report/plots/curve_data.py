"""The points of a curve: against k, the data's size, the share of outliers or a parameter."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterbench.analysis.references import best_over_references
from clusterbench.analysis.summary import is_swept, summarise
from clusterbench.experiment.config.plots import DATA_AXES
from clusterbench.experiment.scored_runs import DataInfo
from clusterbench.report.plots.plot import Plot


class Point(NamedTuple):
    chart: str
    """The title of the chart that it is in."""
    line: str
    """The name of its line in the legend."""
    algorithm: str
    """Whose colour and marker it takes."""
    x: Any
    """None for an algorithm that lacks the parameter."""
    metric: str
    mean: float
    sd: float


def points_of(plot: Plot, x: str) -> list[Point]:
    if x != "k" and x not in DATA_AXES:
        points = _against_parameter(plot, x.removeprefix("param_"))
        return _averaged(points) if plot.spec.average else points
    points, several_ks = [], is_swept(plot.cases)
    for name, k in plot.cases:
        chart, value = (name, k) if x == "k" else _place(plot.results.datasets[name], x)
        if x != "k" and chart and several_ks:
            chart += f", k = {k}"
        for metric in plot.spec.metric:
            for algorithm, one in plot.scores((name, k), metric).items():
                points.append(Point(chart, algorithm, algorithm, value, metric, one.mean, one.sd))
    return points


def _place(info: DataInfo, x: str) -> tuple[str, float]:
    """A data set's chart and its x. Those that are in no sweep of x share a chart with no title."""
    rows, features = info.data.features.shape
    value = {"n": rows, "features": features, "outliers": info.data.n_noise / rows}[x]
    if x not in info.swept:
        return "", value
    others = [f"{key} = {size:,}" for key, size in info.swept.items() if key != x]
    return ", ".join([info.sweep, *others]), value


def _against_parameter(plot: Plot, x: str) -> list[Point]:
    """Every setting of a grid counts here, whichever one `select` chose."""
    results = plot.results
    runs = best_over_references(results.all_runs, results.reference_ks, results.metrics.values())
    every_setting = summarise(replace(results, runs=runs, best_of=[]))
    sources: list[tuple[str, str, str, Any]] = []
    owners: dict[str, str] = {}
    for algorithm in plot.spec.algorithms:
        names = results.tuned[algorithm].settings if algorithm in results.tuned else [algorithm]
        varied = [name for name in names if name in results.grids and x in results.grids[name][1]]
        for name in varied:
            entry, setting = results.grids[name]
            others = ", ".join(f"{key}={value}" for key, value in setting.items() if key != x)
            line = f"{entry} ({others})" if others else entry
            value = setting[x] if type(setting[x]) in (int, float) else str(setting[x])
            sources.append((name, line, owners.setdefault(line, algorithm), value))
        if not varied:
            sources.append((algorithm, algorithm, algorithm, None))
    return [
        Point(chart, line, algorithm, value, metric, one.mean, one.sd)
        for case, chart in zip(plot.cases, plot.case_names, strict=True)
        for metric in plot.spec.metric
        for name, line, algorithm, value in sources
        for one in [(plot.summaries if value is None else every_setting)[*case, name, metric]]
    ]


def _averaged(points: list[Point]) -> list[Point]:
    """A mean needs every data set, or a setting could gain by failing on the hard ones."""
    means = defaultdict(list)
    for point in points:
        means[point.line, point.algorithm, point.x, point.metric].append(point.mean)
    return [
        Point("", *key, float(np.mean(values)), pd.Series(values).std())
        for key, values in means.items()
    ]
