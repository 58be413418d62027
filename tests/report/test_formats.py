import csv
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape

import pytest
from markdown_it import MarkdownIt

from clusterbench.report.formats.latex import to_latex
from clusterbench.report.formats.markdown import to_markdown
from clusterbench.report.formats.terminal import print_table
from clusterbench.report.publish import write_table
from clusterbench.report.table import Cell, Table
from tests.report.made import AWKWARD_NAMES, results_of, statistics_of, study, table_spec, tables_of

NAMES = [*AWKWARD_NAMES, "中文", "[1] x", "- x", "1. x", "&amp;", ":smile:", "@x"]


def table_of_names(names):
    rows = [[Cell(name), Cell(name, bold=True)] for name in names]
    return Table("names", " ".join(names), ["Name", "Bold"], rows, notes=names)


def test_names_stay_text_in_markdown():
    html = MarkdownIt("commonmark").enable("table").render(to_markdown(table_of_names(NAMES)))
    for pattern in "<td>([^<]*)</td>", "<strong>([^<]*)</strong>", "<li>([^<]*)</li>":
        assert [unescape(text) for text in re.findall(pattern, html)][-len(NAMES) :] == NAMES
    assert r"\$x\$" in to_markdown(table_of_names(NAMES))


def test_names_stay_text_in_the_terminal(capsys):
    print_table(table_of_names([*NAMES, "a\x1b[2Jb"]))
    out = capsys.readouterr().out
    assert all(out.count(name) >= 4 for name in NAMES)
    assert "\x1b" not in out


def test_csv_has_full_precision_and_no_formulas(tmp_path):
    values = {"=1+1": {"@a": [-1 / 3, -2 / 3], "中文": "error"}}
    results = results_of("ari", values)
    paths = write_table(tables_of(replace(results, tables=[table_spec(results)]))[0], tmp_path)
    assert [path.name for path in paths] == ["t.md", "t.csv", "t.tex"]
    (row,) = csv.DictReader(paths[1].read_text(encoding="utf-8").splitlines())
    assert row["Data set"] == "'=1+1"
    assert (row["'@a mean"], row["'@a runs"], row["中文 mean"]) == ("-0.5", "2", "")
    assert float(row["'@a sd"]) == pytest.approx(2**0.5 / 6, rel=1e-14)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_no_number_is_cut_or_wrapped_in_80_columns(capsys, monkeypatch, is_terminal):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("rich.console.Console.is_terminal", is_terminal)
    table = tables_of(study(seeds=3))[1]
    print_table(table)
    out = re.sub("\x1b.*?m", "", capsys.readouterr().out)
    assert all(cell.text + "*" * cell.bold in out for row in table.rows for cell in row)
    assert (max(map(len, out.splitlines())) <= 80) == is_terminal


def test_chinese_stays_text_in_latex_and_the_file_says_what_it_needs():
    text = to_latex(table_of_names(["中文"]))
    assert "中文" in text and "XeLaTeX" in text.splitlines()[0]


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex with booktabs, and pdftotext",
)
def test_latex_compiles_fits_the_page_and_keeps_the_text(tmp_path):
    results = study(seeds=3)
    wide = table_spec(results, baselines=["kmeans", "Ours"])
    prose = [[Cell("A claim that takes a good many words to state. " * 3)] * 3] * 20
    tables = [
        *tables_of(results),
        *tables_of(replace(results, tables=[wide])),
        *statistics_of(results),
        Table("prose", "Prose", ["Claim", "Published", "Measured"], prose),
        table_of_names([*AWKWARD_NAMES, "[1] x", "x--y", "±−×τ†‡§¶µ≤²", "Lü Demšar Wałęsa Þór ß"]),
    ]
    inputs = "".join(f"\\input{{{write_table(table, tmp_path)[2].stem}}}\n" for table in tables)
    (tmp_path / "paper.tex").write_text(
        f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}{inputs}\\end{{document}}"
    )

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace"
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    log = run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
    assert "Overfull" not in log and "too large" not in log
    text = run("pdftotext", "paper.pdf", "-").replace(" ", "")
    for name in (
        "a&b",
        "50%",
        "<b>x</b>",
        "a|b",
        "$x$",
        "=1+1",
        "[1]x",
        "\\end{x}#",
        "x--y",
        "±−×τ†",
    ):
        assert name in text


def test_a_long_latex_table_goes_on_over_pages_with_every_row_once():
    text = to_latex(Table("t", "Long", ["Name"], [[Cell(f"row{i}")] for i in range(100)]))
    assert re.findall(r"row(\d+)", text) == [str(i) for i in range(100)]
    assert text.count(r"\begin{table}") == text.count(r"\midrule") == 3
