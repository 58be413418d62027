"""Labelled data of many shapes, drawn at random. The label −1 is noise."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import ortho_group
from sklearn.datasets import make_circles, make_moons


def scene(rng):
    """Rings, arcs, waves, boxes and blobs of unequal sizes, packed closely, often in noise."""
    usual_rows, inequality = rng.choice([80, 150, 300, 600]), rng.choice([0, 0.4, 0.8])
    gap, pieces = rng.choice([0.08, 0.15, 0.3]) * np.sqrt(300 / usual_rows), []
    for _ in range(rng.integers(2, 10)):
        rows = max(80, int(usual_rows * rng.lognormal(0, inequality)))
        piece = _outline(rng, rows) @ ortho_group.rvs(2, random_state=rng)
        piece *= np.sqrt(rows / usual_rows) * rng.lognormal(0, 0.25)
        others, reach, moved = KDTree(np.vstack(pieces or [[1e9, 1e9]])), 0.3, piece
        while others.query(moved)[0].min() < gap:
            moved, reach = piece + rng.normal(0, reach, 2), reach * 1.01
        pieces.append(moved)
    return _with_noise(rng, pieces, rng.choice([0, 0, 0.05, 0.2]))


def _outline(rng, rows):
    along, jitter = rng.random(rows), rng.normal(0, rng.uniform(0.02, 0.08), (rows, 2))
    turn = along * rng.choice([2 * np.pi, rng.uniform(2, 4.7)])
    outlines = [
        np.c_[np.cos(turn), np.sin(turn)] + jitter,
        np.c_[3 * along - 1.5, 0.4 * np.sin(along * rng.uniform(5, 12))] + jitter,
        rng.uniform(-1, 1, (rows, 2)) * [0.9, rng.uniform(0.1, 0.7)],
        rng.normal(0, 0.4, (rows, 2)) * [1, rng.uniform(0.25, 1)],
    ]
    return outlines[rng.choice(4, p=[0.35, 0.15, 0.25, 0.25])]


def overlapping(rng):
    """Stretched, unequal blobs that overlap, in 2 to 30 dimensions, some with heavy tails."""
    features, apart = rng.choice([2, 2, 2, 3, 5, 10, 30]), rng.uniform(1.6, 3.2)
    usual_rows, inequality = rng.choice([40, 100, 250]), rng.choice([0, 0.5, 1])
    stretch, freedom = rng.choice([0, 0.3, 0.7]), rng.choice([5, 1000, 1000])
    placed, pieces = [], []
    for _ in range(rng.choice([2, 3, 4, 6, 9, 20])):
        shape = rng.lognormal(0, stretch, (features, 1)) * ortho_group.rvs(features, 1, rng)
        centre, reach = np.zeros(features), 0.5
        while any(_separation(centre - at, shape, its) < apart for at, its in placed):
            centre, reach = rng.normal(0, reach, features), reach * 1.02
        placed.append((centre, shape))
        rows = max(15, int(usual_rows * rng.lognormal(0, inequality)))
        pieces.append(rng.standard_t(freedom, (rows, features)) @ shape + centre)
    return _with_noise(rng, pieces, rng.choice([0, 0, 0, 0.05]))


def _separation(step, one, other):
    """The distance between two centres, over the sum of the blobs' spreads in that direction."""
    return step @ step / (np.linalg.norm(one @ step) + np.linalg.norm(other @ step) + 1e-12)


def textbook(rng):
    """Moons, circles, spirals or stripes, from clean to blurred."""
    rows, k, seed = rng.choice([300, 600, 1500]), rng.integers(2, 4), rng.integers(2**31)
    labels, radius = np.arange(rows) % k, np.sqrt(np.linspace(0.03, 1, rows)) * rng.uniform(4, 9)
    turn = radius + labels * 2 * np.pi / k
    spirals = radius[:, None] * np.c_[np.cos(turn), np.sin(turn)]
    stripes = rng.normal(0, [rng.uniform(1, 4), rng.uniform(0.05, 0.2)], (rows, 2))
    return [
        make_moons(rows, noise=rng.uniform(0.05, 0.16), random_state=seed),
        make_circles(rows, noise=rng.uniform(0.04, 0.1), factor=0.45, random_state=seed),
        (spirals + rng.normal(0, rng.uniform(0.02, 0.25), (rows, 2)), labels),
        (stripes + labels[:, None] * [0, 1], labels),
    ][rng.integers(4)]


def _with_noise(rng, pieces, share):
    X = np.vstack(pieces)
    noise = rng.uniform(X.min(axis=0), X.max(axis=0), (int(share * len(X)), X.shape[1]))
    sizes = [len(noise), *map(len, pieces)]
    return np.vstack([noise, X]), np.repeat(np.arange(-1, len(pieces)), sizes)
