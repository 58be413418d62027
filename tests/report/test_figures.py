import math
import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_hex
from PIL import Image

from clusterbench.analysis.summary import summarise
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.prepare import project
from clusterbench.errors import InputError
from clusterbench.experiment.scored_runs import Labelling
from clusterbench.report.figures import build_figure, list_figures
from clusterbench.report.plots.colours import colour_clusters
from clusterbench.report.plots.numbered import numbered_figure
from tests.report.made import (
    AWKWARD_NAMES,
    blobs,
    figures_of,
    make_results,
    plot_spec,
    results_of,
    run,
    study,
)

KINDS = [
"clusters", "gallery", "bars", "spread", "heatmap", "cost-time", "by-k", "critical-difference",
]  # fmt: skip
GREY = "#b4b8bd"

pytestmark = pytest.mark.filterwarnings("error", "ignore:Glyph .* missing from font")


def with_plot(results, **fields):
    return replace(results, plots=[plot_spec(results, **fields)])


def build(results, **fields):
    return build_figure(with_plot(results, **fields), summarise(results), "p")


def clusters_of(data, labels=None, start=None, **fields):
    """The figure of one algorithm's clusters, which are the classes unless `labels` are given."""
    labelling = Labelling(data.classes if labels is None else labels, start)
    results = make_results([run("d", "a", cost=1)], ["cost"], {"d": data})
    return build(replace(results, labelling=lambda _: labelling), **fields)


def saved(figure, format):
    figure.savefig(file := BytesIO(), format=format)
    return file.getvalue()


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def texts(figure):
    """As an SVG file holds them. Text that was read as mathematics would be in pieces."""
    svg = ElementTree.fromstring(saved(figure, "svg"))
    return [element.text or "" for element in svg.findall(".//{*}text")]


def dot_colours(axes):
    colours, counts = np.unique(axes.collections[0].get_facecolor(), axis=0, return_counts=True)
    return dict(zip(map(to_hex, colours), counts, strict=True))


def marks(axes, marker):
    (line,) = [line for line in axes.lines if line.get_marker() == marker]
    return np.array(line.get_data_3d()).T if axes.name == "3d" else line.get_xydata()


@pytest.mark.parametrize("kind", KINDS)
def test_names_stay_text_and_notes_follow_them(kind):
    names = [*AWKWARD_NAMES[:5], "_中文"]
    rows = [
        run(dataset, name, cost=1 + i, time=0.1)
        for dataset in ("$a$", "b")
        for i, name in enumerate(names)
    ]
    results = make_results(rows, ["cost", "time"], notes={"a|b": r"$\\nonsense$"})
    figure = build(results, kind=kind)
    written = texts(figure)
    assert all(any(text.startswith(name) for text in written) for name in names)
    assert r"†a|b: $\\nonsense$" in figure.notes


@pytest.mark.parametrize("kind", ["clusters", "gallery", "bars", "heatmap", "critical-difference"])
def test_long_names_and_notes_stay_inside_the_figure(kind):
    names = ["W" * 80, "a long name " * 9, "c"]
    values = {dataset: dict.fromkeys(names, 1.0) for dataset in ("M" * 90, "e")}
    figure = build(results_of("cost", values, notes={"c": "WIDE WORDS " * 40}), kind=kind)
    figure.draw_without_rendering()
    assert all(name.replace(" ", "") in "".join(texts(figure)).replace(" ", "") for name in names)
    drawn = figure.get_tightbbox()
    assert all(figure.bbox_inches.contains(*corner) for corner in drawn.corners())


@pytest.mark.parametrize(
    "fields", [{"kind": "cost-time"}, {"kind": "critical-difference"}, {}, {"dimensions": 3}]
)
def test_the_users_settings_are_neither_used_nor_changed(fields, tmp_path):
    results = with_plot(study(2, ("a", "b"), seeds=2), **fields)
    plain = figures_of(results, tmp_path)[0].path.read_bytes()
    own = {"font.size": 30, "text.usetex": True, "savefig.bbox": "tight", "axes.grid": True}
    with mpl.rc_context(own):
        before = mpl.rcParams.copy()
        assert figures_of(results, tmp_path)[0].path.read_bytes() == plain
        assert texts(build_figure(results, summarise(results), "p"))
        assert dict.items(mpl.rcParams) == dict.items(before)


@pytest.mark.parametrize("kind", KINDS)
def test_gaps_and_odd_values_are_drawn_around(kind, tmp_path):
    rows = [run("gone", name, None, status="unavailable") for name in "ab"]
    rows += [run("half", "a", status="error"), run("half", "b", cost=0.0, time=1e-5, ch=math.inf)]
    rows += [run(dataset, name, cost=5.0, time=1.0, ch=2.0) for dataset in "de" for name in "ab"]
    results = make_results(rows, ["cost", "time", "ch"])
    written = texts(build(results, kind=kind, metric="ch"))
    assert ("failed" in written) == (kind in ("clusters", "gallery", "bars"))
    assert figures_of(with_plot(results, kind=kind, datasets=["gone"]), tmp_path) == []


@pytest.mark.parametrize("kind", ["bars", "spread", "cost-time", "by-k"])
@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_a_chart_fits_costs_of_any_size(kind, size):
    rows = [run("d", "a", seed=seed, cost=size * (2 + seed), time=0.1) for seed in range(3)]
    figure = build(make_results(rows, ["cost", "time"]), kind=kind)
    figure.draw_without_rendering()
    low, high = figure.axes[0].get_ylim()
    assert 0 <= low < 3 * size < high < 5 * size
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    numbers = [float(label.replace("−", "-")) for label in labels]
    assert numbers == pytest.approx(figure.axes[0].get_yticks(), rel=1e-9, abs=0)


def test_rounding_noise_is_not_magnified():
    figure = build(results_of("cost", {"d": {"a": 100.0, "b": 100 + 1e-9}}), kind="spread")
    assert figure.axes[0].get_ylim() == pytest.approx((95, 105))


def test_charts_show_the_means_and_the_sds():
    costs = {"a": [1.0, 2.0, 3.0], "b": [4.0, 7.0, 10.0]}
    rows = [
        run("d", name, k, seed, cost=cost * k, time=0.001 if name == "a" else 2.0)
        for k in (1, 2)
        for name in costs
        for seed, cost in enumerate(costs[name])
    ]
    results = make_results(rows, ["cost", "time"])
    bars = build(results, kind="bars").axes[0]
    assert [bar.get_height() for bar in bars.patches] == [2, 7]
    assert [list(ends[:, 1]) for ends in bars.collections[0].get_segments()] == [[1, 3], [4, 10]]
    assert list(marks(build(results, kind="spread").axes[0], "s")[:, 1]) == costs["b"]
    assert marks(build(results, kind="by-k").axes[0], "s").tolist() == [[1, 7], [2, 14]]
    cost_time = build(results, kind="cost-time")
    assert marks(cost_time.axes[0], "s").tolist() == [[2, 7]]
    assert {"1 ms", "1 s"} <= set(texts(cost_time))


def test_bars_of_a_metric_without_a_unit_share_their_scale():
    results = results_of("ari", {"d": {"a": 0.9}, "e": {"a": -0.1}})
    first, second = (axes.get_ylim() for axes in build(results, kind="bars", metric="ari").axes)
    assert first == second and first[0] < -0.1 and first[1] > 0.9


def test_the_critical_difference_diagram_joins_what_does_not_differ():
    values = {f"d{i}": {"a": 1.0, "b": 2.0, "c": 3.0} for i in range(8)}
    figure = build(results_of("cost", values), kind="critical-difference")
    assert {"a (1.00)", "b (2.00)", "c (3.00)", "Critical difference 1.17"} <= set(texts(figure))
    bars = [line.get_xdata() for line in figure.axes[0].lines if line.get_linewidth() > 2]
    assert np.round(bars).tolist() == [[1, 2], [2, 3]]


def test_panels_show_the_first_seed_that_all_share():
    results = results_of("cost", {"d": {"a": ["error", 9.0, 1.0], "b": [1.0, 9.0, 1.0], "c": 1.0}})
    asked = []

    def labelling(index):
        asked.append(index)
        return results.labelling(index)

    figure = build(replace(results, labelling=labelling), truth=True, starts=True)
    assert asked == [1, 4, 6]
    data = blobs()
    cost = sum(40 * data.features[data.classes == c].var(axis=0).sum() for c in range(3))
    assert {"True classes", f"Cost {cost:.1f}", "Cost 9.000"} <= set(texts(figure))
    assert "d: 120 rows, k = 3, seed 1." in figure.notes


@pytest.mark.parametrize(("n_features", "dimensions"), [(1, 2), (2, 3), (3, 3), (6, 2), (6, 3)])
def test_clusters_have_colours_and_centres_and_noise_has_neither(n_features, dimensions):
    data = blobs(900, 3, n_features)
    figure = clusters_of(data, np.array([7, 500, -1])[data.classes], dimensions=dimensions)
    assert "Black dots are the centres; small grey points are noise." in figure.notes
    figure.draw_without_rendering()
    colours = dot_colours(figure.axes[0])
    assert list(colours.values()) == [300] * 3 and GREY in colours
    assert marks(figure.axes[0], "o").shape == (2, min(max(n_features, 2), dimensions))


def test_the_references_noise_is_grey_in_the_truth_panel():
    data = blobs()
    figure = clusters_of(replace(data, is_noise=data.classes == 1), np.full(120, -1), truth=True)
    assert [dot_colours(axes)[GREY] for axes in figure.axes] == [40, 120]


def test_axes_name_the_features_or_the_explained_variance():
    def names(data, dimensions):
        axes = clusters_of(data, dimensions=dimensions).axes[0]
        return [axes.get_xlabel(), axes.get_ylabel()]

    assert names(blobs(features=2), 3) == ["x1", "x2"]
    data = blobs(features=5)
    points, shares = project(data.features, 3)
    projected = [f"PC{i} ({share:.1%})" for i, share in enumerate(shares, 1)]
    assert names(data, 3) == projected[:2]
    assert names(Dataset(points, tuple(projected), data.classes), 2) == projected[:2]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_starts_at_the_means_fall_on_the_centres_and_far_ones_are_left_out(dimensions):
    data = blobs(features=5)
    data = replace(data, features=data.features + 1e6)
    means = [data.features[data.classes == c].mean(axis=0) for c in range(3)]
    start = np.array([*means, np.zeros(5)])
    axes = clusters_of(data, start=start, starts=True, dimensions=dimensions).axes[0]
    assert marks(axes, "^") == pytest.approx(marks(axes, "o"), abs=1e-6)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_large_data_keeps_its_outliers_and_saves_small(dimensions):
    data = blobs(200_000, 3, dimensions)
    data.features[:10], data.classes[:10] = np.linspace(50, 100, 10)[:, None], -1
    figure = clusters_of(data, dimensions=dimensions)
    colours = dot_colours(figure.axes[0])
    assert colours[GREY] == 10 and sum(colours.values()) < 25_000
    pdf = saved(figure, "pdf")
    assert len(pdf) < 100_000 and b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert len(saved(figure, "svg")) < 100_000


@pytest.mark.parametrize("size", [1e-300, 1, 1e306])
def test_numbers_stand_on_the_centres_of_data_of_any_size(size):
    data = blobs()
    figure = numbered_figure(data.features * size, ["$x$", "y"], data.classes + 1, "$t$", [])
    assert {"$t$", "1", "2", "3"} <= set(texts(figure))
    (axes,) = figure.axes
    assert axes.get_xlabel().startswith("$x$")
    dots = axes.transLimits.transform(axes.collections[0].get_offsets())
    assert np.ptp(dots, axis=0).max() == pytest.approx(1 / 1.1)
    places = np.array([text.get_position() for text in axes.texts])
    assert places.mean(axis=0) == pytest.approx(np.asarray(dots).mean(axis=0))


def test_the_listed_figures_are_those_that_are_saved(tmp_path):
    results = study(1, ("a", "b"), seeds=2)
    listed = list_figures(results, summarise(results))
    files = figures_of(results, tmp_path)
    assert list(listed) == ["clusters", "cost-time", "spread"]
    assert listed == {file.path.stem: file.title for file in files}
    assert (pixels(files[0].path)[0] == 255).all()


def test_a_usual_figure_can_be_built_though_the_config_asks_for_none():
    results = replace(study(1, ("a", "b"), seeds=2), plots=[])
    summaries = summarise(results)
    assert list_figures(results, summaries) == {}
    assert [axes.get_title() for axes in build_figure(results, summaries, "clusters").axes] == [
        *"ab"
    ]
    assert "set0" in texts(build_figure(results, summaries, "heatmap"))
    with pytest.raises(InputError, match="'clusters'"):
        build_figure(results, summaries, "cluster")
    with pytest.raises(InputError, match="too few results"):
        build_figure(results, summaries, "critical-difference-cost")


def test_a_cluster_keeps_its_colour_and_neighbours_differ_at_k_100():
    centres = np.indices((10, 10)).reshape(2, -1).T / 10
    labels, renamed = np.arange(1000) % 100, np.random.default_rng(0).permutation(100)
    first, second = colour_clusters(
        [labels, renamed[labels]], [centres, centres[np.argsort(renamed)]]
    )
    assert (first == second[renamed]).all()
    touching = np.linalg.norm(centres[:, None] - centres, axis=2) < 0.15
    assert (touching & (first[:, None] == first)).sum() == 100


def test_the_usual_figures_take_no_file_name_from_the_user(tmp_path):
    results = study(3, ("a/b", "A/B"), seeds=2)
    names = {"set0": "../x", "set1": "a/b", "set2": "A/B"}
    runs = results.runs.replace({"dataset": names})
    datasets = {names[name]: info for name, info in results.datasets.items()}
    figures = figures_of(replace(results, runs=runs, datasets=datasets), tmp_path / "out")
    assert set(tmp_path.rglob("*.png")) == {figure.path for figure in figures}
    assert [figure.path.stem for figure in figures] == [
        "clusters", "cost-time", "spread", "critical-difference-cost", "critical-difference-ari",
    ]  # fmt: skip


def test_a_long_sweep_gets_a_curve_and_a_bounded_overview(tmp_path):
    rows = [run("d", name, k, cost=1 / k) for k in range(2, 60) for name in "ab"]
    figures = figures_of(make_results(rows, ["cost"]), tmp_path)
    assert [figure.path.stem for figure in figures] == ["clusters", "bars", "by-k"]
    assert all(max(pixels(figure.path).shape) < 2000 for figure in figures)


def test_nothing_is_drawn_when_nothing_succeeded(tmp_path):
    for status in "unavailable", "error":
        assert figures_of(results_of("cost", {"d": {"a": status}}), tmp_path) == []


def test_matplotlib_is_loaded_only_to_draw():
    code = "import sys, clusterbench.report.page; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_heat_map_puts_the_best_first_and_divides_costs_by_the_least():
    results = results_of("cost", {"d": {"a": 30.0, "b": 10.0}, "e": {"a": "error", "b": 7.0}})
    axes = build(results, kind="heatmap").axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["b", "a"]
    assert [text.get_text() for text in axes.texts] == ["1.00", "3.00", "1.00", "–"]


def test_a_gallery_has_the_2d_sets_with_the_first_metric():
    rows = [run(name, "a", ari=0.123, cost=5.0) for name in ("flat", "solid")]
    results = make_results(rows, ["ari", "cost"], {"solid": blobs(features=3)})
    assert set(texts(build(results, kind="gallery"))) == {"a", "flat", "0.12"}
    assert "ARI 0.1230" in texts(build(results))


def test_tsne_is_seeded_and_keeps_the_colours_of_pca():
    data = blobs(45, features=5)
    (pca, tsne), (_, again) = (clusters_of(data, projection=["pca", "tsne"]).axes for _ in "12")
    assert tsne.get_xlabel() == "t-SNE 1" and dot_colours(tsne) == dot_colours(pca)
    assert (tsne.collections[0].get_offsets() == again.collections[0].get_offsets()).all()
