"""Our drawing, beside the same made of matplotlib's own figures and axes."""

import math

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from clusterbench.report.plots.axes import axes
from clusterbench.report.plots.canvas import Panel, picture
from clusterbench.report.plots.style import GRID, MUTED, RULE
from clusterbench.report.plots.ticks import around, log_around

X, Y = [1, 10, 30, 100, 200], [3, 5, math.nan, 4, -1]
X_TICKS, Y_TICKS = {1: "1 ms", 100: "100 ms"}, {0: "0", 4: "4,000"}


@pytest.mark.parametrize("values", [[2, 7], [5], [0, 0], [-3, math.inf, math.nan, 1], [3e-4], [10]])
def test_ranges_are_matplotlibs(values):
    plain = Figure().add_subplot()
    plain.plot(values, values)
    plain.margins(0.1)
    assert around(values, 0.1)[:2] == pytest.approx(plain.get_ylim())
    if min(values) > 0:
        plain = Figure().add_subplot(xscale="log", xmargin=0.1)
        plain.plot(values, values)
        assert log_around(values, 0.1)[:2] == pytest.approx(plain.get_xlim())


def draw_ours(path):
    with (
        picture(path, 3, 1.92, [], 100) as canvas,
        axes(
            canvas, Panel(0.6, 0.2, 2.1, 1.4), log_around(X, 0.05), around(Y), X_TICKS, Y_TICKS
        ) as at,
    ):
        canvas.fill(at([2, 2, 5, 5], [0, 2, 2, 0]), "green", 0.5)
        canvas.scatter(at([20, 50], 1), np.array([[1, 0, 0, 1.0], [0, 0, 1, 1]]), 6)
        canvas.line(at(X, Y), 1.1, "blue")
        canvas.mark(at(X, Y), "D", "blue", 5)
    return np.asarray(Image.open(path).convert("RGB"), int)


def draw_plain():
    agg = FigureCanvasAgg(figure := Figure((3, 2), 100))
    plain = figure.add_axes((0.2, 0.2, 0.7, 0.7), xscale="log", axisbelow=True)
    plain.fill([2, 2, 5, 5], [0, 2, 2, 0], color="green", alpha=0.5, lw=0)
    plain.scatter([20, 50], [1, 1], 36, ["red", "blue"], linewidths=0)
    plain.plot(X, Y, "bD-", lw=1.1, ms=5)
    plain.set_xticks(list(X_TICKS), X_TICKS.values())
    plain.set_yticks(list(Y_TICKS), Y_TICKS.values())
    plain.minorticks_off()
    plain.tick_params(length=2.5, color=RULE, labelcolor=MUTED, labelsize=7)
    plain.grid(axis="y", color=GRID, lw=0.6)
    plain.spines[:].set(color=RULE, linewidth=0.6)
    plain.spines[["top", "right"]].set_visible(False)
    agg.draw()
    return np.asarray(agg.buffer_rgba(), int)[..., :3]


def test_a_chart_looks_like_matplotlibs_whatever_the_users_settings(tmp_path):
    with mpl.rc_context({"path.snap": False, "font.style": "italic", "markers.fillstyle": "none"}):
        ours = draw_ours(tmp_path / "ours.png")
    plain = draw_plain()
    inside = np.s_[:164, 56:]
    assert np.abs(ours - plain)[inside].max() < 64
    # Where text falls differs by a pixel between matplotlib's versions.
    for labels in np.s_[:, :55], np.s_[166:, :]:
        places = [np.argwhere(image[labels].min(axis=2) < 200) for image in (ours, plain)]
        for edge in np.min, np.max:
            assert edge(places[0], axis=0) == pytest.approx(edge(places[1], axis=0), abs=2)
