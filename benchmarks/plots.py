"""Drawing each kind of figure, for the `scaling` section to check that it grows linearly."""

from dataclasses import replace

import numpy as np

from clusterbench.report.plots.clusters import Scene, scenes_figure
from clusterbench.report.plots.figure import save_png
from clusterbench.report.plots.numbered import draw_numbered
from clusterbench.report.plots.style import styled
from tests.report import made

ALGORITHMS = ["kmeans", "kmeans++", "pifkm", "split-merge"]
CHARTS = ["bars", "spread", "cost-time", "by-k"]


def study(datasets, seeds):
    """Made-up results of four algorithms, each at two values of k."""
    rng = np.random.default_rng(0)
    rows = [
        made.run(f"set{d}", name, k, seed, cost=a + rng.random(), time=rng.random(), clusters=k)
        for d in range(datasets)
        for k in (3, 4)
        for a, name in enumerate(ALGORITHMS)
        for seed in range(seeds)
    ]
    return made.make_results(rows, ["cost", "time"])


def chart(folder, results, kind):
    results = replace(results, plots=[made.plot_spec(results, kind=kind)])
    return lambda: made.figures_of(results, folder)[0].path


def panels(folder, X, labels):
    scene = Scene(X, "xyz"[: X.shape[1]], dict.fromkeys(ALGORITHMS[:3], labels))
    with styled():
        save_png(scenes_figure([scene], X.shape[1], []), path := folder / "panels.png")
    return path


def numbered(folder, X, labels):
    draw_numbered(path := folder / "numbered.png", X, "xy", labels + 1, "Blobs", [])
    return path
