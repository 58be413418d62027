"""Split-merge's thorough effort beside the lowest known costs of the classic k-means instances.

A gap is the mean over the seeds of how far a cost lies above `lowest_seen`, which is the lower of
the published figure and earlier long searches. Times are of the processor, for one seed.
"""

import time
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.data import FOLDER
from benchmarks.harness import show, verdict
from clusterbench import SplitMergeKMeans

MSSC = FOLDER / "mssc"
# The instances that have a proven optimum or HG-means' cost get more seeds.
SEEDS, CHECKED_SEEDS = 2, 10
# The search was designed on these sets. The others were only checked.
DESIGN = ["congress", "d15112", "image", "ionosphere", "letter", "page", "pendigit"]
MEAN_GAP, WORST_GAP, ABOVE_HG_MEANS = 5e-4, 5e-3, 1e-4


def lowest_cost():
    if not (MSSC / "best_known.csv").exists():
        show("The lowest known costs", f"skipped: no best_known.csv in {MSSC}")
        return
    known = pd.read_csv(MSSC / "best_known.csv")
    known.index = known.dataset + ", k = " + known.k.astype(str)
    for name in known.dataset.unique():  # Compile before timing; wide tables have other kernels.
        SplitMergeKMeans(2, effort="thorough").fit(_load(name)[:500])
    known = known.join(known.apply(_fit, axis=1))
    known["gap"] = known.cost / known.lowest_seen - 1

    for name, instances in known.groupby("dataset"):
        _summarise(name, instances)
    _summarise("The sets used in the design", known[known.dataset.isin(DESIGN)])
    _summarise("The other sets", known[~known.dataset.isin(DESIGN)])
    is_met = known.gap.mean() <= MEAN_GAP and known.gap.max() <= WORST_GAP
    _summarise("All", known, verdict(is_met, f"{MEAN_GAP:.2%} and {WORST_GAP:.1%}"))

    for title, row in known[known.proven == "yes"].iterrows():
        gap = row.highest / row.lowest_seen - 1
        show(title, f"the worst seed {gap:+.4%} on the proven optimum {verdict(gap < 1e-9, '0')}")
    for title, row in known.dropna(subset="hg_means_cost").iterrows():
        gap = row.cost / row.hg_means_cost - 1
        target = verdict(gap <= ABOVE_HG_MEANS, f"{ABOVE_HG_MEANS:.2%}")
        times = f"{row.seconds:.2f} s, HG-means' recorded run {row.hg_means_seconds} s"
        show(title, f"{gap:+.4%} on HG-means {target}", times)


def _fit(row):
    X = _load(row.dataset)
    seeds = CHECKED_SEEDS if row.proven == "yes" or pd.notna(row.hg_means_cost) else SEEDS
    models = [SplitMergeKMeans(row.k, effort="thorough", random_state=s) for s in range(seeds)]
    start = time.process_time()
    costs = [model.fit(X).inertia_ for model in models]
    seconds = (time.process_time() - start) / seeds
    return pd.Series({"cost": np.mean(costs), "highest": max(costs), "seconds": seconds})


@cache
def _load(name):
    return np.loadtxt(MSSC / f"{name}.data.gz")


def _summarise(title, instances, *cells):
    gaps = instances.gap
    show(
        f"{title} ({len(gaps)})",
        f"mean gap {gaps.mean():+.3%} ({gaps.clip(lower=0).mean():.3%} if none counts below 0)",
        f"worst {gaps.max():+.3%}",
        f"{instances.seconds.sum():.2f} s",
        *cells,
    )
