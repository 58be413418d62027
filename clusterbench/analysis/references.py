"""One score for a data set with several reference partitions: the best over them.

This is the protocol of Gagolewski's benchmark suite (SoftwareX 20, 101270, 2022).
"""

from collections.abc import Iterable, Mapping

import pandas as pd

from clusterbench.experiment.scored_runs import OK
from clusterbench.metrics import Metric


def takes_best(metric: Metric) -> bool:
    """Only scores against the classes do: a cost or a time compares only at one k."""
    return metric.needs_classes and metric.higher_is_better is not None


def best_over_references(
    runs: pd.DataFrame, reference_ks: Mapping[str, list[int]], metrics: Iterable[Metric]
) -> pd.DataFrame:
    """Of each seed's runs at the references' k, keep the first, with the best of their scores."""
    if not reference_ks:
        return runs
    metrics, runs = list(metrics), runs.copy()
    first_k = runs["dataset"].map({name: ks[0] for name, ks in reference_ks.items()})
    several = runs[first_k.notna()]
    keys = ["dataset", "algorithm", "seed", "data_seed"]
    by_seed = several.groupby(keys, dropna=False)
    for metric in filter(takes_best, metrics):
        best = by_seed[metric.name].transform("max" if metric.higher_is_better else "min")
        runs.loc[several.index, metric.name] = best

    # Without the fit at one k the best is not known, so the seed has failed.
    failure = several["status"].where(several["status"] != OK)
    failure = failure.groupby(by_seed.ngroup()).transform("first").dropna()
    runs.loc[failure.index, "status"] = failure
    runs.loc[failure.index, [metric.name for metric in metrics]] = float("nan")
    return runs.drop(several.index[several["k"] != first_k[several.index]])
