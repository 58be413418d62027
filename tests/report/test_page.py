import re
from html import unescape

from clusterbench.report.figures import FigureFile
from clusterbench.report.page import write_page
from clusterbench.report.record import failures_table
from clusterbench.report.table import Cell, Table
from tests.report.made import AWKWARD_NAMES, make_results, results_of, run, statistics_of, tables_of


def write(results, folder, figures=(), claims=None):
    page = write_page(results, tables_of(results), statistics_of(results), figures, claims, folder)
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
    headings = ["Claims", "Tables", "Figures", "Statistics", "Failures", "Provenance"]
    assert re.findall("<h2.*?>(.*)</h2>", html) == re.findall("(?m)^## (.*)", readme) == headings


def test_an_experiment_without_any_result_still_has_a_page(tmp_path):
    html, _ = write(results_of("cost", {"d": {"a": "unavailable", "b": "unavailable"}}), tmp_path)
    assert "2 runs gave no result" in html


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
