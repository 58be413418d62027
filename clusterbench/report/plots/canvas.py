"""A sheet to draw on, with notes at its foot, and its PNG file.

It draws straight on matplotlib's renderer: making figures, axes and an artist for each tick would
take several times as long as the drawing. Places are in inches from the top left corner, sizes are
in points, and what is drawn later lies on top.
"""

import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D, IdentityTransform
from numpy.typing import ArrayLike
from PIL import Image

from clusterbench.files import atomic_path
from clusterbench.messages import one_line
from clusterbench.report.plots.style import INK, MUTED, font

POINT = 1 / 72
_NOTE_LINE = 0.15
_ALONG = {"left": 0.0, "center": 0.5, "right": 1.0}
_ABOVE_BASELINE = {"top": 0.76, "letters": 0.38, "center": 0.26, "baseline": 0.0}
"""As shares of the font's size. "letters" is their middle, if none reaches below the baseline."""
_IN_PIXELS = IdentityTransform()
_WHITE = 0xFFFFFFFF


class Panel(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def at(self, shares: ArrayLike) -> np.ndarray:
        """The places of points of the unit square, in which y goes upwards."""
        bottom_left = self.left, self.top + self.height
        return np.multiply(shares, (self.width, -self.height)) + bottom_left


class Canvas:
    def __init__(self, width: float, height: float, dpi: int) -> None:
        self.width, self.height, self.dpi = width, height, dpi
        self._agg: Any = RendererAgg(int(width * dpi + 1e-8), int(height * dpi + 1e-8), dpi)
        self.pixels = np.asarray(self._agg.buffer_rgba()).view(np.uint32)[..., 0]
        self.pixels[:] = _WHITE
        self._widths: dict[tuple[str, float, bool], float] = {}

    def write(
        self,
        place: ArrayLike,
        text: str,
        size: float = 8,
        colour: str = INK,
        ha: str = "left",
        va: str = "letters",
        angle: float = 0,
        bold: bool = False,
    ) -> None:
        """`ha` and `va` say which point of the text, before it is turned, is at `place`."""
        if not text:
            return
        back = _ALONG[ha] and _ALONG[ha] * self.measure(text, size, bold) * self.dpi
        down = _ABOVE_BASELINE[va] * size * POINT * self.dpi
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        x, y = self._to_pixels(place) - (back * cos - down * sin, back * sin + down * cos)
        self._agg.draw_text(
            self._pen(colour), x, len(self.pixels) - y, text, font(size, bold), angle
        )

    def measure(self, text: str, size: float, bold: bool = False) -> float:
        """The width of a text, in inches."""
        if (key := (text, size, bold)) not in self._widths:
            pixels, _, _ = self._agg.get_text_width_height_descent(text, font(size, bold), False)
            self._widths[key] = pixels / self.dpi
        return self._widths[key]

    def line(self, places: ArrayLike, width: float, colour: str, cap: str = "projecting") -> None:
        """It breaks at a place that is not finite."""
        pen = self._pen(colour, width)
        pen.set_capstyle(cap)
        self._agg.draw_path(pen, Outline(self._to_pixels(places)), _IN_PIXELS)

    def fill(self, corners: ArrayLike, colour: str, alpha: float = 1) -> None:
        outline = Outline(self._to_pixels(corners))
        self._agg.draw_path(self._pen(colour), outline, _IN_PIXELS, to_rgba(colour, alpha))

    def mark(
        self,
        places: ArrayLike,
        marker: Any,
        colour: Any,
        size: float,
        rim: float = 1,
        rim_colour: Any = None,
        alpha: float = 1,
    ) -> None:
        style: Any = MarkerStyle(marker)
        pixels = size * POINT * self.dpi
        pen = self._pen(to_rgba(colour if rim_colour is None else rim_colour, alpha), rim)
        pen.set_joinstyle(style.get_joinstyle())
        pen.set_snap(pixels >= style.get_snap_threshold())
        shape = style.get_path(), style.get_transform().scale(pixels)
        centres = Outline(self._to_pixels(places).reshape(-1, 2))
        self._agg.draw_markers(pen, *shape, centres, _IN_PIXELS, to_rgba(colour, alpha))

    def scatter(self, places: np.ndarray, colours: np.ndarray, size: float) -> None:
        """Dots, each in its own RGBA colour."""
        scale = Affine2D().scale(size / 2 * POINT * self.dpi)
        shapes = scale, [Outline.unit_circle()], np.empty((0, 3, 3))
        no_rims = np.empty((0, 4)), [0], [(0, None)]
        self._agg.draw_path_collection(
            self._pen(INK), *shapes, self._to_pixels(places), _IN_PIXELS, colours, *no_rims,
            [True], [None], "screen",
        )  # fmt: skip

    def paste(self, bottom_left: ArrayLike, image: np.ndarray) -> None:
        """The image is of RGBA bytes, with its bottom row first."""
        self._agg.draw_image(self._pen(INK), *np.round(self._to_pixels(bottom_left)), image)

    def _pen(self, colour: Any, width: float = 0) -> Any:
        pen = self._agg.new_gc()
        pen.set_foreground(colour)
        pen.set_linewidth(width)
        return pen

    def _to_pixels(self, places: ArrayLike) -> np.ndarray:
        return np.multiply(places, (self.dpi, -self.dpi)) + np.array([0, self.height * self.dpi])


@contextmanager
def picture(
    path: Path, width: float, height: float, notes: Sequence[str], dpi: int
) -> Iterator[Canvas]:
    """Yield a canvas, and save it as a PNG. The user's matplotlib settings play no part."""
    lines = [line for note in notes for line in textwrap.wrap(one_line(note), int(width * 17))]
    defaults: Any = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    with mpl.rc_context(defaults), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = Canvas(width, height + _NOTE_LINE * len(lines) + 0.08, dpi)
        for index, line in enumerate(lines):
            canvas.write((0.12, height + _NOTE_LINE * (index + 0.5)), line, 7, MUTED)
        yield canvas
    with atomic_path(path) as scratch:
        _with_palette(canvas.pixels).save(scratch, "png", dpi=(dpi, dpi))


def _with_palette(pixels: np.ndarray) -> Image.Image:
    """The file is then a third of the size. White, which is most of a figure, needs no search."""
    inked = pixels != _WHITE
    ink = Image.fromarray(pixels[inked].view(np.uint8).reshape(1, -1, 4)).convert("RGB")
    ink = ink.quantize(255, Image.Quantize.FASTOCTREE)
    indices = np.zeros(pixels.shape, np.uint8)
    indices[inked] = np.asarray(ink)[0] + 1
    image = Image.fromarray(indices)
    image.putpalette([255, 255, 255, *(ink.getpalette() or [])[: 3 * 255]])
    return image
