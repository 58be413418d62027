"""ScoredRuns made by hand."""

import math

import numpy as np
import pandas as pd

from clusterbench.analysis.summary import summarise
from clusterbench.datasets.dataset import Dataset
from clusterbench.experiment.config.outputs import TableSpec
from clusterbench.experiment.config.plots import PlotSpec
from clusterbench.experiment.scored_runs import DataInfo, Labelling, ScoredRuns
from clusterbench.metrics import METRICS
from clusterbench.report.figures import draw_figures
from clusterbench.report.statistics import build_statistics
from clusterbench.report.tables import build_tables

AWKWARD_NAMES = ["a&b_50%", "<b>x</b>", "a|b", "$x$", "=1+1", "[red]x", "*a* `b`", "\\end{x}#~^"]


def blobs(n=120, k=3, features=2, seed=0):
    rng = np.random.default_rng(seed)
    classes = np.arange(n) % k
    centres = rng.uniform(-8, 8, (k, features)) * math.sqrt(k)
    names = tuple(f"x{i + 1}" for i in range(features))
    return Dataset(centres[classes] + rng.normal(size=(n, features)), names, classes, "made up")


def run(dataset, algorithm, k=3, seed=None, data_seed=None, status="ok", **others):
    identity = {"dataset": dataset, "algorithm": algorithm, "k": k, "seed": seed}
    remarks = {"timing": "1 thread" * (status == "ok"), "serial": True, "message": ""}
    return identity | {"data_seed": data_seed, "status": status, "noise_rows": 0} | remarks | others


def runs_of(metric, values, k=3):
    """From {data set: {algorithm: a value, or a list with one a seed}}; a text is a status."""
    return [
        run(dataset, algorithm, k, seed, status=value, message=f"it gave {value}")
        if isinstance(value, str)
        else run(dataset, algorithm, k, seed, **{metric: value})
        for dataset, row in values.items()
        for algorithm, cell in row.items()
        for seed, value in (enumerate(cell) if isinstance(cell, list) else [(None, cell)])
    ]


def make_results(rows, metrics, data=None, **fields):
    runs = pd.DataFrame(rows).astype(dict.fromkeys(["k", "seed", "data_seed"], "Int64"))
    for metric in metrics:
        runs[metric] = runs.get(metric, math.nan)
    available = runs.loc[runs["status"] != "unavailable", "dataset"].unique()
    datasets = {
        name: DataInfo((data or {}).get(name) or blobs(), "", f"{index:x}".rjust(64, "d"))
        for index, name in enumerate(available)
    }

    def labelling(index):
        dataset = datasets[runs.at[index, "dataset"]].data
        return Labelling(dataset.classes, dataset.features[:3])

    defaults = {
        "name": "trial", "title": "A trial", "labelling": labelling, "tables": None, "plots": None,
        "best_of": [], "notes": {}, "control": runs["algorithm"].iloc[0],
        "provenance": {"Seeds": "0 to 29"},
    }  # fmt: skip
    metrics = {name: METRICS[name] for name in metrics}
    return ScoredRuns(runs=runs, metrics=metrics, datasets=datasets, **defaults | fields)


def results_of(metric, values, **fields):
    return make_results(runs_of(metric, values), [metric], **fields)


def tables_of(results):
    return build_tables(results, summarise(results))


def statistics_of(results):
    return build_statistics(results, summarise(results))


def figures_of(results, folder):
    return draw_figures(results, summarise(results), folder)


def _filled(results):
    runs = results.runs
    return {
        "datasets": list(runs["dataset"].unique()),
        "algorithms": list(runs["algorithm"].unique()),
    }


def table_spec(results, **fields):
    return TableSpec(**{"name": "t", "metrics": list(results.metrics)} | _filled(results) | fields)


def plot_spec(results, **fields):
    return PlotSpec(**{"name": "p"} | _filled(results) | fields)


def study(
    n_datasets=8, algorithms=("Ours", "kmeans", "kmeans++", "pifkm", "Birch", "GMM"), seeds=30
):
    """An ordinary comparison, in which earlier algorithms tend to be better."""
    rng = np.random.default_rng(1)
    rows = [
        run(
            f"set{d}", name, seed=seed,
            cost=10.0 ** (1.7 * d) * (7 + 0.15 * a + rng.exponential(0.4)),
            time=4e-5 * 2**d * (1 + (a * 7 + 3) % 6) ** 2 * rng.uniform(1, 1.2),
            ari=0.9 - 0.03 * a * (d % 3) - rng.exponential(0.03),
        )
        for d in range(n_datasets)
        for a, name in enumerate(algorithms)
        for seed in range(seeds)
    ]  # fmt: skip
    data = {f"set{d}": blobs(150 * (d + 1), 3 + d % 8, 2 + d % 3, d) for d in range(n_datasets)}
    return make_results(rows, ["cost", "time", "ari"], data)
