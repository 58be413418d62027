"""Clusterings of the same data, side by side."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from clusterbench.metrics import METRICS, Clustering
from clusterbench.metrics.clustering import NOISE
from clusterbench.report.numbers import notation
from clusterbench.report.plots.colours import colour_clusters
from clusterbench.report.plots.figure import MARGIN, NotedFigure, new_figure
from clusterbench.report.plots.points import Cube, draw_centres, draw_rows, each_axis, set_up_axes
from clusterbench.report.plots.style import MUTED
from clusterbench.report.plots.text import shorten
from clusterbench.report.plots.view import View, make_view

_MOST_COLUMNS = 6
_MOST_LARGE_PANELS = 12
_LARGE, _SMALL = 2.4, 1.6
"""A panel's side, in inches. Small panels have no ticks."""
_REMARK: dict[str, Any] = {"ha": "center", "color": MUTED, "size": 7.5}


@dataclass(frozen=True)
class Scene:
    """One row of panels."""

    features: np.ndarray
    feature_names: Sequence[str]
    labels: Mapping[str, np.ndarray | None]
    """By panel title. None leaves the panel empty, with the word "failed"."""
    starts: Mapping[str, np.ndarray] = field(default_factory=dict)
    heading: str = ""


def scenes_figure(scenes: Sequence[Scene], dimensions: int, notes: Sequence[str]) -> NotedFigure:
    """A row of panels for each scene, in 2 or 3 `dimensions`. A long row wraps."""
    most = max(len(scene.labels) for scene in scenes)
    columns = math.ceil(most / math.ceil(most / _MOST_COLUMNS))
    is_small = columns > 4 or most * len(scenes) > _MOST_LARGE_PANELS
    side, label_room = (_SMALL, 0.2) if is_small else (_LARGE, 0.5)
    rows = [math.ceil(len(scene.labels) / columns) for scene in scenes]
    heights = [0.25 + count * (0.42 + side + label_room) for count in rows]
    width = label_room + columns * (side + (0.4 if dimensions == 3 else 0.18))

    figure = new_figure(width, sum(heights) + 0.1, [_key(scenes), *notes])
    parts = figure.subfigures(len(scenes), squeeze=False, height_ratios=heights)
    for part, scene in zip(parts.flat, scenes, strict=True):
        part.suptitle(shorten(scene.heading, width - 0.2, 10.5), x=MARGIN / width, ha="left")
        view = make_view(scene.features, scene.feature_names, dimensions)
        panels = _add_panels(part, view, list(scene.labels), columns, side)
        _draw_scene(panels, scene, view, side)
    return figure


def _key(scenes: Sequence[Scene]) -> str:
    key = ["Black dots are the centres"]
    if any(scene.starts for scene in scenes):
        key.append("triangles are the starting centres")
    labelings = [one for scene in scenes for one in scene.labels.values() if one is not None]
    if any((labels == NOISE).any() for labels in labelings):
        key.append("grey points are noise")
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
        axes.set_title(shorten(title, side, 9), pad=15, y=1.08 if is_3d else 1)
        is_first = index % columns == 0
        if side == _SMALL:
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


def _draw_scene(panels: Mapping[str, Axes], scene: Scene, view: View, side: float) -> None:
    labelings = {title: _renumber(one) for title, one in scene.labels.items() if one is not None}
    centres = {title: view.centres(labels) for title, labels in labelings.items()}
    colours = colour_clusters(
        list(labelings.values()), [view.to_unit_box(points) for points in centres.values()]
    )
    cost = METRICS["cost"]
    costs = {title: cost.compute(Clustering(scene.features, labelings[title])) for title in centres}
    for (title, labels), cluster_colours in zip(labelings.items(), colours, strict=True):
        axes = panels[title]
        draw_rows(axes, view, labels, cluster_colours, side)
        draw_centres(axes, view, centres[title], scene.starts.get(title), side)
        text = f"cost {notation(costs[title], cost, costs.values()).write(costs[title])}"
        axes.annotate(text, (0.5, 0), (0, -9), axes.title, "offset points", **_REMARK)
    for title in panels.keys() - labelings.keys():
        panels[title].annotate("failed", (0.5, 0.5), xycoords="axes fraction", **_REMARK)


def _renumber(labels: np.ndarray) -> np.ndarray:
    """Number the clusters from 0, and leave noise as it is."""
    numbers = np.full(len(labels), NOISE)
    clustered = labels != NOISE
    numbers[clustered] = np.unique(labels[clustered], return_inverse=True)[1]
    return numbers
