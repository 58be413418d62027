"""The spanning tree beside quitefastmst, and the graph pyramid beside its first tree."""

from functools import partial

import numpy as np

from benchmarks.data import blobs, heavy_tailed, integers, real, uniform
from benchmarks.harness import compare
from benchmarks.machine import installed
from clusterbench import GraphPyramid
from clusterbench.kernels.spanning_trees.mst import spanning_tree


def tree():
    """quitefastmst also sorts its edges, which the pyramid does not need."""
    targets = {"segment": 2, "letter": 3, "mfccs": None, "iris": None}
    for name, X, _ in real(*targets):
        _against_peer(name, X, targets[name])
    _against_peer("100,000 × 8 blobs", blobs(100_000, 8, 20), 3)
    _against_peer("1,000,000 × 2 uniform", uniform(1_000_000, 2), 1.5)
    _against_peer("200,000 × 2 sorted", np.sort(uniform(200_000, 2), axis=0))
    _against_peer("5,000 × 3 uniform", uniform(5000, 3))
    _against_peer("100,000 × 4 heavy-tailed", heavy_tailed(100_000, 4))
    _against_peer("50,000 × 3 duplicates", integers(50_000, 3, 10))
    clumps = integers(50_000, 3, 4) + 1e-9 * uniform(50_000, 3)
    _against_peer("50,000 × 3 in clumps too tight for float32", clumps)
    _against_peer("1,100 × 2 uniform", uniform(1100, 2))
    _against_peer("30,000 × 20 on a plane", uniform(30_000, 2) @ uniform(2, 20))
    _against_peer("10,000 × 64 blobs", blobs(10_000, 64, 10))
    _against_peer("3,000 × 512 uniform", uniform(3000, 512))


def pyramid():
    for name, X, k in [*real("letter"), ("1,000,000 × 2 uniform", uniform(1_000_000, 2), 100)]:
        compare(
            name,
            {"pyramid": partial(GraphPyramid(k).fit, X), "one tree": partial(spanning_tree, X)},
            lambda model, tree: len(model.labels_) == len(tree.one) + 1,
            at_most=10,
        )


def _against_peer(title, X, target=None):
    contenders = {"ours": partial(spanning_tree, X)}
    if installed("quitefastmst"):
        from quitefastmst import mst_euclid

        contenders["quitefastmst"] = partial(mst_euclid, X)
    compare(title, contenders, _same_lengths, at_least=target)


def _same_lengths(ours, theirs):
    """Where edges tie the trees may differ, but never their lengths."""
    return np.allclose(np.sort(ours.squared), theirs[0] ** 2, atol=0)
