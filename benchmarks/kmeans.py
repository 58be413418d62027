"""k-means beside scikit-learn, scikit-learn-intelex, faiss and superkmeans.

faiss and superkmeans work in float32 and are given our number of passes. superkmeans also takes no
start. So only scikit-learn must give our labels; the others must come near our cost.
"""

from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np
from sklearn import cluster

from benchmarks.data import blobs, drawn, real, uniform
from benchmarks.harness import compare, show, verdict
from benchmarks.machine import installed
from clusterbench import KMeans, PIFKMeans
from clusterbench.algorithms.starts import greedy_kmeans_plus_plus
from clusterbench.kernels.distances.nearest import nearest_two

Contenders = dict[str, Callable[[], Any]]
WIDE = 128
"""superkmeans is made for this many features and more."""
UNTUNED_SEED = 919
"""After any tuning on its tables, take another."""


def lloyd() -> None:
    targets = {"segment": 2, "mfccs": 4, "letter": 5}
    ratios = [_from_one_start(name, X, k, targets[name]) for name, X, k in real(*targets)]
    overlapping = blobs(50_000, 128, 100, spread=10)
    ratios += [
        _from_one_start("100,000 × 2", blobs(100_000, 2, 100, box=100), 100, 15),
        _from_one_start("1,000,000 × 8", blobs(1_000_000, 8, 64), 64, 5, init="greedy-k-means++"),
        _from_one_start("50,000 × 128 overlapping", overlapping, 100, 3, max_iter=30),
        _from_one_start("50,000 × 128 uniform", uniform(50_000, 128), 100, 2, max_iter=30),
    ]
    mean = geometric_mean(ratios)
    show(f"Geometric mean of {len(ratios)} rows", f"{mean:.2f}× {verdict(mean >= 5, '5×')}")


def shapes() -> None:
    """Up to 20 passes on the extremes of rows, features and k."""
    for n, features, k in [
        (300, 2, 2),
        (200_000, 1, 2),
        (20_000, 3, 1000),
        (100_000, 32, 2),
        (10_000, 64, 1000),
        (20_000, 512, 2),
        (5000, 512, 50),
        (3000, 512, 1000),
    ]:
        _from_one_start(f"{n:,} × {features} uniform", uniform(n, features), k, None, max_iter=20)


def untuned() -> None:
    """Beside scikit-learn. By default it draws another start, and stops before it has converged."""
    ratios: dict[str, list[float]] = {"one start": [], "defaults": []}
    for title, X, k in drawn(UNTUNED_SEED, 20):
        start = jittered_start(X, k, "k-means++").astype(X.dtype)
        for way, options, tolerance in [
            ("one start", {"init": start, "max_iter": 30, "tol": 0}, 0.05),
            ("defaults", {"random_state": 0}, 0.5),
        ]:
            contenders: Contenders = {
                "ours": partial(_centres, KMeans(k, **options), X),
                "scikit-learn": partial(_centres, cluster.KMeans(k, **options), X),
            }
            agree = partial(similar_cost, X, tolerance)
            ratios[way].append(compare(f"{title}, {way}", contenders, agree, budget=0.2))
    for way, its in ratios.items():
        lowest = f"lowest {min(its):.2f}× {verdict(min(its) >= 1, '1×')}"
        show(f"All {len(its)}, {way}", f"geometric mean {geometric_mean(its):.2f}×", lowest)


def starts() -> None:
    for name, X, k in real("iris"):
        for n_init, target in [(1, None), (1000, 5)]:
            theirs = cluster.KMeans(k, n_init=n_init, tol=0, random_state=0)
            contenders: Contenders = {
                "ours": partial(_centres, KMeans(k, n_init=n_init, random_state=0), X),
                "scikit-learn": partial(_centres, theirs, X),
            }
            if installed("faiss-cpu") and n_init > 1:
                contenders["faiss"] = partial(faiss_centres, X, k, nredo=n_init, niter=10)
            agree = partial(similar_cost, X, 0.001)
            compare(f"{name}, n_init = {n_init}", contenders, agree, at_least=target)
    for name, X, k in [*real("letter"), ("1,000,000 × 8", blobs(1_000_000, 8, 64), 64)]:
        _seeding(name, X, k)


def predict() -> None:
    for n, features, k, dtype in [
        (100, 4, 3, "float64"),
        (1_000_000, 2, 100, "float64"),
        (200_000, 16, 26, "float64"),
        (100_000, 32, 3, "float32"),
        (20_000, 256, 200, "float64"),
        (10_000, 512, 2, "float32"),
        (3000, 512, 1000, "float64"),
    ]:
        X = blobs(n, features, k, spread=3).astype(dtype)
        ours = KMeans(k, random_state=0).fit(X[:2000])
        theirs = cluster.KMeans(k, init=ours.cluster_centers_).fit(X[:2000])
        # scikit-learn's distances from a row to itself are zero only to within rounding.
        are_close = partial(np.allclose, atol=1e-4)
        for method, agree in {"predict": np.array_equal, "transform": are_close}.items():
            rows = X if method == "predict" else X[: 10**7 // k]
            contenders: Contenders = {
                "ours": partial(getattr(ours, method), rows),
                "scikit-learn": partial(getattr(theirs, method), rows),
            }
            compare(f"{method}, {len(rows):,} × {features} {dtype}, k = {k}", contenders, agree)


def pifkm() -> None:
    """Beside our own k-means from the same 30 starts, whose cost it must never exceed."""

    def costs(model: Any, X: np.ndarray, k: int) -> np.ndarray:
        return np.array([model(k, random_state=seed).fit(X).inertia_ for seed in range(30)])

    def costs_no_more(ours: np.ndarray, plain: np.ndarray) -> bool:
        return bool(np.all(ours <= plain))

    models = {"pifkm": PIFKMeans, "kmeans": partial(KMeans, init="random")}
    for name, X, k in real("letter", "wholesale", "mfccs"):
        contenders = {title: partial(costs, model, X, k) for title, model in models.items()}
        compare(name, contenders, costs_no_more, at_most=2.3, budget=3)


def jittered_start(X: np.ndarray, k: int, init: str) -> np.ndarray:
    """Jittered, because scikit-learn breaks exact ties by rounding."""
    start = KMeans(k, init=init, max_iter=1, random_state=0).fit(X).initial_centers_
    return start + np.random.default_rng(0).normal(0, 1e-6, start.shape)


def _from_one_start(
    title: str,
    X: np.ndarray,
    k: int,
    target: float | None,
    init: str = "random",
    max_iter: int = 10_000,
) -> float:
    start = jittered_start(X, k, init)
    ours = KMeans(k, init=start, max_iter=max_iter)
    options = {"init": start, "max_iter": max_iter, "tol": 0}
    theirs, passes = cluster.KMeans(k, **options), ours.fit(X).n_iter_
    single = X.astype(np.float32)
    contenders: Contenders = {"ours": partial(ours.fit, X), "scikit-learn": partial(theirs.fit, X)}
    if installed("faiss-cpu"):
        contenders["faiss"] = partial(
            faiss_centres, single, k, start.astype(np.float32), niter=passes
        )
    if installed("scikit-learn-intelex"):
        from sklearnex.cluster import KMeans as IntelKMeans

        contenders["intelex"] = partial(_centres, IntelKMeans(k, **options), X)
    if installed("superkmeans") and X.shape[1] >= WIDE:
        contenders["superkmeans"] = partial(superkmeans_centres, single, k, passes)

    def agree(ours: KMeans, other: Any) -> bool:
        if other is theirs:
            return np.array_equal(ours.labels_, theirs.labels_)
        return similar_cost(X, 0.05, ours.cluster_centers_, other)

    return compare(f"{title}, k = {k}, {passes} passes", contenders, agree, at_least=target)


def _seeding(title: str, X: np.ndarray, k: int) -> None:
    contenders: Contenders = {
        "ours": lambda: greedy_kmeans_plus_plus(X, None, k, 1, np.random.default_rng(0))[0],
        "scikit-learn": lambda: cluster.kmeans_plusplus(X, k, random_state=0)[0],
    }
    if installed("scikit-learn-intelex"):
        from onedal.cluster import kmeans_plusplus

        options = {"random_state": 0, "n_local_trials": 2 + int(np.log(k))}
        contenders["intelex"] = lambda: kmeans_plusplus(X, k, **options)[0]
    compare(f"Greedy seeding, {title}", contenders, partial(similar_cost, X, 0.3), at_least=2)


def _centres(model: Any, X: np.ndarray) -> np.ndarray:
    return model.fit(X).cluster_centers_


def faiss_centres(
    X: np.ndarray, k: int, start: np.ndarray | None = None, **options: int
) -> np.ndarray:
    import faiss

    every_row = {"min_points_per_centroid": 1, "max_points_per_centroid": len(X)}
    model = faiss.Kmeans(X.shape[1], k, **every_row, **options)
    model.train(X, init_centroids=start)
    return model.centroids


def superkmeans_centres(X: np.ndarray, k: int, passes: int) -> np.ndarray:
    from superkmeans import SuperKMeans

    every_row = {"sampling_fraction": 1.0, "max_points_per_cluster": len(X), "hierarchical": False}
    return SuperKMeans(k, X.shape[1], iters=passes, early_termination=False, **every_row).train(X)


def similar_cost(X: np.ndarray, tolerance: float, ours: np.ndarray, theirs: np.ndarray) -> bool:
    our_cost, their_cost = (nearest_two(X, centres).to_first.sum() for centres in (ours, theirs))
    return abs(our_cost / their_cost - 1) < tolerance
