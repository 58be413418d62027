"""`clusterbench.cluster`: from a user's table to its segments."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from clusterbench.datasets import prepare
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.userfile import UserFile, read_file, write_clusters
from clusterbench.errors import InputError
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.kernels.runtime.announce import announce_compiling
from clusterbench.messages import count
from clusterbench.metrics import Clustering
from clusterbench.metrics.clustering import NOISE
from clusterbench.segments.choose_k import DEFAULT_MAX_K, choose_k
from clusterbench.segments.describe_clusters import headings
from clusterbench.segments.destinations import check_destinations, output_path
from clusterbench.segments.method import describe_method, fit_once, load_algorithm
from clusterbench.segments.options import ClusterOptions
from clusterbench.segments.profiles import number_by_size
from clusterbench.segments.segments import Segments
from clusterbench.tableio.write import check_output

_SCALING = {
    "standard": "Scaling: each column standardised to mean 0 and standard deviation 1.",
    "minmax": "Scaling: each column brought to the range 0 to 1 (minmax).",
    "l2": "Scaling: each row brought to length 1 (l2), so that only its direction counts.",
    "none": "Scaling: none, so the columns with the widest spread count most.",
}


def cluster(
    data: pd.DataFrame | str | PathLike[str],
    k: int | Literal["auto"] = "auto",
    *,
    max_k: int | None = None,
    algorithm: str = "split-merge",
    effort: Literal["fast", "thorough"] | None = None,
    scale: prepare.Scale = "standard",
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    plot: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **read_options: Any,
) -> Segments:
    """Cluster the rows of a DataFrame or a file. Text, date and id columns are left out.

    The keywords are the options of `clusterbench cluster`. `read_options` are label, drop,
    columns and missing, and for a file also header, separator, decimal, encoding and sheet.
    Bad input raises a `ValueError`.
    """
    options = ClusterOptions.from_keywords(
        k=k,
        max_k=max_k,
        algorithm=algorithm,
        effort=effort,
        scale=scale,
        seed=seed,
        out=out,
        plot=plot,
        overwrite=overwrite,
        **{name: value for name, value in read_options.items() if value is not None},
    )
    if not isinstance(data, pd.DataFrame | str | PathLike):
        raise InputError(f"`data` should be a DataFrame or a path, not {type(data).__name__}")
    file = None if isinstance(data, pd.DataFrame) else Path(data)
    check_destinations(file, options.out, options.plot, options.overwrite)
    method = load_algorithm(options.algorithm, options.effort)

    user_file = read_file(file or data, options)
    if options.out:
        check_output(options.out, user_file.table)
    try:
        features = prepare.dense(user_file.dataset.features)
        user_file = replace(user_file, dataset=replace(user_file.dataset, features=features))
        points = prepare.scale(features, options.scale)
        with announce_compiling():
            segments = _find_segments(user_file, points, method, options)
    except InputError as error:
        raise InputError(f"{file or user_file.dataset.source}: {error}") from None
    if isinstance(data, pd.DataFrame):
        segments = _named_as_in(data, segments, user_file)

    if options.out:
        with output_path(options.out, options.overwrite) as scratch:
            with_cluster = replace(user_file, clustered=segments.labels.notna().to_numpy())
            write_clusters(with_cluster, segments.labels.dropna().to_numpy(), scratch)
    if options.plot:
        with output_path(options.plot, options.overwrite) as scratch:
            _draw(scratch, user_file.dataset, points, segments, method, options.scale)
    return segments


def _find_segments(
    user_file: UserFile, points: np.ndarray, method: Algorithm, options: ClusterOptions
) -> Segments:
    data, choice = user_file.dataset, None
    k = None if options.k == "auto" else options.k
    if k is None and method.k_name:
        choice = choose_k(data.features, points, options.max_k or DEFAULT_MAX_K, options.seed)
        k = choice.chosen.k
    labels, warnings = fit_once(method, points, k, options.seed)
    clustering = Clustering(data.features, number_by_size(labels), data.classes)

    description = describe_method(method, k, options.seed, int(clustering.labels.max()))
    notes = [*user_file.account(), _SCALING[options.scale], description, *warnings]
    if clustering.n_noise:
        notes.append(f"Noise, which is in no cluster: {count(clustering.n_noise, 'row')}.")
    every_row = _label_every_row(user_file, clustering.labels)
    return Segments(every_row, list(data.feature_names), notes, clustering, choice)


def _label_every_row(user_file: UserFile, numbers: np.ndarray) -> pd.Series:
    """The output's new column. It is empty for noise, and for rows that were left out."""
    labels = np.full(user_file.table.n_rows, NOISE)
    labels[user_file.clustered] = numbers
    name = user_file.table.free_name("cluster")
    return pd.Series(pd.arrays.IntegerArray(labels, mask=labels == NOISE), name=name)


def _named_as_in(frame: pd.DataFrame, segments: Segments, user_file: UserFile) -> Segments:
    """With the frame's index, and its own column names, which the reader turned into text."""
    own_names = dict(zip(user_file.table.names, frame.columns, strict=False))
    columns = [own_names.get(name, name) for name in user_file.dataset.feature_names]
    return replace(segments, labels=segments.labels.set_axis(frame.index), columns=columns)


def _draw(
    path: Path, data: Dataset, points: np.ndarray, segments: Segments, method: Algorithm, scale: str
) -> None:
    from clusterbench.report.plots.numbered import draw_numbered  # matplotlib is slow to import.

    needs_no_projection = len(segments.columns) <= 2
    features = data.features if needs_no_projection else points
    numbers = np.maximum(segments.clustering.labels, 0)  # The plot takes 0 for noise.
    title = f"{data.source}: {method.name}, k = {segments.k}"
    notes = [_SCALING[scale], method.note]
    if segments.clustering.n_noise:
        notes.append("The grey dots are noise.")
    draw_numbered(path, features, headings(data.feature_names), numbers, title, notes)
