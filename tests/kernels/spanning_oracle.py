"""The minimum spanning tree from its definition, and inputs that are hard for it."""

import numpy as np
from sklearn.datasets import make_blobs


def squared_distances(points):
    """Summed feature by feature, which fixes the rounding and so what counts as a tie."""
    return sum((column[:, None] - column[None, :]) ** 2 for column in points.T)


def oracle_neighbours(points, count):
    squared = squared_distances(points)
    np.fill_diagonal(squared, np.inf)
    rows = squared.argsort(axis=1, kind="stable")[:, :count]
    return rows, np.take_along_axis(squared, rows, axis=1)


def oracle_weights(points, core):
    """Squared mutual reachability, and a little less for an edge that is shorter than that."""
    squared, greater = squared_distances(points), np.maximum.outer(core, core)
    return np.maximum(squared, greater + (squared - greater) * 2.0**-32)


def oracle_tree(points, core=None):
    """Kruskal's algorithm on all pairs: the edges (squared length, lower, higher), in order."""
    lower, higher = np.triu_indices(len(points), 1)
    weights = squared_distances(points) if core is None else oracle_weights(points, core)
    squared = weights[lower, higher]
    waiting = np.lexsort((higher, lower, squared))
    component = np.arange(len(points))
    edges = []
    while len(waiting):
        batch, waiting = np.split(waiting, [4 * len(points)])
        for pair in batch:
            a, b = int(lower[pair]), int(higher[pair])
            if component[a] != component[b]:
                component[component == component[b]] = component[a]
                edges.append((float(squared[pair]), a, b))
        waiting = waiting[component[lower[waiting]] != component[higher[waiting]]]
    return edges


def in_order(edges):
    """Our edges in the oracle's form."""
    lower, higher = np.sort([edges.one, edges.other], axis=0).tolist()
    return sorted(zip(edges.squared.tolist(), lower, higher, strict=True))


SHAPES = {
    "normal": lambda rng, n, d: rng.normal(size=(n, d)),
    "blobs": lambda rng, n, d: make_blobs(n, d, centers=4, random_state=rng.integers(99))[0],
    "heavy tails": lambda rng, n, d: rng.standard_cauchy(size=(n, d)),
    "integer grid": lambda rng, n, d: rng.integers(0, 2 + 12 // d, size=(n, d)).astype(float),
    "one decimal": lambda rng, n, d: rng.normal(size=(n, d)).round(1),
    "far apart": lambda rng, n, d: rng.normal(size=(n, d)) + 1e7 * rng.integers(0, 3, size=(n, 1)),
    "near ties": lambda rng, n, d: rng.integers(0, 4, size=(n, d)) + 1e-9 * rng.random((n, d)),
    "all scales": lambda rng, n, d: (
        rng.normal(size=(n, d)) * 10.0 ** rng.integers(-200, 99, (n, 1))
    ),
    "duplicates": lambda rng, n, d: rng.normal(size=(1 + n // 2, d))[
        rng.integers(0, 1 + n // 2, n)
    ],
}


def sample(shape, n, d, seed=0):
    return np.ascontiguousarray(SHAPES[shape](np.random.default_rng(seed), n, d))
