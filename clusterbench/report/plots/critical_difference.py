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
from clusterbench.report.plots.plot import Plot
from clusterbench.report.plots.style import INK, Marks, algorithm_marks
from clusterbench.report.plots.text import shorten
from clusterbench.report.statistics import ranking_notes

_BAR_SPACING = 0.4
"""The y axis counts lines of names, downwards from the axis of ranks."""


def critical_difference_figure(plot: Plot) -> NotedFigure:
    results, spec = plot.results, plot.spec
    scores = scores_of(results, plot.summaries, spec.metric, spec.datasets, spec.algorithms)
    ranking = rank(scores)
    assert ranking
    footnotes = Footnotes(results, ranking.ranks)
    metric = results.metrics[spec.metric]
    notes = [
        f"Average rank by {metric.title} over {len(ranking.datasets)} data sets; "
        f"1 is the best. Friedman p: {write_p(ranking.p)}.",
        f"A bar joins algorithms that do not differ significantly (Nemenyi, at {ALPHA}).",
        *ranking_notes(ranking, scores),
        *plot.caveats(),
        *footnotes.notes,
    ]
    labels = {name: shorten(footnotes.label(name), 2, 8) for name in ranking.ranks}
    lines = _first_line(ranking) + math.ceil(len(labels) / 2)
    figure = new_figure(7.5, 0.9 + 0.22 * lines, notes)
    draw_ranking(figure.subplots(), ranking, labels, algorithm_marks(results.algorithm_names))
    return figure


def draw_ranking(axes: Axes, ranking: Ranking, labels: Mapping[str, str], marks: Marks) -> None:
    """The better half is named on the left, and the rest on the right."""
    ranks, count = ranking.ranks, len(ranking.ranks)
    on_left, first_line = math.ceil(count / 2), _first_line(ranking)
    overhang = 0.03 * (count - 1)
    for index, name in enumerate(sorted(ranks, key=ranks.__getitem__)):
        if index < on_left:
            x, y, align, pad = 1 - overhang, first_line + index, "right", -4
        else:
            x, y, align, pad = count + overhang, first_line + count - 1 - index, "left", 4
        axes.plot([ranks[name], ranks[name], x], [0, y, y], color=marks[name]["color"])
        text = f"{labels[name]} ({ranks[name]:.2f})"
        axes.annotate(text, (x, y), (pad, 0), textcoords="offset points", ha=align, va="center")
    for index, clique in enumerate(ranking.cliques()):
        ends = ranks[clique[0]] - overhang / 3, ranks[clique[-1]] + overhang / 3
        axes.plot(ends, [0.6 + _BAR_SPACING * index] * 2, color=INK, lw=2.6)

    difference = ranking.critical_difference
    axes.plot([1, 1 + difference], [-2, -2], color=INK, lw=0.8, marker="|", mew=0.8)
    axes.text(1, -2.5, f"Critical difference {difference:.2f}")

    axes.set(xticks=range(1, count + 1, math.ceil(count / 15)), yticks=[], xmargin=0.01)
    axes.set_ylim(first_line + on_left - 0.3, -3.2)
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.spines["top"].set(position="zero", bounds=(1, count), color=INK, linewidth=0.8)
    axes.xaxis.tick_top()
    axes.tick_params(color=INK, length=4, labelsize="medium")


def _first_line(ranking: Ranking) -> float:
    """The names begin under the bars."""
    return 1.3 + _BAR_SPACING * len(ranking.cliques())
