"""Which runs of an experiment a figure of clusters shows."""

import numpy as np
import pandas as pd

from clusterbench.analysis.summary import Case
from clusterbench.experiment.scored_runs import OK
from clusterbench.report.notes import Footnotes, runs_of
from clusterbench.report.plots.clusters import Scene, scenes_figure
from clusterbench.report.plots.figure import NotedFigure
from clusterbench.report.plots.plot import Plot


def clusters_figure(plot: Plot) -> NotedFigure:
    footnotes = Footnotes(plot.results, plot.spec.algorithms)
    scenes = [_scene(plot, case, footnotes) for case in plot.cases]
    return scenes_figure(scenes, plot.spec.dimensions, footnotes.notes)


def _scene(plot: Plot, case: Case, footnotes: Footnotes) -> Scene:
    results, spec = plot.results, plot.spec
    name, k = case
    data = results.datasets[name].data
    facts = [f"{len(data.features):,} rows"]
    runs = runs_of(results, [name], spec.algorithms)
    if k is not None:
        runs = runs[runs["k"] == k]
        facts.append(f"k = {k}")
    if pd.notna(draw := runs["data_seed"].iloc[0]):
        runs = runs[runs["data_seed"] == draw]
        facts.append("first draw")
    runs = runs[runs["status"] == OK]
    if (seed := _first_shared_seed(runs)) is not None:
        runs = runs[runs["seed"].fillna(seed) == seed]
        facts.append(f"seed {seed}")

    labels: dict[str, np.ndarray | None] = {}
    starts = {}
    if spec.truth and data.classes is not None:
        labels["True classes"] = data.reference_labels
    indices = dict(zip(runs["algorithm"], runs.index, strict=True))
    for algorithm in spec.algorithms:
        title = footnotes.label(algorithm)
        labels[title] = None
        if algorithm in indices:
            labels[title], start = results.labelling(indices[algorithm])
            if spec.starts and start is not None:
                starts[title] = start
    return Scene(data.features, data.feature_names, labels, starts, f"{name}: {', '.join(facts)}")


def _first_shared_seed(runs: pd.DataFrame) -> int | None:
    """The first seed with which all succeeded, or else the most. The scores play no part."""
    successes = runs.groupby("seed", sort=False).size()
    return int(successes.idxmax()) if len(successes) else None
