"""The figures of an experiment. matplotlib is slow to load, so it is imported only to draw."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from clusterbench.analysis.ranks import rank
from clusterbench.analysis.scores import scores_of
from clusterbench.analysis.summary import Case, Summaries, cases_of
from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.config.plots import PlotSpec
from clusterbench.experiment.config.schema import Config
from clusterbench.experiment.scored_runs import OK, ScoredRuns
from clusterbench.files import write_text
from clusterbench.messages import say
from clusterbench.report.plots.latex_float import to_float
from clusterbench.report.plots.plot import Plot

if TYPE_CHECKING:
    from clusterbench.report.plots.figure import NotedFigure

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
    """The PNG, which is written whatever the formats are, and has the notes at its foot."""
    title: str
    kind: str = ""
    metric: str = ""
    for_print: tuple[Path, ...] = ()

    @property
    def latex(self) -> Path:
        """Its float, which needs graphicx."""
        return self.path.with_suffix(".figure.tex")

    @property
    def files(self) -> list[Path]:
        return [self.path, *self.for_print, self.latex]


def possible_figure_files(config: Config) -> list[str]:
    """Which of the usual figures there will be is known only after fitting."""
    names = [plot.name for plot in config.plots or []]
    if config.plots is None:
        names = ["clusters", "cost-time", "spread", "bars", "by-k"]
        names += [f"critical-difference-{metric}" for metric in config.metric_names]
    suffixes = {"png", "figure.tex", *config.style.formats}
    return [f"{name}.{suffix}" for name in names for suffix in sorted(suffixes)]


def list_figures(results: ScoredRuns, summaries: Summaries) -> dict[str, str]:
    """The title of each figure of the report, by its name."""
    return {plot.spec.name: plot.title for plot in _plots(results, summaries) if plot.cases}


def build_figure(results: ScoredRuns, summaries: Summaries, name: str) -> "NotedFigure":
    """A figure of the report, or one of the usual figures even if the config names others."""
    usual = _plots(replace(results, plots=None), summaries)
    plots = {plot.spec.name: plot for plot in usual + _plots(results, summaries)}
    if name not in plots:
        raise InputError(unknown_name("figure", name, [one for one in plots if plots[one].cases]))
    if not plots[name].cases:
        raise InputError(f"{results.name}: too few results to draw {name}")
    return _build(plots[name])


def draw_figures(results: ScoredRuns, summaries: Summaries, folder: Path) -> list[FigureFile]:
    files = []
    for plot in _plots(results, summaries):
        if plot.cases:
            files.append(_save(plot, folder))
        elif results.plots:
            say(f"{results.name}: too few results to draw {plot.spec.name}")
    return files


def _save(plot: Plot, folder: Path) -> FigureFile:
    from clusterbench.report.plots.figure import save_for_print, save_png
    from clusterbench.report.plots.style import styled

    spec, style, figure = plot.spec, plot.results.style, _build(plot)
    for_print = tuple(folder / f"{spec.name}.{one}" for one in style.formats if one != "png")
    file = FigureFile(folder / f"{spec.name}.png", plot.title, spec.kind, spec.metric, for_print)
    with styled(style):
        foot = save_png(figure, file.path)
        figure.set_layout_engine("none")  # It is laid out now, which is half the work of saving.
        for path in for_print:
            save_for_print(figure, path)
    picture, foot = (f"{spec.name}.pdf", 0) if "pdf" in style.formats else (file.path.name, foot)
    write_text(file.latex, to_float(picture, figure.get_figwidth(), plot.title, figure.notes, foot))
    return file


def _build(plot: Plot) -> "NotedFigure":
    from clusterbench.report.plots import charts, critical_difference, scenes, style

    builders = {
        "clusters": scenes.clusters_figure,
        "bars": charts.bars_figure,
        "spread": charts.spread_figure,
        "cost-time": charts.cost_time_figure,
        "by-k": charts.by_k_figure,
        "critical-difference": critical_difference.critical_difference_figure,
    }
    with style.styled(plot.results.style):
        return builders[plot.spec.kind](plot)


def _plots(results: ScoredRuns, summaries: Summaries) -> list[Plot]:
    plots = []
    for spec in _usual_plots(results, summaries) if results.plots is None else results.plots:
        metric = results.metrics.get(spec.metric)  # Not every kind shows a metric.
        title = spec.title or _TITLES[spec.kind].format(metric and metric.title)
        cases = _with_results(results, summaries, spec)
        shown = _that_fit(cases, spec, is_overview=results.plots is None)
        if len(shown) < len(cases):
            title += f" (the first {len(shown)} of {len(cases)} data sets and values of k)"
        plots.append(Plot(results, summaries, spec, title, shown))
    return plots


def _with_results(results: ScoredRuns, summaries: Summaries, spec: PlotSpec) -> list[Case]:
    """The data sets and values of k that give this figure something to show."""
    cases = cases_of(summaries, [name for name in spec.datasets if name in results.datasets])
    if spec.kind == "critical-difference":
        scores = scores_of(results, summaries, spec.metric, spec.datasets, spec.algorithms)
        has_best = results.metrics[spec.metric].higher_is_better is not None
        return cases if has_best and rank(scores) else []
    if spec.kind == "by-k":
        cases = [(name, k) for name, k in cases if k is not None]

    def has_result(case: Case, algorithm: str) -> bool:
        if spec.kind == "clusters":
            return (
                spec.truth or summaries[*case, algorithm, next(iter(results.metrics))].status == OK
            )
        metric = "cost" if spec.kind == "cost-time" else spec.metric
        return summaries[*case, algorithm, metric].runs > 0

    return [case for case in cases if any(has_result(case, name) for name in spec.algorithms)]


def _that_fit(cases: list[Case], spec: PlotSpec, is_overview: bool) -> list[Case]:
    """As many as a figure can hold: each data set's first k, then each one's second, and so on."""
    if spec.kind in ("by-k", "critical-difference"):
        return cases
    most = min(8, max(1, 48 // len(spec.algorithms))) if spec.kind == "clusters" else 24
    seen: Counter[str] = Counter()
    turns = {}
    for case in cases:
        turns[case] = seen[case[0]]
        seen[case[0]] += 1
    kept = sorted(cases, key=turns.__getitem__)[: most if is_overview else 5 * most]
    return [case for case in cases if case in kept]


def _usual_plots(results: ScoredRuns, summaries: Summaries) -> list[PlotSpec]:
    """One overview of each kind that suits. No user's text goes into their names."""
    datasets, metrics = results.dataset_names, results.measured_metrics
    quality = [
        name
        for name in metrics
        if results.metrics[name].higher_is_better is not None
        and not results.metrics[name].varies_by_machine
    ]
    plots: list[dict[str, object]] = [{"kind": "clusters"}]
    if {"cost", "time"} <= set(metrics):
        plots.append({"kind": "cost-time"})
    for main in (quality or metrics)[:1]:
        repeated = any(one.runs > 1 for one in summaries.values())
        plots.append({"kind": "spread" if repeated else "bars", "metric": main})
        n_ks = Counter(name for name, _ in cases_of(summaries, datasets))
        if swept := [name for name in datasets if n_ks[name] > 1]:
            plots.append({"kind": "by-k", "metric": main, "datasets": swept})
    # Cost favours k-means, so rank by agreement with the classes as well.
    for needs_classes in (False, True):
        for metric in [m for m in quality if results.metrics[m].needs_classes == needs_classes][:1]:
            name = f"critical-difference-{metric}"
            plots.append({"kind": "critical-difference", "metric": metric, "name": name})
    common = {"datasets": datasets, "algorithms": results.algorithm_names}
    return [PlotSpec.model_validate({"name": plot["kind"], **common, **plot}) for plot in plots]
