"""A figure as a LaTeX float, with its title and notes as the caption. It needs only graphicx."""

import re
from collections.abc import Sequence

from clusterbench.report.formats.latex_text import escape

_WIDEST_COLUMN = 3.5


def to_float(picture: str, width: float, title: str, notes: Sequence[str], foot: float = 0) -> str:
    """`picture` is a file's name, and `foot` the inches to cut off it. The first note is the key.

    LaTeX measures the caption first, and shrinks the picture only if the page has no room for it.
    """
    environment = "figure*" if width > _WIDEST_COLUMN else "figure"
    title = escape(re.sub(r"^Figures? \d+( to \d+)?[.:] +", "", title))  # LaTeX numbers it.
    stop = "" if title.endswith((".", "?", "!")) else "."
    label = re.sub(r"[^\w.+-]", "-", picture.rpartition(".")[0], flags=re.ASCII)
    key, *others = map(escape, notes)
    trim = f"trim=0 {foot:.3f}in 0 0,clip," if foot else ""
    lines = [
        rf"\begin{{{environment}}}[tp]",
        r"\sbox0{\begin{minipage}{\linewidth}",
        rf"\caption[{{{title}}}]{{{title}{stop} {key}}}\label{{fig:{label}}}",
        *([r"\smallskip\fontsize{7}{8}\selectfont\raggedright", *others] if others else []),
        r"\end{minipage}}",
        rf"\edef\figurewidth{{\ifdim\linewidth<{width:g}in \the\linewidth\else {width:g}in\fi}}",
        r"\edef\figureheight{\the\dimexpr\textheight-\ht0-\dp0-3\baselineskip}",
        # The picture is beside this file, from whichever folder that is input.
        r"\edef\figurefolder{\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi}",
        rf"\centerline{{\includegraphics[{trim}width=\figurewidth,height=\figureheight,"
        rf"keepaspectratio]{{\figurefolder {picture}}}}}",
        r"\smallskip\centerline{\usebox0}",
        rf"\end{{{environment}}}",
    ]
    text = "\n".join(lines) + "\n"
    needs = "" if text.isascii() else ", and XeLaTeX with a font for the text outside Latin script"
    return f"% Needs \\usepackage{{graphicx}}{needs}.\n{text}"
