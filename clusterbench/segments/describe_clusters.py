"""The tables that describe the clusters of a user's file."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from clusterbench.metrics import METRICS, Clustering
from clusterbench.report.numbers import Notation, notation
from clusterbench.report.table import Cell, Table
from clusterbench.segments.profiles import Profiles, main_classes, profile_clusters

_MOST_FEATURES, _MOST_MEANS = 100, 1_500
_MOST_FEATURES_ACROSS = 8
_MOST_TRAITS = 3
_SLIGHT, _NOTABLE = 0.2, 0.5
"""In standard deviations: the usual marks of a small and of a medium difference."""


def headings(columns: Sequence[Hashable]) -> list[str]:
    """The columns' names for tables and plots, where a bare number would read as a value."""
    return [f"column {name}" if name.isdigit() else name for name in map(str, columns)]


def profile_tables(clustering: Clustering, columns: Sequence[Hashable]) -> list[Table]:
    """`clustering` has the features in their own units, and its clusters count from 1."""
    profiles, names = profile_clusters(clustering), headings(columns)
    groups = [str(number) for number in range(1, clustering.labels.max() + 1)]
    if clustering.n_noise:
        groups.append("Noise")
    return [_sizes(clustering, profiles, groups, names), _means(profiles, groups, names)]


def _sizes(
    clustering: Clustering, profiles: Profiles, groups: Sequence[str], names: Sequence[str]
) -> Table:
    columns, n = ["Cluster", "Rows", "Share"], len(clustering.labels)
    rows = [
        [Cell(group, 0), Cell(f"{size:,}", size), _percent(size / n)]
        for group, size in zip(groups, profiles.sizes.tolist(), strict=True)
    ]
    notes = [f"High, low: at least {_NOTABLE} standard deviations from the mean of all rows."]
    if clustering.classes is not None:
        columns.append("Main class")
        for row, (name, share) in zip(rows, main_classes(clustering), strict=True):
            row.append(Cell(name, remark=_percent(share).text))
        notes.append(_agreement(clustering))
    for row, deviations in zip(rows, profiles.deviations, strict=True):
        row.append(Cell(_traits(deviations, names)))
    return Table("sizes", "Clusters", [*columns, "Stands out most by"], rows, notes)


def _percent(share: float) -> Cell:
    return Cell(f"{share:.1%}" if share >= 0.0005 else "<0.1%", share)


def _traits(deviations: np.ndarray, names: Sequence[str]) -> str:
    strengths = np.abs(deviations)
    least, lead = (_NOTABLE, "") if strengths.max() >= _NOTABLE else (_SLIGHT, "slightly: ")
    traits = [
        f"{'high' if deviations[i] > 0 else 'low'} {names[i]}"
        for i in np.argsort(-strengths, kind="stable")[:_MOST_TRAITS]
        if strengths[i] >= least
    ]
    return lead + ", ".join(traits) if traits else "nothing: near the average"


def _agreement(clustering: Clustering) -> str:
    scores = []
    for metric in METRICS["accuracy"], METRICS["ari"], METRICS["nmi"]:
        value = metric.compute(clustering)
        scores.append(f"{metric.title} {notation(value, metric).write(value)}")
    n_classes = len(clustering.contingency.class_sizes)
    return f"Agreement with the classes ({n_classes:,}), at best 1: {', '.join(scores)}."


def _means(profiles: Profiles, groups: Sequence[str], names: Sequence[str]) -> Table:
    """The longer side runs down the page, unless the features are few."""
    room = np.clip(_MOST_MEANS // len(profiles.sizes), _MOST_FEATURES_ACROSS, _MOST_FEATURES)
    shown = np.sort(np.argsort(-profiles.explained, kind="stable")[:room])
    notes = [f"These are the {len(shown)} of {len(names):,} columns that differ most by cluster."]
    notes *= len(shown) < len(names)
    features = [names[i] for i in shown]
    by_feature = []
    for i in shown:
        means = np.append(profiles.means[:, i], profiles.overall_means[i])
        write = _notation(means, profiles.within_sds[i]).write
        by_feature.append([Cell(write(mean), mean) for mean in means.tolist()])
    clusters = [*groups, "All"]

    title = "Means, in the file's own units"
    if len(features) > max(_MOST_FEATURES_ACROSS, len(clusters)):
        rows = [[Cell(name), *cells] for name, cells in zip(features, by_feature, strict=True)]
        return Table("means", title, ["Cluster", *clusters], rows, notes)
    rows = [[Cell(name, 0), *cells] for name, *cells in zip(clusters, *by_feature, strict=True)]
    return Table("means", title, ["Cluster", *features], rows[:-1], notes, footer=rows[-1:])


def _notation(means: np.ndarray, sd: float) -> Notation:
    """Two digits of the spread within clusters, or up to two more for small means."""
    sd = sd or np.ptp(means) or abs(means[0])
    unit = np.clip(np.median(np.abs(means)), sd / 100, sd)
    if not unit:
        return Notation(0, 0, "")
    magnitude = math.floor(math.log10(unit))
    exponent = 0 if -5 < magnitude < 12 else magnitude
    return Notation(exponent, max(0, 1 - magnitude + exponent), f"e{exponent}" if exponent else "")
