"""The figures beside plain matplotlib, drawing the same panels on as many pixels.

The critical-difference diagram has no plain form, so it is only in the `scaling` section.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from benchmarks.data import labelled_blobs
from benchmarks.harness import compare, scratch
from clusterbench.report.plots.clusters import Scene, draw_clusters
from clusterbench.report.plots.numbered import draw_numbered
from tests.report import made

ALGORITHMS = ["kmeans", "kmeans++", "pifkm", "split-merge"]


def plots():
    with scratch() as folder:
        for rows, dimensions in [(1000, 2), (100_000, 2), (20_000, 3)]:
            X, labels = labelled_blobs(rows, dimensions, 20)
            ours, plain = partial(panels, folder, X, labels), partial(_scatter, X, labels, 3)
            _compare(f"3 panels of clusters, {rows:,} × {dimensions}", ours, plain)
        for rows in (1000, 100_000):
            X, labels = labelled_blobs(rows, 2, 20)
            ours, plain = partial(numbered, folder, X, labels), partial(_scatter, X, labels, 1)
            _compare(f"cluster --plot, {rows:,} × 2", ours, plain)
        results = study(4, 30)
        for kind in CHARTS:
            plain = partial(_chart, results.runs, kind)
            _compare(f"{kind}, {len(results.runs):,} runs", chart(folder, results, kind), plain)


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
    draw_clusters(path := folder / "panels.png", [scene], X.shape[1])
    return path


def numbered(folder, X, labels):
    draw_numbered(path := folder / "numbered.png", X, "xy", labels + 1, "Blobs", [])
    return path


def _compare(title, ours, draw):
    with Image.open(path := ours()) as image:
        size, dpi = np.array(image.size), round(image.info["dpi"][0])

    def plain():
        draw(figure := Figure((size + 0.5) / dpi, dpi))
        figure.savefig(out := path.with_stem("plain"))
        return out

    compare(title, {"ours": ours, "matplotlib": plain}, _same_size, budget=0.4)


def _same_size(ours, theirs):
    with Image.open(ours) as one, Image.open(theirs) as other:
        return one.size == other.size


def _scatter(X, labels, count, figure):
    centres = np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])
    for index, title in enumerate(ALGORITHMS[:count], 1):
        axes = figure.add_subplot(1, count, index, projection="3d" if X.shape[1] == 3 else None)
        axes.scatter(*X.T, c=labels, s=3, cmap="tab20", linewidths=0)
        axes.scatter(*centres.T, c="black")
        axes.set(title=title, xlabel="x", ylabel="y")


def _chart(runs, kind, figure):
    groups = runs.groupby(["dataset"] if kind == "by-k" else ["dataset", "k"])
    for axes, (case, group) in zip(figure.subplots(len(groups) // 4, 4).flat, groups, strict=True):
        for place, (name, own) in enumerate(group.groupby("algorithm")):
            CHARTS[kind](axes, place, own, label=name)
        axes.set(title=str(case), xscale="log" if kind == "cost-time" else "linear")
    figure.legend(*axes.get_legend_handles_labels())


def _bar(axes, place, runs, **style):
    axes.bar(place, runs["cost"].mean(), yerr=runs["cost"].std(), **style)


def _dots(axes, place, runs, **style):
    axes.plot(np.full(len(runs), place), runs["cost"], ".", **style)
    axes.hlines(runs["cost"].median(), place - 0.4, place + 0.4)


def _point(axes, place, runs, **style):
    axes.errorbar(runs["time"].mean(), runs["cost"].mean(), runs["cost"].std(), fmt="o", **style)


def _line(axes, place, runs, **style):
    means, sds = runs.groupby("k")["cost"].mean(), runs.groupby("k")["cost"].std()
    axes.plot(ks := means.index.to_numpy(int), means, **style)
    axes.fill_between(ks, means - sds, means + sds, alpha=0.15)


CHARTS = {"bars": _bar, "spread": _dots, "cost-time": _point, "by-k": _line}
