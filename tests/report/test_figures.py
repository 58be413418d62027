import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from PIL import Image

from clusterbench.datasets.prepare import project
from clusterbench.report.plots.clusters import Scene, draw_clusters
from clusterbench.report.plots.colours import COLOURS, colour_clusters
from clusterbench.report.plots.view import make_view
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

KINDS = ["clusters", "bars", "spread", "cost-time", "by-k", "critical-difference"]


@pytest.fixture
def written(monkeypatch):
    """Each text as it reaches the pixels. Any that was parsed as mathematics fails the test."""
    texts, draw_text = [], RendererAgg.draw_text

    def record(self, gc, x, y, text, prop, angle, ismath=False, mtext=None):
        assert not ismath
        texts.append(text)
        draw_text(self, gc, x, y, text, prop, angle, ismath, mtext)

    monkeypatch.setattr(RendererAgg, "draw_text", record)
    return texts


def draw(results, folder, **fields):
    return figures_of(replace(results, plots=[plot_spec(results, **fields)]), folder)


def shows(path, colour):
    pixels = np.asarray(Image.open(path).convert("RGB"), int)
    return (np.abs(pixels - colour[:3]).max(axis=2) < 8).sum() > 1000


@pytest.mark.parametrize("kind", KINDS)
def test_names_stay_text_and_notes_follow_them(kind, written, tmp_path):
    names = [*AWKWARD_NAMES[:5], "_中文"]
    rows = [
        run(dataset, name, cost=1 + i, time=0.1)
        for dataset in ("$a$", "b")
        for i, name in enumerate(names)
    ]
    results = make_results(rows, ["cost", "time"], notes={"a|b": "a stand-in"})
    assert draw(results, tmp_path, kind=kind)[0].path.exists()
    assert all(any(text.startswith(name) for text in written) for name in names)
    assert "†a|b: a stand-in" in written


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_gaps_and_odd_values_are_drawn_around(kind, tmp_path):
    rows = [run("gone", name, None, status="unavailable") for name in "ab"]
    rows += [run("half", "a", status="error"), run("half", "b", cost=0.0, time=1e-5, ch=math.inf)]
    rows += [run(dataset, name, cost=5.0, time=1.0, ch=2.0) for dataset in "de" for name in "ab"]
    results = make_results(rows, ["cost", "time", "ch"])
    assert len(draw(results, tmp_path, kind=kind, metric="ch")) == 1
    assert draw(results, tmp_path, kind=kind, datasets=["gone"]) == []


def test_panels_show_the_first_seed_that_all_share(written, tmp_path):
    results = results_of("cost", {"d": {"a": ["error", 9.0, 1.0], "b": [1.0, 9.0, 1.0], "c": 1.0}})
    asked = []

    def partition(index):
        asked.append(index)
        return results.partition(index)

    draw(replace(results, partition=partition), tmp_path, truth=True, starts=True)
    assert asked == [1, 4, 6]
    data = blobs()
    cost = sum(40 * data.features[data.classes == c].var(axis=0).sum() for c in range(3))
    assert {"d: 120 rows, k = 3, seed 1", "True classes", f"cost {cost:.1f}"} <= set(written)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n_features", "dimensions"), [(1, 2), (2, 3), (3, 3), (6, 2), (6, 3)])
def test_clusters_and_noise_reach_the_pixels(n_features, dimensions, tmp_path):
    data = blobs(900, 3, n_features)
    labels = {"found": np.array([7, 500, -1])[data.classes], "none": np.full(900, -1)}
    draw_clusters(
        tmp_path / "p.png", [Scene(data.features, data.feature_names, labels)], dimensions
    )
    assert [shows(tmp_path / "p.png", COLOURS[i]) for i in (0, 1, 2, -1)] == [
        True,
        True,
        False,
        True,
    ]


def test_axes_name_the_features_or_the_explained_variance():
    features = blobs(features=5).features

    def names(features, given, dimensions):
        return [axis.name for axis in make_view(features, given, dimensions).axes]

    assert names(features[:, :2], "ab", 3) == ["a", "b"]
    shares = project(features, 3)[1]
    projected = [f"PC{i} ({share:.1%})" for i, share in enumerate(shares, 1)]
    assert names(features, "abcde", 3) == projected
    assert names(features[:, :3], projected, 2) == projected[:2]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_starts_fall_where_the_same_rows_do(dimensions):
    features = blobs(features=5).features + 1e6
    view = make_view(features, "abcde", dimensions)
    assert view.place(features[:4]) == pytest.approx(view.points[:4], abs=1e-6)


def test_a_start_far_from_the_data_does_not_show_in_the_next_panel(tmp_path):
    data = blobs(features=2)
    labels = {"a": data.classes, "b": data.classes}
    near = data.features[:1]
    far = near + np.array([1.5 * np.ptp(data.features, axis=0).max(), 0])
    for name, starts in ("near", near), ("both", np.vstack([near, far])), ("other", near + 1):
        scene = Scene(data.features, data.feature_names, labels, {"a": starts})
        draw_clusters(tmp_path / name, [scene])
    near, both, other = ((tmp_path / name).read_bytes() for name in ("near", "both", "other"))
    assert both == near != other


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
    assert all(max(Image.open(figure.path).size) < 4000 for figure in figures)


def test_nothing_is_drawn_when_nothing_succeeded(tmp_path):
    for status in "unavailable", "error":
        assert figures_of(results_of("cost", {"d": {"a": status}}), tmp_path) == []


def test_matplotlib_is_loaded_only_to_draw():
    code = "import sys, clusterbench.report.page; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
