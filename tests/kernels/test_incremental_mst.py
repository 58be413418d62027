from collections import Counter

import numpy as np
import pytest

from clusterbench.algorithms.pyramid import choose_merges
from clusterbench.kernels.arrays.sorting import argsort_by_two
from clusterbench.kernels.spanning_trees import incremental_mst
from clusterbench.kernels.spanning_trees.contraction import adjacency, merge_nodes, renumber
from clusterbench.kernels.spanning_trees.mst import spanning_tree
from tests.kernels.spanning_oracle import SHAPES, in_order, sample


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("features", [1, 2, 6, 40])
def test_the_repaired_tree_is_the_fresh_one(monkeypatch, shape, features):
    """A few nodes merge at random, which strains the placeholders far more than real merges do."""
    calls = Counter()
    for name in ("_reconnected", "_with", "_without"):
        step = getattr(incremental_mst, name)
        monkeypatch.setattr(
            incremental_mst,
            name,
            lambda *args, name=name, step=step: calls.update([name]) or step(*args),
        )
    monkeypatch.setattr(incremental_mst, "_FEW_STEPS", 0)
    rng = np.random.default_rng(features)
    points, masses, parent = sample(shape, 200, features), np.ones(200), np.arange(200)
    tree = incremental_mst.MergingTree()
    while len(points) > 10:
        edges = tree.update(points, parent)
        assert in_order(edges) == in_order(spanning_tree(points))
        k = len(points) - int(rng.integers(1, 6))
        parent = renumber(choose_merges(adjacency(edges), rng.permutation(len(points)), k, False))
        points, masses = merge_nodes(points, masses, parent)
    assert len(calls) == 3
    assert min(calls.values()) > 5


def test_lengths_that_differ_in_their_last_bits_keep_their_order():
    rng = np.random.default_rng(0)
    counts, lengths = rng.integers(3, size=1000), 1 + rng.integers(3000, size=1000) * 2.0**-52
    assert argsort_by_two(counts, lengths).tolist() == np.lexsort((lengths, counts)).tolist()
