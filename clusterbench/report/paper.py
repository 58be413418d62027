"""A LaTeX document of all the tables and figures, and the bibliography that it cites."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.files import write_text
from clusterbench.metrics import METRICS
from clusterbench.report.bibliography import data_subjects, method_subjects, references_for
from clusterbench.report.formats.latex_text import escape_breakable

_CLASS = r"""% Written by clusterbench. To edit it, make a copy.
% For another class, change the two lines below, or name it when you compile:
%   pdflatex '\def\paperclass{IEEEtran}\input{NAME}'
%   pdflatex '\def\paperclass{acmart}\def\paperoptions{sigconf}\input{NAME}'
\providecommand{\paperclass}{article}
\providecommand{\paperoptions}{}
\documentclass[\paperoptions]{\paperclass}
\usepackage{booktabs,graphicx}
% acmart starts its two columns in \maketitle, which this document does not call.
\edef\paperoptions{\paperoptions}\def\acmconference{sigconf}
\ifx\paperoptions\acmconference\AtBeginDocument{\twocolumn}\fi"""


def write_paper(
    results: ScoredRuns, floats: Sequence[Path], has_tests: bool, paper: Path, bibliography: Path
) -> None:
    cited: dict[str, str] = {}

    def citing(text: str, subjects: Iterable[str]) -> str:
        references = references_for(subjects)
        cited.update(references)
        return escape_breakable(text) + rf" \cite{{{','.join(references)}}}" * bool(references)

    sources = [one for info in results.datasets.values() for one in data_subjects(info.data.source)]
    summary = {
        "Algorithms": [
            citing(name, method_subjects(results.methods.get(name, "")))
            for name in results.algorithm_names
        ],
        "Data sets": [citing(f"{len(results.datasets):,} in all", sources)],
        "Metrics": [
            citing(metric.title, [name] * (metric is METRICS.get(name)))
            for name, metric in results.metrics.items()
        ],
        "Tests": [citing("after Demšar", ["statistics"])] if has_tests else [],
    }
    title = escape_breakable(results.title)
    figures = [path for path in floats if path.name.endswith(".figure.tex")]
    body = [
        # Not \maketitle, for which each class wants the authors in a way of its own.
        rf"\title{{{title}}}\section*{{\raggedright {title}}}",
        r"\begin{flushleft}",
        *(rf"\textbf{{{topic}:}} {', '.join(own)}.\par" for topic, own in summary.items() if own),
        r"\end{flushleft}",
        *(rf"\input{{{path.name}}}" for path in floats if path not in figures),
        r"\clearpage",  # Or a figure could come between the parts of a long table.
        *(rf"\extrafloats{{1}}\input{{{path.name}}}" for path in figures),
        r"\clearpage",
    ]
    if cited:
        body += [r"\raggedright", r"\bibliographystyle{plain}"]
        body.append(rf"\bibliography{{{bibliography.stem}}}")
    texts = [*body, *(path.read_text(encoding="utf-8") for path in floats)]
    preamble = [_CLASS.replace("NAME", paper.stem), *_stand_ins("".join(texts))]
    write_text(paper, "\n".join([*preamble, r"\begin{document}", *body, r"\end{document}", ""]))
    write_text(bibliography, "\n".join(cited.values()))


def _stand_ins(text: str) -> list[str]:
    """pdfLaTeX stops at a character that it has no font for, so it gets the code in its place."""
    codes = [f"{ord(one):04X}" for one in sorted(set(text)) if not one.isascii()]
    lines = [rf"  \DeclareUnicodeCharacter{{{code}}}{{[U+{code}]}}" for code in codes]
    advice = "% These characters need XeLaTeX and a font. pdfLaTeX shows their codes."
    return [advice, r"\ifdefined\DeclareUnicodeCharacter", *lines, r"\fi"] if lines else []
