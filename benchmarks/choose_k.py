"""What `-k auto` chooses on real tables, and how often it is right on generated data.

Each seed draws one set of well-separated blobs and one set with no clusters.
"""

from collections import Counter

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import adjusted_rand_score

import clusterbench
from benchmarks.data import FOLDER
from benchmarks.harness import show
from clusterbench.datasets.named import load_named
from clusterbench.errors import InputError
from clusterbench.segments.choose_k import choose_k
from clusterbench.segments.options import PrepareOptions
from clusterbench.segments.preparation import prepare_table
from clusterbench.segments.sample import DEFAULT_MAX_K

SEEDS, OTHER_SEEDS = range(2000, 2280), range(1, 5)
WIDTHS = [1, 2, 2, 3, 5, 10, 20, 50]
SHAPES = [
    "uniform", "Gaussian", "correlated", "lognormal", "both", "heavy-tailed", "ratings", "Likert",
    "categories",
]  # fmt: skip
# Files in tables/, each with its column of classes.
TABLES = {
    "geyser": "kind", "penguins": "species", "votes": "Class", "telco": "Churn", "mall": None,
    "rfm": None, "usarrests": None,
}  # fmt: skip
UCI = ["iris", "wine", "seeds", "soybean", "wholesale", "segment", "mfccs"]
BUNDLED = {"breast cancer": load_breast_cancer, "digits": load_digits}
# These had no part in the method's design.
FOR_CHECKING = [
    "uci/ionosphere", "uci/sonar", "uci/yeast", "fcps/engytime", "fcps/hepta", "fcps/tetra",
    "fcps/twodiamonds", "fcps/wingnut", "wut/mk1", "wut/x1", "wut/x2", "wut/x3", "wut/z2",
]  # fmt: skip


def prepared(features, scale="auto"):
    frame = pd.DataFrame(features).add_prefix("x")
    return prepare_table(frame, PrepareOptions(scale=scale)).prepared


def real_table(name):
    """The table, and its classes or None."""
    if name in TABLES:
        frame = pd.read_csv(FOLDER / "tables" / f"{name}.csv", na_values=[" "])
        return frame, frame.pop(TABLES[name]) if TABLES[name] else None
    if name in BUNDLED:
        return BUNDLED[name](return_X_y=True, as_frame=True)
    if name in UCI:
        data = load_named(name, FOLDER)
        return pd.DataFrame(data.features, columns=data.feature_names), data.classes
    features, classes = (
        np.loadtxt(FOLDER / "suite" / f"{name}.{x}.gz") for x in ("data", "labels0")
    )
    return pd.DataFrame(features).add_prefix("x"), classes


def judge_table(name):
    frame, classes = real_table(name)
    run = clusterbench.cluster(frame, missing="impute")
    chosen = run.choice.chosen
    others = [choose_k(run.preparation.prepared, DEFAULT_MAX_K, seed) for seed in OTHER_SEEDS]
    cells = [
        f"k = {run.k} (from other starts {' '.join(str(one.chosen.k) for one in others)})",
        f"then {', '.join(str(one.k) for one in run.choice.runners_up)}",
        chosen.separation.kind,
        f"stability {chosen.stability.overall:.2f}",
    ]
    if classes is not None:
        k = len(set(classes))
        at_k = clusterbench.cluster(frame, k, missing="impute")
        auto, given = (adjusted_rand_score(classes, x.labels.fillna(0)) for x in (run, at_k))
        cells.append(f"ARI {auto:.2f}, and {given:.2f} at the {k} classes")
    show(name, *cells)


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
        "Likert": np.clip(np.rint(3 + 0.8 * correlated), 1, 5),
        "categories": np.array(list("abcde"))[rng.binomial(rng.integers(1, 5, width), 0.4, size)],
    }[shape]


def outcomes(seed):
    rng = np.random.default_rng(seed)
    (features, classes), scale = uneven_blobs(rng), ["none", "auto"][seed % 2]
    chosen, k = choose_k(prepared(features, scale), DEFAULT_MAX_K).chosen, classes.max() + 1
    if chosen.k != k:
        show(f"seed {seed}", features.shape, f"scale {scale}", f"k = {k}", f"chose {chosen.k}")
    yield f"blobs: {'true k' if chosen.k == k else 'missed'}, {chosen.separation.kind}"

    features = one_mass(rng, shape := SHAPES[seed % len(SHAPES)])
    yield f"{shape}: {choose_k(prepared(features), DEFAULT_MAX_K).chosen.separation.kind}"


def auto_k():
    for name in [*TABLES, *UCI, *BUNDLED, *FOR_CHECKING]:
        try:
            judge_table(name)
        except (InputError, FileNotFoundError) as error:
            show(name, f"skipped: {error}")
    tally = Counter(one for seed in SEEDS for one in outcomes(seed))
    for outcome, times in sorted(tally.items()):
        print(f"{times:4} {outcome}")
