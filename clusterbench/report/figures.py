"""The figures of an experiment."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from clusterbench.analysis.summary import Case, Summaries, cases_of, is_swept
from clusterbench.experiment.config.outputs import PlotSpec
from clusterbench.experiment.results import Results
from clusterbench.messages import say
from clusterbench.metrics import METRICS

_TITLES = {
    "clusters": "The clusters found",
    "bars": "{} by data set and algorithm",
    "spread": "{}: the spread over the runs",
    "cost-time": "Cost against time",
    "by-k": "{} against k",
    "critical-difference": "{}: average ranks and the critical difference",
}


class FigureFile(NamedTuple):
    path: Path
    title: str


def draw_figures(results: Results, summaries: Summaries, folder: Path) -> list[FigureFile]:
    if results.plots == []:
        return []
    from clusterbench.report.plots import charts, critical_difference, scenes

    draw = {
        "clusters": scenes.draw_scenes,
        "bars": charts.draw_bars,
        "spread": charts.draw_spread,
        "cost-time": charts.draw_cost_time,
        "by-k": charts.draw_by_k,
        "critical-difference": critical_difference.draw_critical_difference,
    }
    figures = []
    for spec in results.plots or _usual_plots(results, summaries):
        path = folder / f"{spec.name}.png"
        title = spec.title or _TITLES[spec.kind].format(METRICS[spec.metric].title)
        cases = cases_of(summaries, spec.datasets)
        kept = _that_fit(cases, spec, is_overview=results.plots is None)
        if len(kept) < len(cases):
            title += f" (the first {len(kept)} of {len(cases)} data sets and values of k)"
        shown = {key: one for key, one in summaries.items() if key[:2] in kept}
        if draw[spec.kind](path, results, shown, spec):
            figures.append(FigureFile(path, title))
        elif results.plots:
            say(f"{results.name}: too few results to draw {path.name}")
    return figures


def _that_fit(cases: list[Case], spec: PlotSpec, is_overview: bool) -> set[Case]:
    """As many as a figure can hold: each data set's first k, then each one's second, and so on."""
    if spec.kind in ("by-k", "critical-difference"):
        return set(cases)
    most = min(8, max(1, 48 // len(spec.algorithms))) if spec.kind == "clusters" else 24
    seen: Counter[str] = Counter()
    turns = {}
    for case in cases:
        turns[case] = seen[case[0]]
        seen[case[0]] += 1
    return set(sorted(cases, key=turns.__getitem__)[: most if is_overview else 5 * most])


def _usual_plots(results: Results, summaries: Summaries) -> list[PlotSpec]:
    """One overview of each kind that suits. No user's text goes into their names."""
    datasets, metrics = results.dataset_names, results.measured_metrics
    quality = [m for m in metrics if m != "time" and METRICS[m].higher_is_better is not None]
    plots: list[dict[str, object]] = [{"kind": "clusters"}]
    if {"cost", "time"} <= set(metrics):
        plots.append({"kind": "cost-time"})
    for main in (quality or metrics)[:1]:
        repeated = any(one.runs > 1 for one in summaries.values())
        plots.append({"kind": "spread" if repeated else "bars", "metric": main})
        if swept := [name for name in datasets if is_swept(cases_of(summaries, [name]))]:
            plots.append({"kind": "by-k", "metric": main, "datasets": swept})
    # Cost favours k-means, so rank by agreement with the classes as well.
    for needs_classes in (False, True):
        for metric in [m for m in quality if METRICS[m].needs_classes == needs_classes][:1]:
            name = f"critical-difference-{metric}"
            plots.append({"kind": "critical-difference", "metric": metric, "name": name})
    common = {"datasets": datasets, "algorithms": results.algorithm_names}
    return [PlotSpec.model_validate({"name": plot["kind"], **common, **plot}) for plot in plots]
