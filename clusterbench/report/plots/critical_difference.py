"""Demšar's diagram: average ranks on a line, with bars over those that cannot be told apart."""

import math
from collections.abc import Mapping

from matplotlib.axes import Axes

from clusterbench.analysis.ranks import Ranking, rank
from clusterbench.analysis.scores import scores_of
from clusterbench.analysis.summary import ALPHA
from clusterbench.report.notes import Footnotes
from clusterbench.report.numbers import write_p
from clusterbench.report.plots.figure import NotedFigure, new_figure
from clusterbench.report.plots.plot import WIDE, Plot
from clusterbench.report.plots.style import INK, Marks, algorithm_marks
from clusterbench.report.plots.text import fold, line_height, width_of
from clusterbench.report.statistics import ranking_notes

_BAR_SPACING = 0.35
"""The y axis counts lines of names, downwards from the axis of ranks."""


def critical_difference_figure(plot: Plot) -> NotedFigure:
    results, spec = plot.results, plot.spec
    scores = scores_of(results, plot.summaries, plot.metric.name, spec.datasets, spec.algorithms)
    ranking = rank(scores)
    assert ranking
    footnotes = Footnotes(results, ranking.ranks)
    notes = [
        f"Average rank by {plot.metric.title} over {len(ranking.datasets)} data sets; "
        f"1 is the best. Friedman p: {write_p(ranking.p)}. "
        f"A bar joins algorithms that do not differ significantly (Nemenyi, at {ALPHA}).",
        *ranking_notes(ranking, scores),
        *plot.caveats(),
        *footnotes.notes,
    ]
    width = plot.width or WIDE
    labels = {
        name: fold(f"{footnotes.label(name)} ({average:.2f})", 0.29 * width)
        for name, average in ranking.ranks.items()
    }
    figure = new_figure(width, 1, notes)
    axes = figure.subplots()
    draw_ranking(axes, ranking, labels, algorithm_marks(results.algorithm_names))
    # Fixed margins for the names: a layout engine would not settle where they take most room.
    figure.set_layout_engine(None)
    left, right = (max(width_of(labels[one]) for one in half) + 0.12 for half in _halves(ranking))
    axes.set_position((left / width, 0, 1 - (left + right) / width, 1))
    bottom, top = axes.get_ylim()
    figure.set_figheight(1.15 * line_height() * (bottom - top))
    return figure


def draw_ranking(axes: Axes, ranking: Ranking, labels: Mapping[str, str], marks: Marks) -> None:
    ranks, count = ranking.ranks, len(ranking.ranks)
    overhang, bottom = 0.03 * (count - 1), 0.0
    sides = (1 - overhang, "right", -5), (count + overhang, "left", 5)
    for names, (x, align, pad) in zip(_halves(ranking), sides, strict=True):
        end = 0.8 + _BAR_SPACING * len(ranking.cliques())  # The names begin under the bars.
        for name in names:
            lines = len(labels[name].splitlines())
            y, end = end + lines / 2, end + lines
            elbow = [ranks[name], ranks[name], x], [0, y, y]
            axes.plot(*elbow, lw=0.8, markevery=[2], clip_on=False, **marks[name])
            label = axes.annotate(labels[name], (x, y), (pad, 0), textcoords="offset points")
            label.set(ha=align, va="center_baseline" if lines == 1 else "center")
        bottom = max(bottom, end)
    for index, clique in enumerate(ranking.cliques()):
        ends = ranks[clique[0]], ranks[clique[-1]]
        axes.plot(ends, [0.6 + _BAR_SPACING * index] * 2, color=INK, lw=2.2)

    difference = ranking.critical_difference
    axes.plot([1, 1 + difference], [-2, -2], color=INK, lw=0.8, marker="|", mew=0.8)
    axes.text(1, -2.5, f"Critical difference {difference:.2f}")

    ticks = range(1, count + 1) if count <= 10 else [1, *range(5, count + 1, 5)]
    axes.set(xticks=ticks, yticks=[], xmargin=0.01)
    axes.set_ylim(bottom + 0.2, -3.5)
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.spines["top"].set(position="zero", bounds=(1, count), color=INK, linewidth=0.8)
    axes.xaxis.tick_top()
    axes.tick_params(color=INK, length=4, labelsize="medium")


def _halves(ranking: Ranking) -> tuple[list[str], list[str]]:
    """The better half is named on the left, and the rest on the right, each from the outside in."""
    order = sorted(ranking.ranks, key=ranking.ranks.__getitem__)
    middle = math.ceil(len(order) / 2)
    return order[:middle], order[middle:][::-1]
