import csv
import re
from dataclasses import replace
from html import unescape

import pytest
from markdown_it import MarkdownIt

from clusterbench.report.formats.markdown import to_markdown
from clusterbench.report.formats.terminal import print_table
from clusterbench.report.publish import write_table
from clusterbench.report.table import Cell, Table
from tests.report.made import AWKWARD_NAMES, results_of, study, table_spec, tables_of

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
