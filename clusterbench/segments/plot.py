"""The picture that `--plot` writes."""

from pathlib import Path

import numpy as np

from clusterbench.segments.descriptions import heading
from clusterbench.segments.preparation import Preparation
from clusterbench.segments.segments import Segments
from clusterbench.segments.treatments import SCALING


def draw_segments(path: Path, segments: Segments) -> None:
    from clusterbench.report.plots.numbered import draw_numbered  # matplotlib is slow to import.

    preparation, method = segments.preparation, segments.algorithm
    data, points = preparation.user_file.dataset, preparation.prepared.points
    needs_no_projection = len(segments.columns) <= 2 and not preparation.recipe.categories
    features = _without_wild_cells(preparation) if needs_no_projection else points
    names = list(map(heading, preparation.prepared.feature_names))
    numbers = np.maximum(segments.clustering.labels, 0)  # The plot takes 0 for noise.
    title = f"{data.source}: {method.name}, k = {segments.k}"
    scale = preparation.recipe.scale
    scaling = "Each column was prepared by its kind." if scale == "auto" else SCALING[scale]
    notes = [scaling, method.note]
    if needs_no_projection and any(len(each.wild_rows) for each in preparation.treatments):
        notes.append("Wild cells are drawn at the edge of the others.")
    if segments.clustering.n_noise:
        notes.append("The grey dots are noise.")
    draw_numbered(path, features, names, numbers, title, notes)


def _without_wild_cells(preparation: Preparation) -> np.ndarray:
    """The numbers in their own units. One 99999 would squeeze the rest into a corner."""
    data = preparation.user_file.dataset
    values = data.features.copy()
    wild = {each.name: each.wild_rows for each in preparation.treatments}
    for name, column in zip(data.feature_names, values.T, strict=True):
        usual = np.delete(column, wild[name])
        column.clip(usual.min(), usual.max(), out=column)
    return values
