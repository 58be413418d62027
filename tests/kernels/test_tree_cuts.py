"""The neighbour graph, its cuts and the mixture's expectation step, against plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

from clusterbench.algorithms.mixture import maximise
from clusterbench.kernels.distances.gaussians import expect, likeliest, moments_by_label
from clusterbench.kernels.distances.nearest_row import nearest_rows
from clusterbench.kernels.spanning_trees.mst import reachability_tree
from clusterbench.kernels.spanning_trees.neighbour_graph import mutual_graph, normalised_cut
from clusterbench.kernels.spanning_trees.neighbours import nearest_neighbours
from clusterbench.kernels.spanning_trees.tree_cuts import cut_tree


def drawn(seed):
    """A table with its graph, its tree, and the graph's strengths and volumes by definition."""
    rng = np.random.default_rng(seed)
    n, count = rng.integers(20, 70), rng.integers(2, 11)
    X, copies = rng.normal(size=(n, rng.integers(1, 5))), rng.integers(1, 3, n)
    neighbours = nearest_neighbours(X, count)
    core = neighbours.squared_to(count // 2 + 1)

    distances = cdist(X, X)
    place = distances.argsort(axis=1).argsort(axis=1) - 1
    fading = np.clip(1 - np.maximum(place, place.T) / count, 0, None) * (place >= 0)
    reachability = np.maximum(distances, np.sqrt(np.maximum.outer(core, core)))
    strengths = fading * np.minimum.outer(copies, copies) / reachability
    volumes = copies * (1 + np.count_nonzero(fading, axis=1))
    graph, tree = mutual_graph(neighbours, core, copies), reachability_tree(X, neighbours, core)
    return graph, tree, strengths, volumes


@pytest.mark.parametrize("seed", range(10))
def test_the_normalised_cut_is_that_of_its_definition(seed):
    graph, _, strengths, volumes = drawn(seed)
    labels = (np.arange(len(volumes)) % 3).astype(np.int32)
    cuts = np.array([strengths[labels == c][:, labels != c].sum() for c in range(3)])
    for least in 0.0, np.median(cuts):
        expected = (np.maximum(cuts, least) / np.bincount(labels, volumes)).sum()
        assert normalised_cut(graph, labels, 3, least) == pytest.approx(expected)
    assert normalised_cut(graph, labels, 4, 1.0) == np.inf


@pytest.mark.parametrize("seed", range(10))
def test_each_cut_is_the_weakest_of_all_that_the_tree_allows(seed):
    graph, tree, strengths, volumes = drawn(seed)
    n, own = len(volumes), 1 / np.sqrt(tree.squared)

    def pieces(edges):
        joined = np.zeros((n, n))
        joined[tree.one[edges], tree.other[edges]] = 1
        return connected_components(joined, directed=False)[1]

    def cost(edge):
        labels = pieces([other for other in kept if other != edge])
        one, other = labels == labels[tree.one[edge]], labels == labels[tree.other[edge]]
        cut = strengths[one][:, other].sum() + own[edge]
        return cut / volumes[one].sum() + cut / volumes[other].sum()

    kept = list(range(n - 1))
    for k in range(2, 6):
        kept.remove(min(kept, key=cost))
        assert adjusted_rand_score(cut_tree(tree, own, graph, k), pieces(kept)) == 1


@pytest.mark.parametrize(("n", "features", "k"), [(50, 1, 2), (333, 2, 5), (2500, 7, 3)])
def test_the_expectation_step_equals_scipys_densities(n, features, k):
    rng = np.random.default_rng(n)
    start = (np.arange(n) % k).astype(np.int32)
    X = rng.normal(size=(n, features)) * (1 + start[:, None]) + 2 * start[:, None]
    rows = np.c_[np.ones(n), X]
    mixture = maximise(moments_by_label(rows, start, k))
    likelihood, found = expect(mixture, rows)

    groups, prior = [X[start == c] for c in range(k)], features**2 / 8
    scatters = [len(its) * np.cov(its.T, ddof=0) for its in groups]
    densities = np.array(
        [
            np.log(len(its) / n)
            + multivariate_normal.logpdf(
                X, its.mean(axis=0), (scatter + prior * sum(scatters) / n) / (len(its) + prior)
            )
            for its, scatter in zip(groups, scatters, strict=True)
        ]
    )
    shares = np.exp(densities - logsumexp(densities, axis=0))
    assert_array_equal(likeliest(mixture, rows), densities.argmax(axis=0))
    assert likelihood == pytest.approx(logsumexp(densities, axis=0).mean(), abs=1e-3)
    moments = np.einsum("cn,ni,nj->cij", shares, rows, rows)
    assert_allclose(found, moments, atol=1e-3 * moments.max())


@pytest.mark.parametrize("features", [2, 40])
def test_nearest_rows_are_exact_far_from_the_origin(features):
    stored, points = np.random.default_rng(0).normal(size=(2, 300, features)) + 1e9
    assert_array_equal(nearest_rows(points, stored), cdist(points, stored).argmin(axis=1))
