"""The figures of the report on a user's table. Their notes stand in the page, as text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import Normalize, to_hex

from clusterbench.datasets.prepare import project
from clusterbench.metrics.clustering import NOISE
from clusterbench.report.plots.figure import NotedFigure, new_figure
from clusterbench.report.plots.numbered import draw_clusters
from clusterbench.report.plots.style import INK, MUTED, RULE
from clusterbench.report.plots.text import shorten, width_of
from clusterbench.report.plots.view import make_view
from clusterbench.segments.describe_choice import stability_text
from clusterbench.segments.descriptions import heading, most_telling, title
from clusterbench.segments.measures import Measure
from clusterbench.segments.prepared import Prepared
from clusterbench.segments.profile import Profile
from clusterbench.segments.stability import DOUBTFUL, STABLE, Stability

_SAMPLE_ROWS, _SAMPLE_CELLS, _LEAST_OF_A_CLUSTER = 10_000, 1_000_000, 20
_SIDE, _NAME_ROOM, _LINE = 3.6, 2.4, 0.19
"""In inches: the map's axes, a column's name, and a line of a chart."""
_MOST_LOADINGS, _LEAST_LOADING = 7, 0.2


@dataclass(frozen=True, eq=False)
class Map:
    figure: NotedFigure
    colours: list[str]
    """Of each cluster."""
    rows: np.ndarray
    """The positions of the rows that it was made from."""
    points: np.ndarray
    explained: np.ndarray | None
    """The axes' shares of the variance, if they are principal components."""


def draw_map(profile: Profile, prepared: Prepared) -> Map:
    """One or two columns of numbers as they are; anything else by its principal components."""
    sizes, width = profile.groups.sizes, prepared.points.shape[1]
    wanted = np.clip(_SAMPLE_CELLS // width, 500, _SAMPLE_ROWS) * profile.shares
    rows = profile.groups.draw(
        np.minimum(sizes, np.maximum(wanted.round(), _LEAST_OF_A_CLUSTER)).astype(int)
    )
    columns = [column.name for column in prepared.columns]
    if width <= 2 and not any(column.is_category for column in prepared.columns):
        cells = profile.rows[columns].iloc[rows].astype(float)
        points, explained = cells.fillna(cells.median()).to_numpy(), None
        names = list(map(heading, columns))
    else:
        points, explained = project(prepared.points[rows], 2)
        names = [f"Axis {i} ({share:.0%} of the variance)" for i, share in enumerate(explained, 1)]
    codes = profile.groups.codes[rows]
    figure = new_figure(_SIDE + 0.45, _SIDE + 0.4, [])
    labels = np.where(codes == profile.k, NOISE, codes)
    colours = draw_clusters(figure.subplots(), make_view(points, names, 2), labels, _SIDE)
    return Map(figure, list(map(to_hex, colours)), rows, points, explained)


def draw_loadings(profile: Profile, drawn: Map) -> NotedFigure | None:
    """For each axis of the map, the columns whose ranks go most with it."""
    measures = most_telling(profile, 300)
    if drawn.explained is None or not measures:
        return None
    rows = profile.rows.iloc[drawn.rows]
    ranks = pd.DataFrame({i: one.of(rows[one.column]) for i, one in enumerate(measures)}).rank()
    panels = {}
    ends = ["Axis 1: from left to right", "Axis 2: from bottom to top"]
    for name, along, share in zip(ends, drawn.points.T, drawn.explained, strict=True):
        with np.errstate(invalid="ignore", divide="ignore"):  # A constant has no correlation.
            loadings = ranks.corrwith(pd.Series(along, rows.index).rank()).dropna()
        strongest: dict[str, tuple[str, float]] = {}
        for i in loadings.abs().sort_values(ascending=False, kind="stable").index:
            if abs(loadings[i]) >= _LEAST_LOADING and len(strongest) < _MOST_LOADINGS:
                name_of = shorten(title(measures[i]), _NAME_ROOM, "medium")
                strongest.setdefault(measures[i].column, (name_of, loadings[i]))
        if strongest and share > 1e-9:
            panels[name] = list(strongest.values())
    if not panels:
        return None

    heights = [len(bars) for bars in panels.values()]
    figure = new_figure(_SIDE + 0.45, _LINE * sum(heights) + 0.55 * len(panels) + 0.2, [])
    grid = figure.subplots(len(panels), height_ratios=heights, squeeze=False)[:, 0]
    for axes, (name, bars) in zip(grid, panels.items(), strict=True):
        names, values = zip(*bars, strict=True)
        axes.barh(range(len(bars)), values, 0.7, color=MUTED)
        axes.set_yticks(range(len(bars)), names, size="medium", color=INK)
        axes.set(xlim=(-1, 1), xticks=[-1, 0, 1], ylim=(len(bars) - 0.5, -0.5))
        axes.set_title(name, weight="bold", loc="right")
        axes.axvline(0, color=RULE, linewidth=0.6)
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
    grid[-1].set_xlabel("← falls      rises →")
    return figure


def draw_stability(stability: Stability, colours: Sequence[str], most: int) -> NotedFigure:
    """A bar for each of the first `most` clusters."""
    shown = dict(sorted(stability.clusters.items())[:most])
    figure = new_figure(np.clip(1.2 + 0.35 * len(shown), 3, 7.5), 1.7, [])
    axes = figure.subplots()
    fills = [colours[number - 1] for number in shown]
    bars = axes.bar(list(map(str, shown)), list(shown.values()), 0.6, color=fills)
    if len(shown) <= 18:
        box = {"fc": "white", "ec": "none", "pad": 0.5}
        axes.bar_label(bars, list(map(stability_text, shown.values())), padding=2, bbox=box)
    for level, word in (STABLE, "stable above"), (DOUBTFUL, "unstable below"):
        axes.axhline(level, color=RULE, linewidth=0.6, linestyle="--", zorder=0)
        axes.text(1.02, level, word, color=MUTED, va="center", transform=axes.get_yaxis_transform())
    axes.set(ylim=(0, 1.12), yticks=[0, DOUBTFUL, STABLE, 1], xlabel="Cluster")
    axes.tick_params(axis="x", length=0, labelsize="medium" if len(shown) <= 30 else 5)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def draw_heat_map(profile: Profile, blocks: dict[str, Sequence[Measure]], most: int) -> NotedFigure:
    """Measures down, in named blocks, and the first `most` clusters across."""
    groups = profile.names[:most]
    names = {
        block: [shorten(title(one), _NAME_ROOM, "medium") for one in measures]
        for block, measures in blocks.items()
    }
    texts = {
        one: [one.write(value) for value in [*one.by_group[:most], one.overall]]
        for measures in blocks.values()
        for one in measures
    }
    longest = max((text for each in texts.values() for text in each), key=len)
    margin = max(width_of(name) for each in [*names.values(), blocks] for name in each)
    cell = max(width_of(longest) + 0.1, 0.55 if len(groups) <= 8 else 0.36)
    has_room = margin + cell * (len(groups) + 1) < 8.5
    cell = cell if has_room else min(0.3, 7.2 / len(groups))
    heights = [len(measures) for measures in blocks.values()]
    width = max(margin + cell * (len(groups) + has_room) + 0.2, 2.6)
    figure = new_figure(width, _LINE * sum(heights) + 0.3 * len(blocks), [])

    grid = figure.subplots(len(blocks), height_ratios=heights, squeeze=False)[:, 0]
    for axes, (block, measures) in zip(grid, blocks.items(), strict=True):
        contrasts = np.array([one.contrast[:most] for one in measures])
        # The scale runs past ±1, so that even the strongest colour is light enough for its text.
        axes.pcolormesh(
            contrasts, cmap=colormaps["RdBu_r"], norm=Normalize(-1.9, 1.9), ec="white", lw=0.6
        )
        across = [*groups, *["All"] * has_room]
        size = "medium" if len(across) <= 30 else 5
        axes.set_xticks(np.arange(len(across)) + 0.5, across, size=size)
        axes.set_yticks(np.arange(len(measures)) + 0.5, names[block], size="medium")
        axes.set(xlim=(0, len(across)), ylim=(len(measures), 0))
        corner = {"xycoords": "axes fraction", "textcoords": "offset points", "ha": "right"}
        axes.annotate(block, (0, 1), (-3.5, 5.5), color=MUTED, weight="bold", **corner)
        axes.xaxis.tick_top()
        axes.tick_params(length=0, labelcolor=INK)
        axes.spines[:].set_visible(False)
        for row, one in enumerate(measures if has_room else []):
            for column, text in enumerate(texts[one]):
                label = axes.text(column + 0.5, row + 0.5, text, ha="center", va="center_baseline")
                label.set_in_layout(False)
    return figure
