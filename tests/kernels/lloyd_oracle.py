"""Lloyd's algorithm in plain NumPy, straight from the definition."""

from fractions import Fraction
from operator import mul

import numpy as np


def squared_distances(X, centres):
    return ((X[:, None] - centres) ** 2).sum(axis=2)


def exact_mean(rows, weights=None):
    shares = [1] * len(rows) if weights is None else list(map(Fraction, weights))
    totals = (sum(map(mul, map(Fraction, column), shares)) for column in rows.T.tolist())
    return [float(total / sum(shares)) for total in totals]


def true_cost(X, labels, weights=None):
    """Each cluster's mean is found in exact arithmetic."""
    weights, cost = np.ones(len(X)) if weights is None else weights, 0.0
    for members in (labels == cluster for cluster in set(labels)):
        mean = exact_mean(X[members], weights[members])
        cost += weights[members] @ ((X[members] - mean) ** 2).sum(axis=1)
    return cost


def plain_lloyd(X, centres, moving=None):
    """The labels, the centres and the number of passes."""
    centres, k = np.array(centres, float), len(centres)
    movers = range(k) if moving is None else np.flatnonzero(moving)
    previous, passes = None, 0
    while True:
        table = squared_distances(X, centres)
        labels, distances, passes = table.argmin(axis=1), table.min(axis=1), passes + 1
        if np.array_equal(labels, previous):
            return labels, centres, passes
        for cluster in movers:
            if cluster not in labels:
                spare = np.bincount(labels, minlength=k)[labels] > 1
                labels[np.where(spare, distances, -1).argmax()] = cluster
        for cluster in movers:
            centres[cluster] = exact_mean(X[labels == cluster])
        previous = labels
