"""The figures of an experiment. matplotlib is slow to load, so it is imported only to draw."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from clusterbench.analysis.summary import Summaries
from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.config.schema import Config
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.files import write_text
from clusterbench.messages import say
from clusterbench.report.plots.choice import USUAL_NAMES, plots_of
from clusterbench.report.plots.latex_float import to_float
from clusterbench.report.plots.plot import Plot

if TYPE_CHECKING:
    from clusterbench.report.plots.figure import NotedFigure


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
    names = [*USUAL_NAMES] if config.plots is None else [plot.name for plot in config.plots]
    if names:  # The leaderboard adds its diagram to a config's own plots too.
        names += [f"critical-difference-{metric}" for metric in config.metric_names]
    suffixes = {"png", "figure.tex", *config.style.formats}
    return [f"{name}.{suffix}" for name in names for suffix in sorted(suffixes)]


def list_figures(results: ScoredRuns, summaries: Summaries) -> dict[str, str]:
    """The title of each figure of the report, by its name."""
    return {plot.spec.name: plot.title for plot in plots_of(results, summaries) if plot.cases}


def build_figure(results: ScoredRuns, summaries: Summaries, name: str) -> "NotedFigure":
    """A figure of the report, or one of the usual figures even if the config names others."""
    usual = plots_of(replace(results, plots=None), summaries, spare=True)
    plots = {plot.spec.name: plot for plot in usual + plots_of(results, summaries)}
    if name not in plots:
        raise InputError(unknown_name("figure", name, [one for one in plots if plots[one].cases]))
    if not plots[name].cases:
        raise InputError(f"{results.name}: too few results to draw {name}")
    return _build(plots[name])


def draw_figures(results: ScoredRuns, summaries: Summaries, folder: Path) -> list[FigureFile]:
    files = []
    for plot in plots_of(results, summaries):
        if plot.cases:
            files.append(_save(plot, folder))
        elif results.plots:
            say(f"{results.name}: too few results to draw {plot.spec.name}")
    return files


def _save(plot: Plot, folder: Path) -> FigureFile:
    from clusterbench.report.plots.figure import TALLEST, save_for_print, save_png
    from clusterbench.report.plots.style import styled

    spec, style, figure = plot.spec, plot.results.style, _build(plot)
    for_print = tuple(folder / f"{spec.name}.{one}" for one in style.formats if one != "png")
    file = FigureFile(folder / f"{spec.name}.png", plot.title, spec.kind, spec.metric[0], for_print)
    if figure.get_figheight() > TALLEST:
        say(
            f"{plot.results.name}: {spec.name} is {figure.get_figheight():.0f} inches tall, so its "
            "float shrinks it. For print, give it fewer 'datasets' or 'algorithms'."
        )
    with styled(style):
        foot = save_png(figure, file.path)
        figure.set_layout_engine(None)  # It is laid out now, which is half the work of saving.
        for path in for_print:
            save_for_print(figure, path)
    picture, foot = (f"{spec.name}.pdf", 0) if "pdf" in style.formats else (file.path.name, foot)
    write_text(file.latex, to_float(picture, figure.get_figwidth(), plot.title, figure.notes, foot))
    return file


def _build(plot: Plot) -> "NotedFigure":
    from clusterbench.report.plots import charts, critical_difference, curves, heatmap, scenes
    from clusterbench.report.plots.style import styled

    builders = {
        "clusters": scenes.clusters_figure,
        "bars": charts.bars_figure,
        "spread": charts.spread_figure,
        "cost-time": charts.cost_time_figure,
        "by-k": curves.curve_figure,
        "curve": curves.curve_figure,
        "heatmap": heatmap.heatmap_figure,
        "gallery": scenes.gallery_of,
        "critical-difference": critical_difference.critical_difference_figure,
    }
    with styled(plot.results.style):
        return builders[plot.spec.kind](plot)
