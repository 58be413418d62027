"""The colours and the type that all figures share."""

from functools import cache

from matplotlib.font_manager import FontProperties, fontManager
from rich.cells import cell_len, set_cell_size

from clusterbench.messages import one_line

INK, MUTED, RULE, GRID = "#1c2128", "#57606a", "#8c959f", "#e4e7eb"
PALETTE = [
    "#2f74b5", "#f28522", "#3a9e4a", "#d6353a", "#8e5fc2", "#19b3c4", "#e377c2", "#8c564b",
    "#bcbd22", "#1f3a7a", "#ffc61e", "#0b6b5c", "#a11a5b", "#8fc1ee", "#94d97f", "#ff9d96",
    "#c9b0e6", "#6b7a1e", "#d9a76a", "#56d6b0",
]  # fmt: skip

_CHINESE_FONTS = [
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "PingFang SC",
    "Hiragino Sans GB", "Microsoft YaHei", "SimHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei",
    "Droid Sans Fallback", "Arial Unicode MS",
]  # fmt: skip


@cache
def font(size: float, bold: bool) -> FontProperties:
    installed = {entry.name for entry in fontManager.ttflist}
    family = ["DejaVu Sans", *[name for name in _CHINESE_FONTS if name in installed][:1]]
    return FontProperties(family=family, size=size, weight="bold" if bold else "normal")


def shorten(text: str, room: float, size: float) -> str:
    """Fit `text` into `room` inches at this font size. The middle goes, since ends differ most."""
    text, most = one_line(text), int(room * 72 / (0.56 * size))
    if cell_len(text) <= most:
        return text
    tail = set_cell_size(text[::-1], most // 2)[::-1]
    return f"{set_cell_size(text, most - most // 2 - 1)}…{tail}"
