"""The colours, markers and type that all figures share."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.font_manager import get_font_names
from matplotlib.rcsetup import cycler

from clusterbench.experiment.config.style import Style, read_matplotlib_style
from clusterbench.messages import say

INK, MUTED, RULE, GRID = "#1c2128", "#57606a", "#8c959f", "#e4e7eb"
PALETTE = [
    "#1b4f9c", "#f0a01e", "#00967a", "#a3211b", "#8fd0f5", "#3d1152", "#d377b0", "#b5d478",
    "#a678f2", "#780d3b", "#c4784a", "#2b1c96", "#59e3a6", "#e33b69", "#0d5978", "#d4590d",
    "#a696e3", "#0d59d4", "#c4a678", "#0d692b",
]  # fmt: skip
"""Chosen to lie far apart with red-green colour blindness too, the first ones most of all. Each
differs in lightness from the next, for grey print."""
MARKERS = "os^DvPX<>*phd"

_CHINESE_FONTS = [
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "PingFang SC",
    "Hiragino Sans GB", "Microsoft YaHei", "SimHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei",
    "Droid Sans Fallback", "Arial Unicode MS",
]  # fmt: skip

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": RULE,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.titlesize": "medium",
    "axes.titley": 1.0,
    "axes3d.xaxis.panecolor": "white",
    "axes3d.yaxis.panecolor": "white",
    "axes3d.zaxis.panecolor": "white",
    "figure.constrained_layout.h_pad": 0.04,
    "figure.constrained_layout.hspace": 0,
    "figure.constrained_layout.w_pad": 0.05,
    "figure.constrained_layout.wspace": 0,
    "figure.titlesize": "medium",
    "figure.titleweight": "bold",
    "font.size": 8,
    "grid.color": GRID,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 1.9,
    "legend.handletextpad": 0.3,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.1,
    "lines.markeredgewidth": 0.7,
    "lines.markersize": 4,
    "text.color": INK,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "xtick.labelsize": "small",
    "xtick.major.size": 2.5,
    "ytick.color": RULE,
    "ytick.labelcolor": MUTED,
    "ytick.labelsize": "small",
    "ytick.major.size": 2.5,
}

TEXT_AS_TEXT: dict[Any, Any] = {
    "pdf.fonttype": 42,  # Publishers refuse Type 3.
    "pdf.use14corefonts": False,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "clusterbench",  # Otherwise an SVG's ids are random.
}
_FIXED = {
    "axes.formatter.use_mathtext": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
    "savefig.transparent": False,
    "svg.image_inline": True,
    "text.parse_math": False,  # A name such as $x$ stays as the user wrote it.
    "text.usetex": False,
}
"""No style changes these, nor `TEXT_AS_TEXT`."""

Marks = dict[str, dict[str, Any]]
"""By algorithm, its colour and marker, as keywords for matplotlib."""


def styled(style: Style | None = None) -> AbstractContextManager[None]:
    """Figures are built and saved in this block, which sets the user's matplotlibrc aside."""
    own = read_matplotlib_style(Path(style.matplotlib)) if style and style.matplotlib else {}
    settings = {**_STYLE, **own, **TEXT_AS_TEXT, **_FIXED}
    return matplotlib.style.context({**settings, "font.family": _fonts(own)}, after_reset=True)


def _fonts(own: dict[str, Any]) -> list[str]:
    """The style's font, by its own name, and then those for the characters that it lacks."""
    installed = set(get_font_names())
    defaults: Any = matplotlib.rcParamsDefault
    wanted = [
        name
        for family in own.get("font.family", ["sans-serif"])
        for name in own.get(f"font.{family}", defaults.get(f"font.{family}", [family]))
    ]
    fonts = [name for name in wanted if name in installed][:1]
    if not fonts:
        _say_once(f"The style's font ({', '.join(wanted)}) is not installed; using DejaVu Sans.")
    return [*fonts, "DejaVu Sans", *[name for name in _CHINESE_FONTS if name in installed][:1]]


_say_once = cache(say)


def algorithm_marks(algorithms: Sequence[str]) -> Marks:
    """Given all of an experiment's algorithms, each looks the same in every chart."""
    colours = matplotlib.rcParams["axes.prop_cycle"].by_key().get("color", PALETTE)
    marks = {}
    for index, name in enumerate(algorithms):
        colour, (turn, shape) = colours[index % len(colours)], divmod(index, len(MARKERS))
        # The markers alone tell 26 algorithms apart: the second 13 are hollow.
        face = "white" if turn % 2 else colour
        marks[name] = {"color": colour, "marker": MARKERS[shape], "markerfacecolor": face}
    return marks
