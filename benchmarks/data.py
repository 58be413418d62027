"""The inputs, and the checks that several sections make of their answers."""

import os
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import clusterbench
from benchmarks.harness import show
from clusterbench.algorithms.builtin import BUILTINS
from clusterbench.datasets.named import load_named
from clusterbench.errors import InputError

FOLDER = Path(os.environ.get("CLUSTERBENCH_DATA", "data")).resolve()
# The number of clusters in each real set.
UCI = {
    "iris": 3, "wine": 3, "seeds": 3, "soybean": 4, "wholesale": 3, "segment": 7, "mfccs": 10,
    "letter": 26,
}  # fmt: skip
SIPU = {
    "s1": 15, "s2": 15, "s3": 15, "s4": 15, "a1": 20, "a2": 35, "a3": 50, "unbalance": 8,
    "dim032": 16, "birch1": 100, "birch2": 100,
}  # fmt: skip
# Bounds on rows × features, and on that times k, which keep the slowest peer to seconds.
MOST_VALUES, MOST_STEPS = 5e6, 5e8


def real(*names: str) -> Iterator[tuple[str, np.ndarray, int]]:
    """The name, rows and k of each of these sets that can be had."""
    for name in names:
        try:
            X = _load(name)
        except (InputError, FileNotFoundError) as error:
            show(name, f"skipped: {error}")
        else:
            yield name, X, (UCI | SIPU)[name]


@cache
def _load(name: str) -> np.ndarray:
    if name in SIPU:
        return np.loadtxt(FOLDER / "sipu" / f"{name}.data.gz")
    return np.array(load_named(name, FOLDER).features, order="C")  # Some peers need it writable.


def labelled_blobs(
    n: int, features: int, k: int, spread: float = 1.0, box: float = 10.0
) -> tuple[np.ndarray, np.ndarray]:
    return make_blobs(
        n, features, centers=k, cluster_std=spread, center_box=(-box, box), random_state=0
    )


def blobs(n: int, features: int, k: int, spread: float = 1.0, box: float = 10.0) -> np.ndarray:
    return labelled_blobs(n, features, k, spread, box)[0]


def uniform(n: int, features: int) -> np.ndarray:
    return np.random.default_rng(0).random((n, features))


def heavy_tailed(n: int, features: int) -> np.ndarray:
    return np.random.default_rng(0).standard_t(1.5, (n, features))


def integers(n: int, features: int, values: int) -> np.ndarray:
    """With few values and features, most rows are duplicates."""
    return np.random.default_rng(0).integers(values, size=(n, features)).astype(float)


KINDS = {
    "uniform": lambda n, features, k: uniform(n, features),
    "overlapping": partial(blobs, spread=6),
    "heavy-tailed": lambda n, features, k: heavy_tailed(n, features),
    "integer": lambda n, features, k: integers(n, features, 8 + int((8 * k) ** (1 / features))),
    "duplicates": lambda n, features, k: np.random.default_rng(0).choice(
        uniform(max(n // 20, 2 * k), features), n
    ),
}


def drawn(seed: int, count: int) -> Iterator[tuple[str, np.ndarray, int]]:
    """Titles, tables and k. Sizes are log-uniform; the kinds and the float types take turns."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        while True:
            sizes = np.exp(rng.uniform(np.log([100, 1, 2]), np.log([500_000, 513, 1001])))
            n, features, k = sizes.astype(int).tolist()
            if 3 * k <= n and n * features <= min(MOST_VALUES, MOST_STEPS / k):
                break
        kind, dtype = list(KINDS)[number % len(KINDS)], ("float64", "float32")[number % 2]
        X = KINDS[kind](n, features, k).astype(dtype)
        yield f"{n:,} × {features} {kind} {dtype}, k = {k}", X, k


def table(rows: int, spread: float = 1.0) -> pd.DataFrame:
    """A user's table: 20 blobs in ten columns, to six decimals."""
    return pd.DataFrame(blobs(rows, 10, 20, spread).round(6)).add_prefix("x")


def estimator(name: str, k: int) -> Any:
    """A built-in algorithm, by its name in configs."""
    model = getattr(clusterbench, BUILTINS[name].class_name)()
    usual = {"n_clusters": k, "random_state": 0}
    usual = {key: value for key, value in usual.items() if key in model.get_params()}
    return model.set_params(**{**usual, **BUILTINS[name].params})


def same_clusters(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return adjusted_rand_score(ours, theirs) == 1
