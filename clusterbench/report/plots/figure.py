"""A figure with its notes, and saving it for print and for the screen."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from clusterbench.files import atomic_path
from clusterbench.report.plots.style import MUTED, TEXT_AS_TEXT
from clusterbench.report.plots.text import ignoring_missing_glyphs, line_height, wrap

MARGIN = 0.05
"""From the figure's left edge to its headings and notes, in inches."""
TALLEST = 9
"""In inches: about the most that a page holds."""
_SCREEN_DPI, _PRINT_DPI = 220, 300
_NO_DATE = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


class NotedFigure(Figure):
    """Its `notes` are no part of the picture: in print they go into the caption."""

    notes: Sequence[str] = ()

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        # matplotlib reads these settings only as it saves, which a user may do long after `styled`.
        with mpl.rc_context(TEXT_AS_TEXT):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """Notebooks call this to show the figure, which they otherwise do only through pyplot."""
        _with_notes(self, dpi=150).save(png := BytesIO(), "png")
        return png.getvalue()


def new_figure(width: float, height: float, notes: Sequence[str]) -> NotedFigure:
    """The size is in inches."""
    figure = NotedFigure((width, height), _SCREEN_DPI, layout="constrained")
    figure.notes = notes
    return figure


@ignoring_missing_glyphs()
def save_for_print(figure: NotedFigure, path: Path) -> None:
    """As PDF or SVG."""
    # A figure that must shrink to fit a page needs fewer dots, and each panel costs all of them.
    dpi = max(100, round(_PRINT_DPI * min(1, TALLEST / figure.get_figheight())))
    with atomic_path(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:], dpi=dpi, metadata=_NO_DATE[path.suffix])


def save_png(figure: NotedFigure, path: Path) -> float:
    """Returns the inches that the notes add at its foot."""
    # A palette of 256 colours makes the file a third of the size.
    image = _with_notes(figure, _SCREEN_DPI).quantize(method=Image.Quantize.FASTOCTREE)
    # The palette holds averages, which would leave the background a shade off white.
    image.putpalette([255 if level > 251 else level for level in image.getpalette() or []])
    with atomic_path(path) as scratch:
        image.save(scratch, "png", dpi=(_SCREEN_DPI, _SCREEN_DPI))
    return image.height / _SCREEN_DPI - figure.get_figheight()


@ignoring_missing_glyphs()
def _with_notes(figure: NotedFigure, dpi: int) -> Image.Image:
    width, height = figure.get_size_inches()
    lines = [line for note in figure.notes for line in wrap(note, width - 2 * MARGIN, "small")]
    step = line_height("small")
    options: dict[str, Any] = {"size": "small", "color": MUTED, "in_layout": False}
    texts = [
        figure.text(MARGIN / width, -step * number / height, line, **options)
        for number, line in enumerate(lines, 1)
    ]
    whole = Bbox([[0, -step * (len(lines) + 0.6 * bool(lines))], [width, height]])
    figure.savefig(pixels := BytesIO(), format="tiff", dpi=dpi, bbox_inches=whole)
    for text in texts:
        text.remove()
    return Image.open(pixels).convert("RGB")
