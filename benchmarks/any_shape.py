"""`any-shape` beside Lumbermark and Genie: how good the clusters are, and how long they take."""

from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from benchmarks import shapes
from benchmarks.data import FOLDER, blobs, integers, real, uniform
from benchmarks.harness import compare, show, verdict
from benchmarks.machine import installed
from clusterbench import AnyShapeClustering
from clusterbench.datasets.suite import SuiteLoader, sets_in
from clusterbench.errors import InputError

MOST_ROWS = 10_000
DRAWS = 50


def any_shape():
    for title, batteries, target in [
        ("wut, sipu, fcps, graves, other", ["wut", "sipu", "fcps", "graves", "other"], 0.91),
        ("uci", ["uci"], 0.33),
    ]:
        try:
            mean_scores(title, list(_suite(batteries)), target)
        except InputError as error:
            show(title, f"skipped: {error}")
    for draw in shapes.scene, shapes.overlapping, shapes.textbook:
        drawn = [draw(np.random.default_rng(seed)) for seed in range(DRAWS)]
        mean_scores(f"generated, {draw.__name__}", [(X, [labels]) for X, labels in drawn])

    for name, X, k in real("letter", "birch1"):
        against_lumbermark(name, X, k, target=1)
    against_lumbermark("100,000 × 8 blobs", blobs(100_000, 8, 20), 20, target=1)
    against_lumbermark("100,000 × 8 overlapping blobs", blobs(100_000, 8, 20, spread=3), 20)
    against_lumbermark("300 × 4 overlapping blobs", blobs(300, 4, 3, spread=4), 3)
    against_lumbermark("10,000 × 64 overlapping blobs", blobs(10_000, 64, 10, spread=12), 10)
    against_lumbermark("50,000 × 3 duplicates", integers(50_000, 3, 10), 5)
    against_lumbermark("1,000,000 × 2 uniform", uniform(1_000_000, 2), 10)


def _suite(batteries):
    loader = SuiteLoader(FOLDER)
    for data in (loader.load(name) for battery in batteries for name in sets_in(battery)):
        if len(data.features) <= MOST_ROWS:
            yield data.features[:, np.ptp(data.features, axis=0) > 0], data.references


def _methods():
    methods = {"ours": partial(AnyShapeClustering, random_state=0)}
    if installed("lumbermark"):
        from lumbermark import Lumbermark

        methods["Lumbermark"] = lambda k: Lumbermark(n_clusters=k)
    if installed("genieclust"):
        from genieclust import Genie

        methods["Genie"] = lambda k: Genie(n_clusters=k)
    return methods | {"GaussianMixture": partial(GaussianMixture, n_init=3, random_state=0)}


def mean_scores(title, sets, target=None):
    cells = []
    for name, method in _methods().items():
        mean = np.mean([_best_ari(method, X, references) for X, references in sets])
        judged = f" {verdict(mean >= target, target)}" if target and name == "ours" else ""
        cells.append(f"{name} {mean:.3f}{judged}")
    show(f"Mean ARI on {len(sets)} sets: {title}", *cells)


def _best_ari(method, X, references):
    """The suite's protocol: each reference's k, its noise left out, and the best reference."""
    found = [(known, method(int(known.max()) + 1).fit_predict(X)) for known in references]
    return max(adjusted_rand_score(known[known >= 0], its[known >= 0]) for known, its in found)


def against_lumbermark(title, X, k, target=None):
    methods = {name: make for name, make in _methods().items() if name in ("ours", "Lumbermark")}
    # A new estimator each time, since Lumbermark would keep its tree from the last fit.
    contenders = {name: lambda make=make: make(k).fit_predict(X) for name, make in methods.items()}
    compare(title, contenders, lambda ours, _: len(np.unique(ours)) == k, at_least=target)
