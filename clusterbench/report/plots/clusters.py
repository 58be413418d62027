"""Clusterings of the same data, side by side."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter

from clusterbench.metrics import METRICS, Clustering
from clusterbench.metrics.clustering import NOISE
from clusterbench.metrics.contingency import group
from clusterbench.report.numbers import notation
from clusterbench.report.plots.canvas import Canvas, Panel, picture
from clusterbench.report.plots.colours import COLOURS, colour_clusters
from clusterbench.report.plots.style import GRID, INK, MUTED, RULE, shorten
from clusterbench.report.plots.view import Axis, View, make_view

_MOST_COLUMNS = 6
_MOST_LARGE_PANELS = 12


@dataclass(frozen=True)
class Scene:
    """One row of panels."""

    features: np.ndarray
    feature_names: Sequence[str]
    labels: Mapping[str, np.ndarray | None]
    """By panel title. None leaves the panel empty, with the word "failed"."""
    starts: Mapping[str, np.ndarray] = field(default_factory=dict)
    heading: str = ""


@dataclass(frozen=True)
class _Layout:
    """In inches. Small panels have no ticks."""

    columns: int
    is_small: bool

    @property
    def side(self) -> float:
        return 1.6 if self.is_small else 2.4

    @property
    def margin(self) -> float:
        return 0.24 if self.is_small else 0.56

    @property
    def row_height(self) -> float:
        return 0.38 + self.side + self.margin - 0.06

    def scene_height(self, scene: Scene) -> float:
        return 0.28 + self.row_height * math.ceil(len(scene.labels) / self.columns)

    def left(self, column: int) -> float:
        return 0.06 + self.margin + column * (self.side + 0.2)


def draw_clusters(
    path: Path, scenes: Sequence[Scene], dimensions: int = 2, notes: Sequence[str] = ()
) -> None:
    """Write a PNG with a row of panels for each scene, in 2 or 3 `dimensions`."""
    most = max(len(scene.labels) for scene in scenes)
    columns = math.ceil(most / math.ceil(most / _MOST_COLUMNS))
    layout = _Layout(columns, columns > 4 or most * len(scenes) > _MOST_LARGE_PANELS)
    key = ["Black dots are the centres"]
    if any(scene.starts for scene in scenes):
        key.append("triangles are the starting centres")
    labelings = [one for scene in scenes for one in scene.labels.values() if one is not None]
    if any((labels == NOISE).any() for labels in labelings):
        key.append("grey points are noise")
    notes = ["; ".join(key) + ".", *notes]
    height, dpi = sum(map(layout.scene_height, scenes)), 150 if layout.is_small else 200
    with picture(path, layout.left(columns), height, notes, dpi) as canvas:
        top = 0.0
        for scene in scenes:
            _draw_scene(canvas, scene, dimensions, layout, top)
            top += layout.scene_height(scene)


def _draw_scene(canvas: Canvas, scene: Scene, dimensions: int, layout: _Layout, top: float) -> None:
    view, side = make_view(scene.features, scene.feature_names, dimensions), layout.side
    labelings = {title: _count_up(one) for title, one in scene.labels.items() if one is not None}
    centres = {title: view.centres(labels) for title, labels in labelings.items()}
    matched = colour_clusters(list(labelings.values()), list(centres.values()))
    colours = dict(zip(labelings, matched, strict=True))
    costs = {title: _cost(scene.features, labels) for title, labels in labelings.items()}
    shown_rows = _rasterise(view, round(side * canvas.dpi))

    canvas.write((0.12, top + 0.17), shorten(scene.heading, canvas.width - 0.4, 9.5), 9, bold=True)
    for index, title in enumerate(scene.labels):
        row, column = divmod(index, layout.columns)
        x, y = layout.left(column), top + 0.66 + row * layout.row_height
        panel, middle = Panel(x, y, side, side), x + side / 2
        canvas.write((middle, y - 0.26), shorten(title, side + 0.1, 8.5), 8.5, ha="center")
        _draw_frame(canvas, panel, view, layout, is_first=column == 0)
        if title not in labelings:
            canvas.write((middle, y + side / 2), "failed", colour=MUTED, ha="center")
            continue
        cost = notation(costs[title], METRICS["cost"], costs.values()).write(costs[title])
        canvas.write((middle, y - 0.1), f"cost {cost}", 7.5, MUTED, ha="center")

        row_colours = COLOURS.take(np.append(colours[title], NOISE)[labelings[title]], axis=0)
        image = np.vstack([row_colours, np.zeros((1, 4), np.uint8)]).take(shown_rows, axis=0)
        canvas.paste(panel.at((0, 0)), image)
        size = side * np.clip(6 / math.sqrt(len(centres[title]) + 1), 0.85, 2.3)
        if title in scene.starts:
            starts = view.place(scene.starts[title])
            inside = ((starts >= 0) & (starts <= 1)).all(axis=1)  # The canvas clips nothing.
            canvas.mark(panel.at(starts[inside]), "^", "white", 1.35 * size, 0.15 * size, INK)
        canvas.mark(panel.at(centres[title]), "o", INK, size, size / 9, "white")


def _count_up(labels: np.ndarray) -> np.ndarray:
    """Number the clusters from 0, and leave noise as it is."""
    numbers = np.full(len(labels), NOISE)
    clustered = labels != NOISE
    numbers[clustered] = group(labels[clustered]).codes
    return numbers


def _cost(features: np.ndarray, labels: np.ndarray) -> float:
    return METRICS["cost"].compute(Clustering(features, labels))


def _rasterise(view: View, size: int) -> np.ndarray:
    """For each pixel, the row whose dot is on top there, or -1.

    All the panels of a scene share this, so each costs one look-up a pixel however many rows
    there are.
    """
    order = view.back_to_front()
    x, y = (view.points[order] * size).astype(int).T
    rank = np.full((size, size), -1, np.int32)
    np.maximum.at(rank, (y, x), np.arange(len(order), dtype=np.int32))
    radius = max(1.5, size * min(0.011, 0.035 / len(order) ** 0.27))
    offsets = np.arange(-int(radius), int(radius) + 1)
    disc = np.hypot(offsets[:, None], offsets) <= radius
    return np.append(order, -1)[maximum_filter(rank, footprint=disc, mode="constant", cval=-1)]


def _draw_frame(canvas: Canvas, panel: Panel, view: View, layout: _Layout, is_first: bool) -> None:
    lines = view.frame()
    for axis in view.axes:
        is_upright = axis.outward[0] == -1
        if is_first or not (is_upright or layout.is_small):
            lines += _label_axis(canvas, panel, axis, layout)
    for segments, colour in (view.grid(), GRID), (lines, RULE):
        for segment in segments:
            canvas.line(panel.at(segment), 0.5, colour, cap="butt")


def _label_axis(canvas: Canvas, panel: Panel, axis: Axis, layout: _Layout) -> list[np.ndarray]:
    """Write its name and its ticks' labels, and return the ticks' lines."""
    inch, along = axis.outward / layout.side, axis.end - axis.start
    is_upright = axis.outward[0] == -1
    distance = 0.11 if layout.is_small else 0.44 if is_upright else 0.31
    place = panel.at(axis.start + along / 2 + distance * inch)
    angle = math.degrees(math.atan2(along[1], along[0]))
    name = shorten(axis.name, layout.side, 7.5)
    canvas.write(place, name, 7.5, ha="center", va="center", angle=angle)
    lines = []
    for share, label in {} if layout.is_small else axis.ticks.items():
        foot = axis.start + share * along
        lines.append(np.array([foot, foot + 0.035 * inch]))
        place = panel.at(foot + (0.06 if is_upright else 0.12) * inch)
        canvas.write(place, label, 6.5, MUTED, ha="right" if is_upright else "center", va="center")
    return lines
