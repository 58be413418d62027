"""An empty figure with notes at its foot, and saving a figure."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from PIL import Image

from clusterbench.files import atomic_path
from clusterbench.report.plots.style import MUTED, styled
from clusterbench.report.plots.text import ignoring_missing_glyphs, wrap

MARGIN = 0.1
"""From the figure's left edge to its headings and notes, in inches."""


class TextFigure(Figure):
    """A figure whose text can be searched and edited in PDF and SVG files.

    matplotlib reads these settings only as it saves, which a user may do long after `styled`.
    """

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with mpl.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none"}):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """Notebooks call this to show the figure, which they otherwise do only through pyplot."""
        self.savefig(png := BytesIO(), format="png", dpi=120)
        return png.getvalue()


def new_figure(width: float, height: float, notes: Sequence[str], dpi: int = 200) -> Figure:
    """The size is in inches, and the notes add to the height."""
    room = 0.96 * width - 2 * MARGIN  # Fitted to the pixels, text comes out up to 3% wider.
    lines = [line for note in notes for line in wrap(note, room, 7)]
    figure = TextFigure((width, height + 0.15 * len(lines)), dpi, layout="constrained")
    figure.supxlabel("\n".join(lines), x=MARGIN / width, ha="left", color=MUTED, linespacing=1.5)
    return figure


def save_png(figure: Figure, path: Path) -> None:
    """With a palette of 256 colours, which makes the file a third of the size."""
    with styled(), ignoring_missing_glyphs():
        figure.savefig(full_colour := BytesIO(), format="tiff")
    image = Image.open(full_colour).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # The palette holds averages, which would leave the background a shade off white.
    image.putpalette([255 if level > 251 else level for level in image.getpalette() or []])
    with atomic_path(path) as scratch:
        image.save(scratch, "png", dpi=(figure.dpi, figure.dpi))
