"""Demšar's diagram: average ranks on a line, with bars over those that cannot be told apart."""

import math
from pathlib import Path

import numpy as np

from clusterbench.analysis.ranks import rank
from clusterbench.analysis.scores import scores_of
from clusterbench.analysis.summary import ALPHA, Summaries
from clusterbench.experiment.config.outputs import PlotSpec
from clusterbench.experiment.results import Results
from clusterbench.metrics import METRICS
from clusterbench.report.notes import Footnotes
from clusterbench.report.numbers import write_p
from clusterbench.report.plots.canvas import picture
from clusterbench.report.plots.charts import caveats
from clusterbench.report.plots.multiples import styles
from clusterbench.report.plots.style import INK, MUTED, shorten
from clusterbench.report.statistics import ranking_notes

_MARGIN, _LENGTH, _AXIS = 2.5, 3.4, 0.85
"""In inches: the room for names on each side, and the axis's length and depth from the top."""


def draw_critical_difference(
    path: Path, results: Results, summaries: Summaries, spec: PlotSpec
) -> bool:
    metric = METRICS[spec.metric]
    scores = scores_of(results, summaries, spec.metric, spec.datasets, spec.algorithms)
    if metric.higher_is_better is None or not (ranking := rank(scores)):
        return False
    ranks, cliques, style = ranking.ranks, ranking.cliques(), styles(results)
    order, footnotes = sorted(ranks, key=ranks.__getitem__), Footnotes(results, ranks)
    n_left, first_name = math.ceil(len(order) / 2), _AXIS + 0.28 + 0.09 * len(cliques)
    notes = [
        f"Average rank by {metric.title} over {len(ranking.datasets)} data sets; 1 is the best. "
        f"Friedman p: {write_p(ranking.p)}.",
        f"A bar joins algorithms that do not differ significantly (Nemenyi, at {ALPHA}).",
        *ranking_notes(ranking, scores),
        *caveats(results, spec, spec.metric),
        *footnotes.notes,
    ]

    def x_of(value: float) -> float:
        return _MARGIN + _LENGTH * (value - 1) / (len(order) - 1)

    with picture(path, 2 * _MARGIN + _LENGTH, first_name + 0.22 * n_left, notes, 200) as canvas:

        def line(xs: list[float], ys: list[float], width: float = 0.8, colour: str = INK) -> None:
            canvas.line(np.column_stack([xs, ys]), width, colour)

        line([x_of(1), x_of(len(order))], [_AXIS] * 2)
        for tick in range(1, len(order) + 1, math.ceil(len(order) / 15)):
            line([x_of(tick)] * 2, [_AXIS - 0.06, _AXIS])
            canvas.write((x_of(tick), _AXIS - 0.16), str(tick), colour=MUTED, ha="center")
        start, end = x_of(1), x_of(1 + ranking.critical_difference)
        line([start, start, start, end, end, end], [0.34, 0.42, 0.38, 0.38, 0.34, 0.42])
        canvas.write((start, 0.22), f"Critical difference {ranking.critical_difference:.2f}")

        for index, name in enumerate(order):
            on_left = index < n_left
            y = first_name + 0.22 * (index if on_left else len(order) - 1 - index)
            x, side = x_of(ranks[name]), -1 if on_left else 1
            edge = _MARGIN + _LENGTH / 2 + side * (_LENGTH / 2 + 0.1)
            line([x, x, edge], [_AXIS, y, y], 1.1, style[name].colour)
            label = f"{shorten(footnotes.label(name), _MARGIN - 0.7, 8.5)} ({ranks[name]:.2f})"
            canvas.write((edge + side * 0.06, y), label, 8.5, ha="right" if on_left else "left")
        for index, clique in enumerate(cliques):
            ends = [x_of(ranks[clique[0]]) - 0.03, x_of(ranks[clique[-1]]) + 0.03]
            line(ends, [_AXIS + 0.13 + 0.09 * index] * 2, 2.6)
    return True
