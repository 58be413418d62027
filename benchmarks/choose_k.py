"""How often `-k auto` is right on generated data.

Each seed draws one set of well-separated blobs and one set with no clusters.
"""

from collections import Counter

import numpy as np

from clusterbench import SplitMergeKMeans
from clusterbench.datasets.prepare import scale
from clusterbench.metrics import METRICS, Clustering
from clusterbench.segments.choose_k import DEFAULT_MAX_K, choose_k

SEEDS = range(2000, 2280)
WIDTHS = [1, 2, 2, 3, 5, 10, 20, 50]
SHAPES = ["uniform", "Gaussian", "correlated", "lognormal", "both", "heavy-tailed", "ratings"]


def log_uniform(rng, low, high):
    return round(np.exp(rng.uniform(np.log(low), np.log(high))))


def uneven_blobs(rng):
    """Sizes differ up to tenfold and spreads up to fourfold; centres are 7 or more sd apart."""
    k, width = log_uniform(rng, 2, 50), rng.choice(WIDTHS)
    sizes = log_uniform(rng, 10, 1000) * rng.choice([1, 3, 10]) ** rng.uniform(-0.5, 0.5, k)
    sds = rng.choice([1, 2, 4]) ** rng.uniform(-0.5, 0.5, k)
    box = gap = rng.choice([3, 4, 6]) + np.sqrt(width) / 2
    centres = np.empty((0, width))
    while (placed := len(centres)) < k:
        centre = rng.uniform(-box, box, width)
        if (np.linalg.norm(centres - centre, axis=1) >= gap * (sds[:placed] + sds[placed])).all():
            centres = np.vstack([centres, centre])
        else:
            box *= 1.01
    classes = np.repeat(np.arange(k), np.maximum(5, sizes.astype(int)))
    return centres[classes] + rng.normal(size=(len(classes), width)) * sds[classes, None], classes


def one_mass(rng, shape):
    size = n, width = log_uniform(rng, 20, 10_000), rng.choice(WIDTHS)
    mixed = rng.normal(size=size) @ rng.normal(size=(width, width))
    correlated = mixed / mixed.std(axis=0) + rng.normal(size=(n, 1))
    return {
        "uniform": rng.random(size),
        "Gaussian": rng.normal(size=size),
        "correlated": correlated,
        "lognormal": rng.lognormal(size=size),
        "both": np.exp(0.7 * correlated),
        "heavy-tailed": rng.standard_t(3, size),
        "ratings": rng.integers(1, 6, size).astype(float),
    }[shape]


def outcomes(seed):
    rng = np.random.default_rng(seed)
    (features, classes), scaling = uneven_blobs(rng), ["none", "standard"][seed % 2]
    points, k = scale(features, scaling), classes.max() + 1
    choice = choose_k(features, points, DEFAULT_MAX_K, 0)
    if choice.chosen.k == k:
        outcome = "true k" if choice.has_structure else "true k, but called unclear"
    else:
        labels = SplitMergeKMeans(k, random_state=0).fit_predict(points)
        ari = METRICS["ari"].compute(Clustering(points, labels, classes))
        outcome = "missed" if ari == 1 else "missed, and k-means at the true k misplaces rows"
        print(f"seed {seed}: {points.shape}, k = {k}, chose {choice.chosen.k}, ARI at k {ari:.3f}")
    yield f"blobs, scale {scaling}: {outcome}"

    features = one_mass(rng, shape := SHAPES[seed % len(SHAPES)])
    choice = choose_k(features, scale(features, "standard"), DEFAULT_MAX_K, 0)
    yield f"{shape}: {'false clusters' if choice.has_structure else 'no clear structure'}"


def auto_k():
    tally = Counter(one for seed in SEEDS for one in outcomes(seed))
    for outcome, times in sorted(tally.items()):
        print(f"{times:4} {outcome}")
