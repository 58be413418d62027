"""Each feature at a usual size and at ten times that, beside the growth that its work requires."""

from functools import partial

import numpy as np

from benchmarks import files, metrics, plots
from benchmarks.choose_k import prepared
from benchmarks.data import blobs, estimator, labelled_blobs, uniform
from benchmarks.harness import measure, race, scratch, show, verdict
from benchmarks.runner import with_clusterbench
from clusterbench.algorithms.agglomerative import MAX_ROWS as LINKAGES
from clusterbench.algorithms.builtin import BUILTINS
from clusterbench.errors import InputError
from clusterbench.metrics import METRICS
from clusterbench.report.publish import compose, write_files, write_table
from clusterbench.segments.choose_k import choose_k
from clusterbench.segments.sample import DEFAULT_MAX_K

LINEAR = "needs 10×"
LLOYD = "needs 10× a pass"
ALL_PAIRS = "needs 100× the time"
ON_A_TREE = ["pyramid", "hdbscan", "any-shape"]
QUADRATIC = ["dissimilarity", "cao-stand-in", *LINKAGES]


def scaling():
    _algorithms()
    for name in metrics.PEERS:
        size, needs = (2000, ALL_PAIRS) if METRICS[name].max_rows else (100_000, LINEAR)
        _grow(name, size, "rows", needs, partial(_metric, name))
    _grow("-k auto", 2000, "rows", f"{LLOYD}, up to its sample", _auto_k)
    with scratch() as folder:
        _files(folder)
        _reports(folder)
    _grow("run", 500, "fits", LINEAR, lambda fits: partial(with_clusterbench, fits))
    _refusals()


def _grow(title, size, unit, needs, prepare, at_most=None):
    """`prepare(size)` makes the input, and returns the call to time."""
    small, large = race({n: prepare(n) for n in (size, 10 * size)}, budget=0.3).values()
    growth = large.seconds / small.seconds
    memory = f"{large.megabytes / small.megabytes:.1f}×" if small.megabytes >= 1 else "from <1 MB"
    cells = [f"time {growth:.1f}×", f"memory {memory}", needs, f"{small} to {large}"]
    if at_most:
        cells[0] += f" {verdict(growth <= at_most, f'{at_most}×')}"
    if hasattr(small.answer, "n_iter_"):
        cells.append(f"{small.answer.n_iter_} to {large.answer.n_iter_} iterations")
    show(f"{title}, from {size:,} {unit}", *cells)


def _algorithms():
    def fit(name, k, draw, rows):
        return partial(estimator(name, k).fit, draw(rows))

    for name in BUILTINS:
        size, needs = (1000, ALL_PAIRS) if name in QUADRATIC else (10_000, LLOYD)
        needs = "needs n log n, in few features" if name in ON_A_TREE else needs
        _grow(name, size, "rows", needs, partial(fit, name, 10, partial(blobs, features=8, k=10)))
    # The worst cases: merged nodes become hubs, and τ falls all the way.
    for k in (1, 3, 10, 50):
        prepare = partial(fit, "pyramid", k, partial(blobs, features=64, k=k))
        _grow(f"pyramid, {k} blobs × 64", 1000, "rows", ALL_PAIRS, prepare, 150)
    for features, k in [(2, 2), (2, 20), (8, 10), (64, 3)]:
        prepare = partial(fit, "dissimilarity", k, partial(uniform, features=features))
        _grow(
            f"dissimilarity, uniform × {features}, k = {k}", 2000, "rows", ALL_PAIRS, prepare, 150
        )

    X = uniform(100_000, 2)

    def five_passes(k):
        return partial(estimator("kmeans", k).set_params(max_iter=5).fit, X)

    _grow("kmeans, 100,000 × 2", 100, "clusters", f"{LLOYD}, memory n + k²", five_passes)
    model = five_passes(100)()
    _grow("predict", 100_000, "rows", LINEAR, lambda n: partial(model.predict, uniform(n, 2)))


def _metric(name, rows):
    return partial(metrics.score, name, *metrics.clustered(rows, 8, 10))


def _auto_k(rows):
    X = blobs(rows, 8, 10)
    return partial(choose_k, prepared(X, "none"), DEFAULT_MAX_K, 0)


def _files(folder):
    def reader(suffix, rows):
        return partial(files.read, files.saved(folder, rows, suffix))

    def writer(suffix, rows):
        return files.writer(folder, rows, suffix)

    for verb, suffixes, prepare in (
        ("Read", files.READERS, reader),
        ("Write", files.WRITERS, writer),
    ):
        for suffix in suffixes:
            size = 1000 if suffix == "xlsx" else 20_000
            _grow(f"{verb} {suffix}", size, "rows", LINEAR, partial(prepare, suffix))


def _reports(folder):
    def clusters(draw, rows):
        return partial(draw, folder, *labelled_blobs(rows, 2, 20))

    def chart(kind, seeds):
        return plots.chart(folder, plots.study(4, seeds), kind)

    def tables(datasets):
        results = plots.study(datasets, 30)
        return lambda: [write_table(table, folder) for table in compose(results, []).all_tables]

    def whole_report(datasets):
        return partial(write_files, compose(plots.study(datasets, 30), []), folder)

    for title, draw in {
        "Panels of clusters": plots.panels,
        "cluster --plot": plots.numbered,
    }.items():
        _grow(title, 100_000, "rows", LINEAR, partial(clusters, draw))
    for kind in [*plots.CHARTS, "critical-difference"]:
        _grow(kind, 30, "seeds", LINEAR, partial(chart, kind))
    _grow("Tables and statistics", 8, "data sets", LINEAR, tables)
    _grow("The report's files", 8, "data sets", LINEAR, whole_report)


def _refusals():
    """What may compare all pairs must refuse a large table quickly."""
    X = uniform(500_000, 64)
    calls = {name: partial(estimator(name, 10).fit, X) for name in ON_A_TREE + QUADRATIC}
    calls["silhouette"] = partial(metrics.score, "silhouette", X, np.arange(len(X)) % 10, None)

    def refusal(call):
        try:
            call()
        except InputError:
            return "refused"
        return "NOT REFUSED"

    for name, call in calls.items():
        timing = measure(partial(refusal, call))
        show(f"{name}, 500,000 × 64", timing.answer, timing)
