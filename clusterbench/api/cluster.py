"""`clusterbench.cluster`: from a user's table to its segments."""

from collections.abc import Hashable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from clusterbench.datasets.userfile import UserFile, place_of, write_clusters
from clusterbench.errors import InputError, naming
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.kernels.runtime.announce import announce_compiling
from clusterbench.messages import count
from clusterbench.metrics import Clustering
from clusterbench.metrics.clustering import NOISE
from clusterbench.segments.choose_k import DEFAULT_MAX_K, choose_k
from clusterbench.segments.describe_clusters import headings
from clusterbench.segments.destinations import check_destinations, output_path
from clusterbench.segments.method import describe_method, fit_segments, load_algorithm
from clusterbench.segments.options import ClusterOptions
from clusterbench.segments.preparation import Preparation, prepare_table
from clusterbench.segments.segments import Segments
from clusterbench.segments.treatments import SCALING
from clusterbench.tableio.write import check_output


def cluster(
    data: pd.DataFrame | str | PathLike[str], k: int | Literal["auto"] = "auto", **keywords: Any
) -> Segments:
    """Cluster the rows of a DataFrame or a file. Bad input raises a `ValueError`.

    The keywords are the options of `clusterbench cluster`:

    - the columns: label, drop, columns, categories, as_category
    - their preparation: missing, scale, compress, cap
    - the method: max_k, algorithm, effort, seed
    - the outputs: out, plot, overwrite
    - a file's layout: header, separator, decimal, encoding, sheet
    """
    options = ClusterOptions.from_keywords(k=k, **keywords)
    if not isinstance(data, pd.DataFrame | str | PathLike):
        raise InputError(f"`data` should be a DataFrame or a path, not {type(data).__name__}")
    file = None if isinstance(data, pd.DataFrame) else Path(data)
    check_destinations(file, options.out, options.plot, options.overwrite)
    method = load_algorithm(options.algorithm, options.effort)

    preparation = prepare_table(file or data, options)
    user_file = preparation.user_file
    if options.out:
        check_output(options.out, user_file.table)
    with naming(place_of(file or data)), announce_compiling():
        segments = _find_segments(preparation, method, options)
    if isinstance(data, pd.DataFrame):
        segments = _named_as_in(data, segments, user_file)

    if options.out:
        with output_path(options.out, options.overwrite) as scratch:
            with_cluster = replace(user_file, clustered=segments.labels.notna().to_numpy())
            write_clusters(with_cluster, segments.labels.dropna().to_numpy(), scratch)
    if options.plot:
        with output_path(options.plot, options.overwrite) as scratch:
            _draw(scratch, segments, method)
    return segments


def _find_segments(
    preparation: Preparation, method: Algorithm, options: ClusterOptions
) -> Segments:
    user_file, prepared, choice = preparation.user_file, preparation.prepared, None
    k = None if options.k == "auto" else options.k
    if k is None and method.k_name:
        points = prepared.points
        choice = choose_k(points, points, options.max_k or DEFAULT_MAX_K, options.seed)
        k = choice.chosen.k
    numbers, warnings = fit_segments(method, prepared, k, options.seed, options.scale == "auto")
    values, features = _in_own_units(user_file)
    clustering = Clustering(values, numbers, user_file.dataset.classes)

    description = describe_method(method, k, options.seed, int(numbers.max()))
    notes = [*preparation.notes, description, *warnings]
    if clustering.n_noise:
        notes.append(f"Noise, which is in no cluster: {count(clustering.n_noise, 'row')}.")
    labels = _label_every_row(user_file, numbers)
    return Segments(labels, [*user_file.used], notes, clustering, choice, preparation, features)


def _in_own_units(user_file: UserFile) -> tuple[np.ndarray, list[Hashable]]:
    """The numbers, then a column of 0 and 1 for each category's commonest values."""
    data = user_file.dataset
    flags = {
        f"{name}: {value}": cells == value
        for name, cells in user_file.categories.items()
        for value in cells.value_counts().nlargest(5).index
    }
    values = np.column_stack([data.features, *flags.values()]) if flags else data.features
    return values, [*data.feature_names, *flags]


def _label_every_row(user_file: UserFile, numbers: np.ndarray) -> pd.Series:
    """The output's new column. It is empty for noise, and for rows that were left out."""
    labels = np.full(user_file.table.n_rows, NOISE)
    labels[user_file.clustered] = numbers
    name = user_file.table.free_name("cluster")
    return pd.Series(pd.arrays.IntegerArray(labels, mask=labels == NOISE), name=name)


def _named_as_in(frame: pd.DataFrame, segments: Segments, user_file: UserFile) -> Segments:
    """With the frame's index, and its own column names, which the reader turned into text."""
    own: dict[Hashable, Hashable] = dict(zip(user_file.table.names, frame.columns, strict=False))
    return replace(
        segments,
        labels=segments.labels.set_axis(frame.index),
        columns=[own.get(name, name) for name in segments.columns],
        features=[own.get(name, name) for name in segments.features],
    )


def _draw(path: Path, segments: Segments, method: Algorithm) -> None:
    from clusterbench.report.plots.numbered import draw_numbered  # matplotlib is slow to import.

    preparation = segments.preparation
    data, points = preparation.user_file.dataset, preparation.prepared.points
    needs_no_projection = len(segments.columns) <= 2 and not preparation.recipe.categories
    features = data.features if needs_no_projection else points
    names = [c.name for c in preparation.prepared.columns for _ in points[0, c.features]]
    numbers = np.maximum(segments.clustering.labels, 0)  # The plot takes 0 for noise.
    title = f"{data.source}: {method.name}, k = {segments.k}"
    notes = [SCALING[preparation.recipe.scale], method.note]
    if segments.clustering.n_noise:
        notes.append("The grey dots are noise.")
    draw_numbered(path, features, headings(names), numbers, title, notes)
