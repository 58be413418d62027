"""Figures as they go into a paper."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from clusterbench.errors import InputError
from clusterbench.experiment.config.load import load_experiment
from clusterbench.experiment.config.schema import Config
from clusterbench.experiment.config.style import Style
from clusterbench.experiment.plan import make_plan
from clusterbench.report.figures import possible_figure_files
from tests.report.made import AWKWARD_NAMES, figures_of, results_of, study
from tests.report.test_figures import build, with_plot

CONFIG = "datasets: [iris]\nalgorithms: [kmeans]\n"


def test_files_are_the_same_each_time_and_notes_go_into_the_caption(tmp_path):
    style = Style(formats=["pdf", "svg"], width="column")
    results = with_plot(replace(study(1, ("a", "b"), 2), style=style, notes={"a": "A stand-in."}))
    (first,), (second,) = (figures_of(results, tmp_path / name) for name in "12")
    files = {path.name: path.read_bytes() for path in first.files}
    assert files == {path.name: path.read_bytes() for path in second.files}
    assert list(files) == ["p.png", "p.pdf", "p.svg", "p.figure.tex"]
    assert b"/MediaBox [ 0 0 237.6 " in files["p.pdf"] and b"Date" not in files["p.pdf"]
    assert b"stand-in" in files["p.figure.tex"] and b"stand-in" not in files["p.svg"]
    assert rb"\begin{figure}" in files["p.figure.tex"]


def test_many_data_sets_get_overviews_whose_names_are_known_beforehand(tmp_path):
    figures = figures_of(study(13, ("a", "b"), 1), tmp_path)
    assert [one.kind for one in figures] == ["heatmap", "gallery", *["critical-difference"] * 2]
    assert figures[-1].metric == "ari"
    config = Config(datasets=["iris"], algorithms=["kmeans"], metrics=["cost", "time", "ari"])
    assert {path.name for path in tmp_path.iterdir()} <= set(possible_figure_files(config))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(("columns", "formats"), [("onecolumn", "pdf"), ("twocolumn", "png")])
def test_a_float_fits_the_page(columns, formats, tmp_path):
    values = {f"d{i}": dict.fromkeys(AWKWARD_NAMES[:2], i / 99) for i in range(99)}
    notes = {AWKWARD_NAMES[0]: " ".join(AWKWARD_NAMES * 20)}
    results = results_of("ari", values, notes=notes, style=Style(formats=formats, width="page"))
    fields = {"kind": "heatmap", "name": "a_1.b+c", "title": " ".join(AWKWARD_NAMES)}
    (figure,) = figures_of(with_plot(results, **fields), tmp_path)
    (tmp_path / "main.tex").write_text(
        rf"\documentclass[{columns}]{{article}}\usepackage{{graphicx}}"
        rf"\begin{{document}}Text\input{{{figure.latex.name}}}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "main.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log and "too large" not in log


def test_a_users_style_is_an_input_and_cannot_undo_what_print_needs(tmp_path):
    (path := tmp_path / "paper.mplstyle").write_text(
        "\ufefffont.family: serif  # As in the text\r\ntext.usetex: True\npdf.fonttype: 3\n"
        'axes.prop_cycle: cycler(color=["#112233"])\n',
        encoding="utf-8",
    )
    (tmp_path / "a.yaml").write_text(CONFIG + "style: {matplotlib: paper.mplstyle}")
    experiment = load_experiment(tmp_path / "a.yaml")
    assert path in make_plan(experiment, tmp_path).input_files
    results = results_of("ari", {"d": {"a": 1.0}}, style=experiment.config.style)
    assert build(results, kind="spread").axes[0].lines[0].get_color() == "#112233"
    pdf = figures_of(with_plot(results, kind="bars"), tmp_path)[0].for_print[0].read_bytes()
    assert b"DejaVuSerif" in pdf and b"/Type3" not in pdf


@pytest.mark.parametrize(
    ("line", "style", "message"),
    [
        ("style: {matplotlib: absent}", "", "cannot read"),
        ("style: {matplotlib: s}", "\nfont.sise: 9", "s, line 2: .*'font.size'"),
        ("style: {matplotlib: s}", "font.size: big", "s, line 1: .*big"),
        ("style: {matplotlib: s}", "font.size = 9", "s, line 1: should be 'key: value'"),
        ("style: {width: 85mm}", "", "should be column, page, or 2.5 to 20 inches"),
        ("style: {formats: [eps]}", "", "'pdf'"),
        ("plots: [{name: a, kind: curve}]", "", "needs 'x'"),
        ("plots: [{name: a, kind: curve, x: eps}]", "", "must be in a 'grid'"),
        ("plots: [{name: a, kind: bars, metric: [cost, time]}]", "", "for 'kind: curve'"),
    ],
)
def test_a_mistake_is_told_with_its_place(line, style, message, tmp_path):
    (tmp_path / "s").write_text(style)
    (tmp_path / "a.yaml").write_text(CONFIG + line)
    with pytest.raises(InputError, match=rf"a\.yaml\D+3.*{message}"):
        load_experiment(tmp_path / "a.yaml")
