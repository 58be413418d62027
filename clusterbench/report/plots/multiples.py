"""A small chart for each data set, with one legend for the algorithms."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from clusterbench.experiment.results import Results
from clusterbench.report.notes import Footnotes
from clusterbench.report.plots.canvas import Canvas, Panel, picture
from clusterbench.report.plots.style import PALETTE, shorten

_MARKERS = "osD^vPX"
_MOST_COLUMNS = 4
_LEFT, _GUTTER, _HEIGHT, _LEGEND_LINE = 0.25, 0.62, 1.55, 0.2
"""In inches."""


class Style(NamedTuple):
    marker: str
    colour: str


def styles(results: Results) -> dict[str, Style]:
    """An algorithm has one colour and one marker in all the charts of an experiment."""
    return {
        name: Style(_MARKERS[index % len(_MARKERS)], PALETTE[index % len(PALETTE)])
        for index, name in enumerate(results.algorithm_names)
    }


@contextmanager
def multiples(
    path: Path,
    results: Results,
    algorithms: Sequence[str],
    titles: Sequence[str],
    labels: tuple[str, str],
    notes: Sequence[str],
) -> Iterator[tuple[Canvas, list[Panel]]]:
    """Yield a panel for each of the `titles`. The `labels` are of the x and the y axis."""
    rows = math.ceil(len(titles) / _MOST_COLUMNS)
    columns = math.ceil(len(titles) / rows)
    width = {1: 4.0, 2: 2.6}.get(columns, 1.85)
    height = _HEIGHT * (1.4 if columns == 1 else 1)
    pitch = 0.34 + height + (0.42 if labels[0] else 0.12)
    full_width = _LEFT + columns * (_GUTTER + width) + 0.2

    footnotes, style = Footnotes(results, algorithms), styles(results)
    names = [shorten(footnotes.label(name), full_width - 1, 8) for name in algorithms]
    entry = 0.45 + 0.078 * max(map(len, names))
    per_line = max(1, min(len(names), int((full_width - 0.3) / entry)))
    full_height = rows * pitch + _LEGEND_LINE * math.ceil(len(names) / per_line) + 0.12

    dpi = 200 if rows == 1 else 150
    with picture(path, full_width, full_height, [*notes, *footnotes.notes], dpi) as canvas:
        panels = []
        for index, title in enumerate(titles):
            row, column = divmod(index, columns)
            x, y = _LEFT + _GUTTER + column * (_GUTTER + width), row * pitch + 0.34
            panels.append(Panel(x, y, width, height))
            canvas.write((x + width / 2, y - 0.13), shorten(title, width, 9), 9, ha="center")
            canvas.write((x + width / 2, y + height + 0.31), labels[0], ha="center")
            if column == 0:
                canvas.write((0.17, y + height / 2), labels[1], ha="center", va="center", angle=90)
        for index, (algorithm, name) in enumerate(zip(algorithms, names, strict=True)):
            line, place = divmod(index, per_line)
            x = (full_width - per_line * entry) / 2 + place * entry + 0.2
            y = rows * pitch + _LEGEND_LINE * (line + 0.6)
            canvas.mark((x, y), *style[algorithm], 5)
            canvas.write((x + 0.11, y), name)
        yield canvas, panels
