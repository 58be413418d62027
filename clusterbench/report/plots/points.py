"""Drawing a view of the data on 2-D or 3-D axes."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Bbox
from mpl_toolkits.mplot3d import Axes3D

from clusterbench.metrics.clustering import NOISE
from clusterbench.report.plots.colours import COLOURS
from clusterbench.report.plots.style import INK, MARKERS, RULE
from clusterbench.report.plots.text import shorten
from clusterbench.report.plots.view import View

_MOST_VECTOR_DOTS = 250


class Cube(Axes3D):
    """3-D axes with room for their names, which constrained layout would otherwise cut off."""

    def get_tightbbox(self, *args: Any, for_layout_only: bool = False, **kwargs: Any) -> Bbox:
        return super().get_tightbbox(*args, **kwargs)


def each_axis(axes: Axes | Axes3D) -> list[Axis]:
    return [axes.xaxis, axes.yaxis, *([axes.zaxis] if isinstance(axes, Axes3D) else [])]


def set_up_axes(axes: Axes | Axes3D, view: View, side: float) -> None:
    """Give square axes, about `side` inches wide, the view's limits and names."""
    for letter, low, high in zip("xyz", view.low, view.high, strict=False):
        axes.set(**{f"{letter}lim": (low, high)})
    for axis, name in zip(each_axis(axes), view.names, strict=False):
        axis.set_label_text(shorten(name, side + 0.2, "medium"))
    axes.locator_params(nbins=4 if isinstance(axes, Axes3D) or side < 2 else 6, steps=[1, 2, 5, 10])
    axes.ticklabel_format(scilimits=(-3, 4))
    if isinstance(axes, Axes3D):
        _set_up_cube(axes)
    else:
        axes.set_box_aspect(1)
    if len(view.names) == 1:
        axes.set_yticks([])


def _set_up_cube(axes: Axes3D) -> None:
    axes.set_proj_type("ortho")
    axes.view_init(elev=20, azim=-58)
    axes.set_box_aspect((1, 1, 1), zoom=1.08)
    axes.computed_zorder = False  # Centres stay in front of the points around them.
    axes.tick_params(pad=-2)
    axes.zaxis.set_ticks_position("lower")
    axes.zaxis.set_label_position("lower")
    for axis in axes.xaxis, axes.yaxis, axes.zaxis:
        axis.labelpad = -4
        axis.pane.set(edgecolor=RULE, linewidth=0.6, alpha=1)
        # In 3-D a factor such as 1e5 would be written over the name, so it joins the name.
        formatter = axis.get_major_formatter()
        formatter.format_ticks(axis.get_majorticklocs())
        if factor := formatter.get_offset():
            axis.set_label_text(f"{axis.get_label_text()} [{factor}]")
        axis.get_offset_text().set_visible(False)


def draw_rows(
    axes: Axes | Axes3D, view: View, labels: np.ndarray, colours: np.ndarray, side: float
) -> PathCollection:
    """A dot for each row, in its cluster's colour: an index into `COLOURS`.

    Noise is grey, and smaller, for grey print.
    """
    rows = view.shown_rows
    diameter = np.clip(side**0.7 * min(2.2, 6.5 / len(rows) ** 0.27), 0.8, 4.5)
    indices = np.append(colours, NOISE)[labels[rows]]
    options: dict[str, Any] = {
        "s": diameter**2 * np.where(indices == NOISE, 0.5, 1),
        "linewidths": 0,
    }
    if isinstance(axes, Axes3D):
        options["depthshade"] = False
    dots = axes.scatter(
        *view.points[rows].T,
        color=COLOURS[indices],
        rasterized=len(rows) > _MOST_VECTOR_DOTS,
        **options,
    )
    if diameter > 1.6 and not isinstance(axes, Axes3D):  # Shapes tell them apart in grey print.
        shapes = [MarkerStyle(marker) for marker in MARKERS[:7]]
        paths = [shape.get_path().transformed(shape.get_transform()) for shape in shapes]
        dots.set_paths([paths[index % len(paths)] for index in indices])
    return dots


def draw_centres(
    axes: Axes, view: View, centres: np.ndarray, starts: np.ndarray | None, side: float
) -> None:
    """The more centres there are, the smaller their marks."""
    size = max(side, 1.5) * np.clip(6 / math.sqrt(len(centres) + 1), 0.85, 2.3)
    if starts is not None:
        starts = view.place(starts)
        inside = ((view.low <= starts) & (starts <= view.high)).all(axis=1)
        axes.plot(*starts[inside].T, "^", color="white", ms=1.35 * size, mec=INK, mew=0.15 * size)
    axes.plot(*centres.T, "o", color=INK, ms=size, mec="white", mew=size / 9)
