"""Fitting users' text into the room that a figure has. Room is in inches, font sizes in points."""

import math
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath

from clusterbench.messages import one_line

Size = float | str
"""A name such as "small" follows the font size of the user's style."""


@contextmanager
def ignoring_missing_glyphs() -> Iterator[None]:
    """matplotlib draws a box for a character that no font has, and would also warn of each."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@ignoring_missing_glyphs()
def width_of(text: str, size: Size = "medium") -> float:
    measure, font = TextToPath().get_text_width_height_descent, FontProperties(size=size)
    points = max(measure(line, font, False)[0] for line in text.split("\n"))
    return 1.03 * points / 72  # Fitted to the pixels, text comes out up to 3% wider.


def height_of(text: str, size: Size = "medium") -> float:
    return line_height(size) * len(text.splitlines())


def line_height(size: Size = "medium") -> float:
    return 1.3 * FontProperties(size=size).get_size_in_points() / 72


def shorten(text: str, room: float, size: Size) -> str:
    """The middle goes, since names differ most at their ends."""
    short = text = one_line(text)
    while (width := width_of(short, size)) > room:
        end = int((len(short) - 1) * room / width / 2)
        short = f"{text[:end]}…{text[len(text) - end :]}"
    return short


def fold(text: str, room: float, size: Size = "medium") -> str:
    """The whole text, on as many lines as it needs."""
    return "\n".join(wrap(text, room, size))


def wrap(text: str, room: float, size: Size) -> list[str]:
    length = len(text) + 1
    while True:
        lines = textwrap.wrap(one_line(text), length)
        widest = max((width_of(line, size) for line in lines), default=0)
        if widest <= room or length == 1:
            return lines
        length = max(1, min(length - 1, math.ceil(max(map(len, lines)) * room / widest)))
