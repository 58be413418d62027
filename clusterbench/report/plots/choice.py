"""Which figures an experiment gets, and which of its data sets each one shows."""

import math
from collections import Counter

import numpy as np

from clusterbench.analysis.ranks import rank
from clusterbench.analysis.scores import scores_of
from clusterbench.analysis.summary import Case, Summaries, cases_of
from clusterbench.experiment.config.plots import DATA_AXES, PlotSpec
from clusterbench.experiment.scored_runs import OK, ScoredRuns
from clusterbench.report.plots.plot import Plot

_TITLES = {
    "clusters": "The clusters found",
    "gallery": "The clusters found in 2-D data",
    "bars": "{} by data set and algorithm",
    "spread": "{}: the spread over the runs",
    "heatmap": "{} by data set and algorithm",
    "cost-time": "Cost against time",
    "curve": "{} against {}",
    "by-k": "{} against k",
    "critical-difference": "{}: average ranks and the critical difference",
}
USUAL_NAMES = (
    "clusters", "gallery", "cost-time", "spread", "bars", "heatmap", "by-k",
    *(f"by-{x}" for x in DATA_AXES),
)  # fmt: skip
"""Of the usual figures, besides the critical-difference diagrams."""
_CHARTS_A_PAGE = 12
_PAGES_IF_ASKED = 10


def plots_of(results: ScoredRuns, summaries: Summaries, spare: bool = False) -> list[Plot]:
    """`spare` adds the usual figures that suit another number of data sets."""
    specs = _usual_specs(results, summaries, spare) if results.plots is None else results.plots
    plots = []
    for spec in specs:
        spec = spec.with_metric(results.measured_metrics or list(results.metrics))
        metrics = " and ".join(results.metrics[name].title for name in spec.metric)
        x = {"features": "the number of features", "outliers": "the share of outliers"}
        title = spec.title or _TITLES[spec.kind].format(metrics, x.get(spec.x or "", spec.x))
        cases = _with_results(results, summaries, spec)
        shown = _that_fit(cases, spec, pages=1 if results.plots is None else _PAGES_IF_ASKED)
        if len(shown) < len(cases):
            title += f" ({len(shown)} of {len(cases)} data sets and values of k, evenly spaced)"
        plots.append(Plot(results, summaries, spec, title, shown))
    return plots


def _with_results(results: ScoredRuns, summaries: Summaries, spec: PlotSpec) -> list[Case]:
    """The data sets and values of k that give this figure something to show."""
    datasets = {name: results.datasets[name] for name in spec.datasets if name in results.datasets}
    if spec.kind == "gallery":
        datasets = {name: one for name, one in datasets.items() if one.data.features.shape[1] == 2}
    if spec.x in DATA_AXES:
        datasets = {name: one for name, one in datasets.items() if spec.x in one.swept} or datasets
    cases = cases_of(summaries, datasets)
    if spec.kind == "critical-difference":
        scores = scores_of(results, summaries, spec.metric[0], spec.datasets, spec.algorithms)
        has_best = results.metrics[spec.metric[0]].higher_is_better is not None
        return cases if has_best and rank(scores) else []
    if spec.kind == "by-k" or spec.x == "k":
        cases = [(name, k) for name, k in cases if k is not None]

    def has_result(case: Case, algorithm: str) -> bool:
        scores = [summaries[*case, algorithm, metric] for metric in spec.metric]
        if spec.kind in ("clusters", "gallery"):
            return spec.truth or scores[0].status == OK
        return (all if spec.kind == "cost-time" else any)(one.runs for one in scores)

    return [case for case in cases if any(has_result(case, name) for name in spec.algorithms)]


def _that_fit(cases: list[Case], spec: PlotSpec, pages: int) -> list[Case]:
    """Evenly spaced, so that a suite's batteries all show. The scores play no part."""
    if spec.kind in ("by-k", "critical-difference") or spec.average or spec.x in ("k", *DATA_AXES):
        return cases
    panels = len(spec.algorithms) + spec.truth
    a_page = {
        "clusters": max(1, 5 // math.ceil(panels / 6)),
        "gallery": max(1, 8 // math.ceil(panels / 11)),
        "heatmap": 80,
    }
    most = min(len(cases), pages * a_page.get(spec.kind, _CHARTS_A_PAGE))
    return [cases[index] for index in np.linspace(0, len(cases) - 1, most, dtype=int)]


def _usual_specs(results: ScoredRuns, summaries: Summaries, spare: bool) -> list[PlotSpec]:
    """One overview of each kind that suits. No user's text goes into their names."""
    datasets, metrics = results.dataset_names, results.measured_metrics
    costs_of_running = [name for name in metrics if results.metrics[name].varies_by_machine]
    quality = [
        name
        for name in metrics
        if results.metrics[name].higher_is_better is not None and name not in costs_of_running
    ]
    main = (quality or metrics)[:1]
    plots: list[dict[str, object]] = []
    are_many = len(datasets) > _CHARTS_A_PAGE  # A chart for each would not fit on a page.
    if are_many or spare:
        plots += [{"kind": "heatmap", "metric": main}, {"kind": "gallery", "truth": True}]
    if not are_many or spare:
        plots.append({"kind": "clusters"})
        if {"cost", "time"} <= set(metrics):
            plots.append({"kind": "cost-time"})
        repeated = any(one.runs > 1 for one in summaries.values())
        plots.append({"kind": "spread" if repeated else "bars", "metric": main})
    n_ks = Counter(name for name, _ in cases_of(summaries, datasets))
    if swept := [name for name in datasets if n_ks[name] > 1]:
        plots.append({"kind": "by-k", "metric": main, "datasets": swept})
    for x in DATA_AXES:
        if any(x in info.swept for info in results.datasets.values()):
            shown = main if x == "outliers" else costs_of_running or main
            plots.append({"kind": "curve", "x": x, "metric": shown, "name": f"by-{x}"})
    # Cost favours k-means, so rank by agreement with the classes as well.
    for needs_classes in (False, True):
        for metric in [m for m in quality if results.metrics[m].needs_classes == needs_classes][:1]:
            name = f"critical-difference-{metric}"
            plots.append({"kind": "critical-difference", "metric": metric, "name": name})
    common = {"datasets": datasets, "algorithms": results.algorithm_names}
    specs = [PlotSpec.model_validate({"name": plot["kind"], **common, **plot}) for plot in plots]
    return specs if main else []
