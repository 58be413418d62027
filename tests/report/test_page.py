import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest

from clusterbench.analysis.summary import summarise
from clusterbench.report.figures import FigureFile
from clusterbench.report.leaderboard import build_leaderboard
from clusterbench.report.page import write_page
from clusterbench.report.record import failures_table
from clusterbench.report.table import Cell, Table
from tests.report.made import AWKWARD_NAMES, make_results, results_of, run, statistics_of, tables_of


def write(results, folder, figures=(), claims=None):
    board = build_leaderboard(results, summarise(results), "leaderboard")
    tables, statistics = tables_of(results), statistics_of(results)
    page = write_page(results, board, tables, statistics, figures, claims, folder)
    return page.read_text(encoding="utf-8"), (folder / "README.md").read_text(encoding="utf-8")


def test_the_page_holds_everything_as_text_and_needs_no_other_file(tmp_path):
    names = [*AWKWARD_NAMES, "中文"]
    row = {name: [1.0, 2.0, "<b>oops"] for name in names}
    results = results_of("cost", {"d": row, "e": row}, title="<b>Title")
    figure = FigureFile(tmp_path / "a+b.png", '"><b>')
    figure.path.write_bytes(b"png")
    claims = Table("claims", "Claims", ["Claim"], [[Cell("<b>It is faster")]])
    html, readme = write(results, tmp_path, [figure], claims)

    assert "<b>" not in html and not re.search(r"(?<!\\)<b>", readme)
    for text in *names, "It is faster", "it gave <b>oops", "0 to 29", results.datasets["e"].digest:
        assert text in unescape(html) and text.replace("\\", "") in readme.replace("\\", "")
    assert all(link.startswith(("#", "data:")) for link in re.findall('(?:src|href)="(.*?)"', html))
    assert "base64,cG5n" in html and "](a%2Bb.png)" in readme
    headings = [
        "Leaderboard",
        "Claims",
        "Tables",
        "Figures",
        "Statistics",
        "Failures",
        "Provenance",
    ]
    assert re.findall("<h2.*?>(.*)</h2>", html) == re.findall("(?m)^## (.*)", readme) == headings


def test_an_experiment_without_any_result_still_has_a_page(tmp_path):
    html, _ = write(results_of("cost", {"d": {"a": "unavailable", "b": "unavailable"}}), tmp_path)
    assert "2 runs gave no result" in html


def test_the_verdicts_are_counted_above_the_leaderboard(tmp_path):
    rows = [[Cell("x"), Cell(one)] for one in ("reproduced", "not reproduced", "reproduced")]
    claims = Table("claims", "Claims", ["Claim", "Verdict"], rows)
    for text in write(results_of("cost", {"d": {"a": 1.0, "b": 2.0}}), tmp_path, claims=claims):
        assert text.index("3 claims: 2 reproduced, 1 not reproduced.") < text.index("ranked by")


CLICKS = """<script>
const table = document.querySelector("table"), seen = [];
for (const column of [1, 1, 1, 0]) {
  table.querySelectorAll("button")[column].click();
  seen.push([...table.rows].slice(1).map((row) => row.cells[0].textContent).join(" "));
}
document.body.textContent = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_click_sorts_by_value_and_leaves_gaps_and_closing_rows_last(tmp_path):
    times = {"s10": ("2 s", 2), "s2": ("–", float("nan")), "s3": ("9 ms", 0.009)}
    times["s1"] = "∞", float("inf")
    rows = [[Cell(name), Cell(*time)] for name, time in times.items()]
    table = Table("t", "T", ["Set", "Time"], rows, footer=[[Cell("Mean"), Cell("1 s", 1)]])
    page = write_page(results_of("cost", {"d": {"a": 1.0}}), None, [table], [], [], None, tmp_path)
    page.write_text(page.read_text(encoding="utf-8") + CLICKS, encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}/profile", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60, check=True)
    assert json.loads(re.search("<body>(.*)</body>", dom.stdout, re.DOTALL)[1]) == [
        "s3 s10 s1 s2 Mean",
        "s1 s10 s3 s2 Mean",
        "s10 s2 s3 s1 Mean",
        "s1 s2 s3 s10 Mean",
    ]


def test_failures_are_grouped():
    rows = [run("d", "a", seed=seed, status="error", message="same") for seed in range(30)]
    rows += [run("d", "b", seed=seed, status="error", message=f"at {seed}") for seed in range(30)]
    rows += [run("e", name, status="unavailable", message="no file") for name in "ab"]
    table = failures_table(make_results(rows, ["cost"]))
    assert [(row[1].text, row[3].value) for row in table.rows] == [
        ("a", 30),
        *[("b", 1)] * 3,
        ("all", 2),
    ]
    assert table.notes[0].startswith("27 more")
