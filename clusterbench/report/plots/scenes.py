"""Which runs of an experiment a figure of clusters shows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from clusterbench.analysis.summary import Case
from clusterbench.experiment.scored_runs import OK
from clusterbench.messages import listed
from clusterbench.metrics import Clustering, Metric
from clusterbench.report.notes import Remarks
from clusterbench.report.numbers import notation
from clusterbench.report.plots.clusters import Scene, scenes_figure
from clusterbench.report.plots.figure import NotedFigure
from clusterbench.report.plots.gallery import gallery_figure
from clusterbench.report.plots.plot import Plot
from clusterbench.report.plots.view import TSNE_ROWS


def clusters_figure(plot: Plot) -> NotedFigure:
    spec, scenes, notes = plot.spec, [], []
    for case in plot.cases:
        scene = _scene(plot, case, plot.metric)
        scores = {title: f"{plot.metric.title} {text}" for title, text in scene.scores.items()}
        for projection in spec.projection if scene.features.shape[1] > 2 else ["pca"]:
            scenes.append(replace(scene, scores=scores, by_tsne=projection == "tsne"))
            scene = replace(scene, heading="")
    if len(plot.cases) == 1:
        notes.append(f"{scenes[0].heading}.")
        scenes[0] = replace(scenes[0], heading="")
    if any(scene.by_tsne for scene in scenes):
        notes.append(
            f"t-SNE shows a random sample of at most {TSNE_ROWS:,} rows, and no centres. "
            "The gaps between its groups, and their sizes, mean little."
        )
    return scenes_figure(scenes, spec.dimensions, [*notes, *_notes(plot)], plot.width)


def gallery_of(plot: Plot) -> NotedFigure:
    metric = plot.metric  # Small panels have room for two decimals.
    metric = replace(metric, decimals=metric.decimals and min(metric.decimals, 2))
    scenes = [
        replace(_scene(plot, case, metric), heading=name)
        for case, name in zip(plot.cases, plot.case_names, strict=True)
    ]
    key = (
        "Each panel is the fit with the first seed that all share; under it stands that fit's "
        f"{plot.metric.title}. Colours are clusters, and small grey points are noise."
    )
    return gallery_figure(scenes, [key, *_notes(plot)], plot.width)


def _notes(plot: Plot) -> list[str]:
    results, datasets = plot.results, [name for name, _ in plot.cases]
    notes = Remarks(results, datasets, plot.spec.algorithms).noise(plot.spec.metric)
    if several := [name for name in datasets if name in results.reference_ks]:
        notes.append(f"With several references, the first one's k is shown: {listed(several)}.")
    return notes + plot.footnotes.notes


def _scene(plot: Plot, case: Case, metric: Metric) -> Scene:
    results, spec = plot.results, plot.spec
    name, k = case
    data = results.datasets[name].data
    facts = [f"{len(data.features):,} rows"]
    runs = Remarks(results, [name], spec.algorithms).runs
    if k is not None:
        runs = runs[runs["k"] == k]
        facts.append(f"k = {k}")
    if pd.notna(draw := runs["data_seed"].iloc[0]):
        runs = runs[runs["data_seed"] == draw]
        facts.append("first draw")
    runs = runs[runs["status"] == OK]
    # The first seed with which all succeeded, or else the most. The scores play no part.
    if len(successes := runs.groupby("seed", sort=False).size()):
        seed = int(successes.idxmax())
        runs = runs[runs["seed"].fillna(seed) == seed]
        facts.append(f"seed {seed}")

    labels: dict[str, np.ndarray | None] = {}
    starts, values = {}, {}
    if spec.truth and (classes := data.reference_labels) is not None:
        labels["True classes"] = classes
        if metric.name == "cost":
            values["True classes"] = metric.compute(Clustering(data.features, classes))
    indices = dict(zip(runs["algorithm"], runs.index, strict=True))
    for algorithm in spec.algorithms:
        title = plot.footnotes.label(algorithm)
        labels[title] = None
        if algorithm in indices:
            labels[title], start = results.labelling(indices[algorithm])
            # This fit's own score: `runs` has the best over the references' k.
            values[title] = results.all_runs[metric.name].astype(float)[indices[algorithm]]
            if spec.starts and start is not None:
                starts[title] = start
    scores = {
        title: notation(value, metric, values.values()).write(value)
        for title, value in values.items()
    }
    heading = f"{name}: {', '.join(facts)}"
    return Scene(data.features, data.feature_names, labels, starts, heading, scores)
