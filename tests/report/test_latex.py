"""Tables and the paper, under real pdflatex."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from clusterbench.report.formats.latex import to_latex
from clusterbench.report.publish import compose, write_files, write_table
from clusterbench.report.table import Cell, Table
from tests.report.made import AWKWARD_NAMES, plot_spec, results_of, study, table_spec, tables_of

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext",
)
CLASSES = {"article": "", "IEEEtran": "", "acmart": "sigconf", "llncs": ""}


def run(folder, *command):
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.returncode == 0, done.stdout[-3000:]
    return done.stdout


def typeset(folder, source):
    """The text of the pages, off which nothing may run."""
    options = "-interaction=nonstopmode", "-halt-on-error", "-jobname=out"
    log = run(folder, "pdflatex", *options, source)
    assert not re.search("Overfull|too large", log), log[-3000:]
    return run(folder, "pdftotext", "-layout", "out.pdf", "-")


def in_own_paper(folder, *tables):
    (folder / "results").mkdir()
    inputs = [
        rf"\input{{results/{write_table(one, folder / 'results')[2].name}}}" for one in tables
    ]
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    return typeset(folder, start + "".join(inputs) + r"\end{document}")


def publish(results, folder, **fields):
    results = replace(results, runs=results.runs.assign(clusters=3), **fields)
    write_files(compose(results, []), folder)


def suite_like(n_datasets, **fields):
    """With the suite's longest name, and some negative scores."""
    rng = np.random.default_rng(0)
    algorithms = ["Mine", "hdbscan", "spectral", "gmm", "Genie"]
    algorithms += ["dbscan", "PAM", "Published", "kmeans++", "ward"]
    values = {
        f"other/chameleon_t7_{d + 10}k": {
            name: list(rng.uniform(-0.2 * (a % 2), 1, 2)) for a, name in enumerate(algorithms)
        }
        for d in range(n_datasets)
    }
    return results_of("ari", values, **fields)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    results = suite_like(73)
    names = results.dataset_names
    tables = [
        table_spec(results, name="short", title="Short", datasets=names[:35]),
        table_spec(results, name="long", title="Long"),
        table_spec(results, name="data", kind="datasets"),
    ]
    plots = [plot_spec(results, kind="critical-difference", metric="ari", title="Ranked")]
    path = tmp_path_factory.mktemp("paper") / "results"
    path.mkdir()
    publish(results, path, tables=tables, plots=plots, methods={"ward": "ward"})
    return path


@needs_latex
@pytest.mark.parametrize("name", CLASSES)
def test_the_paper_compiles_and_35_sets_are_one_float(folder, name):
    if subprocess.run(["kpsewhich", f"{name}.cls"], capture_output=True).returncode:
        pytest.skip(f"needs {name}.cls")
    source = rf"\def\paperclass{{{name}}}\def\paperoptions{{{CLASSES[name]}}}\input{{paper}}"
    (folder / "out.aux").unlink(missing_ok=True)
    text = re.sub(r"\s", "", typeset(folder, source)).lower()
    assert "short" in text and "short(continued)" not in text
    assert text.count("mineloses") == 2 and "ranked" in text


@needs_latex
def test_a_table_and_a_figure_go_into_a_paper_in_another_folder(folder):
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    inputs = r"\input{results/short}\input{results/p.figure.tex}"
    text = typeset(folder.parent, start + inputs + r"\end{document}")
    assert "Table 1: Short" in text and "Figure 1: Ranked" in text


@needs_latex
def test_35_sets_are_one_float_with_only_booktabs_and_the_notes_follow_the_sd(tmp_path):
    text = in_own_paper(tmp_path, tables_of(suite_like(35))[1])
    assert "continued" not in text and "±" not in text and "Mean over 2 runs" in text


@needs_latex
def test_what_goes_on_over_floats_has_every_value_once_and_names_its_group(tmp_path):
    rows = [
        [Cell(f"g{r // 100}"), Cell(f"r{r}"), *(Cell(f"{r}.{c:02} ± 9999", r) for c in range(12))]
        for r in range(130)
    ]
    table = Table("t", "Large", list("GRabcdefghijkl"), rows, ["The end."], keys=2)
    text = in_own_paper(tmp_path, table)
    values = [f"{r}.{c:02}" for r in range(130) for c in range(12)]
    assert sorted(re.findall(r"\d+\.\d\d", text)) == sorted(values)
    assert text.count("±") == len(values) and text.count("The end.") == 1
    floats = text.split("Table 1: Large")[1:]
    assert len(floats) > 3 and all(re.search(r"g\d", one) for one in floats)


@needs_latex
def test_wide_numbers_and_prose_fit_and_names_stay_text(tmp_path):
    results = study(seeds=3)
    wide = table_spec(results, baselines=["kmeans", "Ours"], sd=True)
    prose = [[Cell("A claim that takes a good many words to state. " * 3)] * 3] * 20
    names = [*AWKWARD_NAMES, "[1] x", "x--y", "±−×τ†‡§¶µ≤²ᵃ", "Lü Demšar Wałęsa Þór ß", "x" * 150]
    rows = [[Cell(name), Cell(name, bold=True), Cell(name, 1, second=True)] for name in names[:-1]]
    text = in_own_paper(
        tmp_path,
        *tables_of(results),
        *tables_of(replace(results, tables=[wide])),
        Table("prose", "Prose", ["Claim", "Published", "Measured"], prose),
        Table("names", " ".join(names), ["A", "B", "C"], rows, notes=names),
        Table("heads", "Heads", ["A", *names], [[Cell(names[-1]), *[Cell("1", 1)] * len(names)]]),
    ).replace(" ", "")
    for name in "a&b", "50%", "<b>x</b>", "a|b", "$x$", "=1+1", "[1]x", "\\end{x}#", "x--y", "±−×τ":
        assert name in text


@needs_latex
def test_the_paper_compiles_whatever_the_names(tmp_path):
    names = [*AWKWARD_NAMES, "中文"]
    values = {dataset: {name: [i, i + 0.5] for i, name in enumerate(names)} for dataset in names}
    publish(results_of("cost", values), tmp_path, plots=[], title=" ".join(names))
    assert "[U+4E2D]" in typeset(tmp_path, "paper.tex")


def test_chinese_stays_text_and_the_file_says_what_it_needs():
    text = to_latex(Table("t", "T", ["Name"], [[Cell("中文")]]))
    assert "中文" in text and "XeLaTeX" in text.splitlines()[0]


def test_a_shared_unit_moves_to_the_caption():
    same = to_latex(tables_of(results_of("time", {"d": {"a": 0.012, "b": 0.034}}))[1])
    assert "Time (ms)" in same and "12.0 ms" not in same
    mixed = to_latex(tables_of(results_of("time", {"d": {"a": 0.012}, "e": {"a": 34}}))[1])
    assert "12.0 ms" in mixed and "34.0 s" in mixed
