"""Tables for a paper. They need booktabs and nothing else."""

import re

from clusterbench.report.formats.latex_layout import (
    Block,
    Layout,
    choose_layout,
    heading_of,
    lines_of,
    pages,
)
from clusterbench.report.formats.latex_text import escape, escape_number
from clusterbench.report.table import Cell, Table


def to_latex(table: Table) -> str:
    layout = choose_layout(table)
    # LaTeX numbers the table itself.
    caption = escape(re.sub(r"^Table \d+[.:] +", "", table.title))
    label = re.sub(r"[^\w.+-]", "-", table.name, flags=re.ASCII)
    floats = list(pages(table, layout))
    lines = []
    for number, blocks in enumerate(floats, 1):
        lines += [r"\begin{table}[htbp]", r"\centering"]
        if number == 1:
            lines.append(rf"\caption{{{caption}}}\label{{tab:{label}}}")
        else:
            lines.append(rf"\addtocounter{{table}}{{-1}}\caption[]{{{caption} (continued)}}")
        lines.append(rf"\smallskip\{layout.size}\setlength{{\tabcolsep}}{{{layout.gutter // 2}pt}}")
        lines.append("\n\\par\\medskip\n".join(_tabular(table, block, layout) for block in blocks))
        if number == len(floats) and (notes := table.all_notes()):
            lines.append(r"\par\smallskip\parbox{\linewidth}{\scriptsize\raggedright")
            lines += [*map(escape, notes), "}"]
        lines.append(r"\end{table}")
    text = "\n".join(lines) + "\n"
    needs = "" if text.isascii() else ", and XeLaTeX with a font for the text outside Latin script"
    return f"% Needs \\usepackage{{booktabs}}{needs}.\n{text}"


def _tabular(table: Table, block: Block, layout: Layout) -> str:
    part, groups = block
    sides = {i: "r" if table.is_numeric(i) else "l" for i in part}

    def content(cell: Cell, column: int) -> str:
        lines = [
            *map(escape if cell.value is None else escape_number, lines_of(cell, layout.stacked))
        ]
        if cell.bold:
            lines[0] = _bold(lines[0])
        elif cell.second:
            lines[0] = rf"\underline{{{lines[0]}}}"
        lines += [f"({escape(cell.remark)})"] * bool(cell.remark)
        if width := layout.wrapped.get(column):
            return rf"\parbox[t]{{{width:.1f}em}}{{\raggedright {' '.join(lines)}\strut}}"
        return _stack(lines, "t", sides[column])

    headings = [_stack([*map(escape, heading_of(table, i))], "b", sides[i]) for i in part]
    lines = [rf"\begin{{tabular}}{{@{{}}{''.join(sides.values())}@{{}}}}", r"\toprule"]
    lines.append(" & ".join(headings) + r" \\")
    between_rows = " \\addlinespace[2.5pt]\n" if layout.is_airy else "\n"
    for group in groups:
        rows = [" & ".join(content(row[i], i) for i in part) + r" \\" for row in group]
        lines += [r"\midrule", between_rows.join(rows)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _bold(text: str) -> str:
    return rf"\textbf{{\boldmath {text}}}" if "$" in text else rf"\textbf{{{text}}}"


def _stack(lines: list[str], anchor: str, side: str) -> str:
    if len(lines) == 1:
        return lines[0]
    body = r"\\".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"
