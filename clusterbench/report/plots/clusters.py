"""Clusterings of the same data, side by side."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from clusterbench.metrics.clustering import NOISE
from clusterbench.report.plots.colours import colour_clusters
from clusterbench.report.plots.figure import MARGIN, NotedFigure, new_figure
from clusterbench.report.plots.plot import NARROW, WIDE
from clusterbench.report.plots.points import Cube, draw_centres, draw_rows, each_axis, set_up_axes
from clusterbench.report.plots.style import MUTED
from clusterbench.report.plots.text import fold, height_of, line_height
from clusterbench.report.plots.view import View, make_view, tsne_view

_SMALLEST, _WITH_TICKS, _LARGEST = 0.75, 1.4, 2.7
"""A panel's side, in inches."""
_PAGE_HEIGHT = 7.5
_REMARK: dict[str, Any] = {"ha": "center", "color": MUTED, "size": "small"}


@dataclass(frozen=True)
class Scene:
    """One row of panels."""

    features: np.ndarray
    feature_names: Sequence[str]
    labels: Mapping[str, np.ndarray | None]
    """By panel title. None leaves the panel empty, with the word "failed"."""
    starts: Mapping[str, np.ndarray] = field(default_factory=dict)
    heading: str = ""
    scores: Mapping[str, str] = field(default_factory=dict)
    """What to write with each panel, by its title."""
    by_tsne: bool = False


def scenes_figure(
    scenes: Sequence[Scene], dimensions: int, notes: Sequence[str], width: float | None = None
) -> NotedFigure:
    """A row of panels for each scene, in 2 or 3 `dimensions`. A long row wraps."""
    most = max(len(scene.labels) for scene in scenes)
    room = width or (NARROW if most == 1 else WIDE)
    columns = math.ceil(most / math.ceil(most / int(room / (_SMALLEST + 0.15))))
    rows = [math.ceil(len(scene.labels) / columns) for scene in scenes]
    gap = 0.3 if dimensions == 3 else 0.11
    side = min(
        (room - 0.45) / columns - gap, _LARGEST, max(_PAGE_HEIGHT / sum(rows) - 0.8, _SMALLEST)
    )
    width = width or min(room, max(NARROW, 0.45 + columns * (side + gap)))
    label_room = 0.45 if side >= _WITH_TICKS else 0.25

    headings = [fold(scene.heading, 0.8 * width) for scene in scenes]
    title_room = max(height_of(fold(title, side)) for scene in scenes for title in scene.labels)
    row = title_room + line_height() + side + label_room
    heights = [1.5 * height_of(one) + n * row for one, n in zip(headings, rows, strict=True)]
    figure = new_figure(width, sum(heights), [_key(scenes), *notes])
    parts = figure.subfigures(len(scenes), squeeze=False, height_ratios=heights)
    for part, scene, heading in zip(parts.flat, scenes, headings, strict=True):
        if heading:
            part.suptitle(heading, x=MARGIN / width, ha="left")
        _draw_scene(part, scene, dimensions, columns, side)
    return figure


def _key(scenes: Sequence[Scene]) -> str:
    has_centres = not all(scene.by_tsne for scene in scenes)
    key = ["Black dots are the centres" if has_centres else "Colours are clusters"]
    if any(scene.starts for scene in scenes):
        key.append("hollow triangles are the starting centres")
    labelings = [one for scene in scenes for one in scene.labels.values() if one is not None]
    if any((labels == NOISE).any() for labels in labelings):
        key.append("small grey points are noise")
    return "; ".join(key) + "."


def _add_panels(
    part: SubFigure, view: View, titles: list[str], columns: int, side: float
) -> dict[str, Axes]:
    grid = part.add_gridspec(math.ceil(len(titles) / columns), columns)
    is_3d = len(view.names) == 3
    panels = {}
    for index, title in enumerate(titles):
        axes = panels[title] = part.add_subplot(grid[index], axes_class=Cube if is_3d else Axes)
        set_up_axes(axes, view, side)
        axes.set_title(fold(title, side), pad=80 * line_height(), y=1.08 if is_3d else 1)
        is_first = index % columns == 0
        if side < _WITH_TICKS:
            for axis in each_axis(axes):
                axis.set_ticks([])
                axis.label.set_visible(is_first)
                axis.labelpad = -14 if is_3d else 3
        elif not is_first:
            upright = each_axis(axes)[-1]
            upright.set_ticklabels([])
            upright.set_tick_params(length=0)
            upright.label.set_visible(False)
    return panels


def _draw_scene(part: SubFigure, scene: Scene, dimensions: int, columns: int, side: float) -> None:
    view = make_view(scene.features, scene.feature_names, dimensions)
    coloured = colour_scene(scene, view)  # By the linear view, so that both have the same colours.
    if scene.by_tsne:
        view, sample = tsne_view(scene.features)
    for title, axes in _add_panels(part, view, list(scene.labels), columns, side).items():
        if title not in coloured:
            axes.annotate("failed", (0.5, 0.5), xycoords="axes fraction", **_REMARK)
            continue
        labels, colours = coloured[title]
        if scene.by_tsne:
            draw_rows(axes, view, labels[sample], colours, side)
        else:
            draw_rows(axes, view, labels, colours, side)
            draw_centres(axes, view, view.centres(labels), scene.starts.get(title), side)
        score, below = scene.scores.get(title, ""), (0, -2)
        axes.annotate(score, (0.5, 0), below, axes.title, "offset points", va="top", **_REMARK)


def colour_scene(scene: Scene, view: View) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each panel that has labels, those from 0 up, and each cluster's colour."""
    labelings = {title: _renumber(one) for title, one in scene.labels.items() if one is not None}
    centres = [view.to_unit_box(view.centres(labels)) for labels in labelings.values()]
    colours = colour_clusters(list(labelings.values()), centres)
    return {title: (labelings[title], one) for title, one in zip(labelings, colours, strict=True)}


def _renumber(labels: np.ndarray) -> np.ndarray:
    """Number the clusters from 0, and leave noise as it is."""
    numbers = np.full(len(labels), NOISE)
    clustered = labels != NOISE
    numbers[clustered] = np.unique(labels[clustered], return_inverse=True)[1]
    return numbers
