"""The colours, markers and type that all figures share."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.font_manager import get_font_names

from clusterbench.experiment.config.style import Style, read_matplotlib_style
from clusterbench.messages import say

INK, MUTED, RULE, GRID = "#1c2128", "#57606a", "#8c959f", "#e4e7eb"
PALETTE = [
    "#2f74b5", "#f28522", "#3a9e4a", "#d6353a", "#8e5fc2", "#19b3c4", "#e377c2", "#8c564b",
    "#bcbd22", "#1f3a7a", "#ffc61e", "#0b6b5c", "#a11a5b", "#8fc1ee", "#94d97f", "#ff9d96",
    "#c9b0e6", "#6b7a1e", "#d9a76a", "#56d6b0",
]  # fmt: skip
_MARKERS = "osD^vPX"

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
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "axes3d.xaxis.panecolor": "white",
    "axes3d.yaxis.panecolor": "white",
    "axes3d.zaxis.panecolor": "white",
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.hspace": 0,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.constrained_layout.wspace": 0,
    "figure.labelsize": 7,
    "figure.titlesize": 9,
    "figure.titleweight": "bold",
    "font.size": 8,
    "grid.color": GRID,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.handletextpad": 0.1,
    "lines.linewidth": 1.1,
    "lines.markersize": 5,
    "text.color": INK,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "xtick.labelsize": 7,
    "xtick.major.size": 2.5,
    "ytick.color": RULE,
    "ytick.labelcolor": MUTED,
    "ytick.labelsize": 7,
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
    "savefig.bbox": "standard",
    "savefig.transparent": False,
    "svg.image_inline": True,
    "text.parse_math": False,  # A name such as $x$ stays as the user wrote it.
    "text.usetex": False,
}
"""No style changes these, nor `TEXT_AS_TEXT`."""

Marks = dict[str, dict[str, Any]]
"""By algorithm, its `color` and `marker`, as keywords for matplotlib."""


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
    return {
        name: {"color": PALETTE[index % len(PALETTE)], "marker": _MARKERS[index % len(_MARKERS)]}
        for index, name in enumerate(algorithms)
    }
