"""`clusterbench.cluster`: from a user's table to its segments."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from clusterbench.datasets.userfile import UserFile, place_of, write_clusters
from clusterbench.errors import naming
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.kernels.runtime.announce import announce_compiling
from clusterbench.messages import count
from clusterbench.metrics import Clustering
from clusterbench.segments.choose_k import choose_k
from clusterbench.segments.destinations import check_destinations, output_path
from clusterbench.segments.method import describe_method, fit_segments, load_algorithm
from clusterbench.segments.options import ClusterOptions, Data, source_of
from clusterbench.segments.plot import draw_segments
from clusterbench.segments.preparation import Preparation, prepare_table
from clusterbench.segments.profile_tables import sheet_rows
from clusterbench.segments.regions import check_can_save
from clusterbench.segments.rows import label_every_row
from clusterbench.segments.sample import DEFAULT_MAX_K
from clusterbench.segments.segments import Segments
from clusterbench.tableio.write import check_output


def cluster(data: Data, k: int | Literal["auto"] = "auto", **keywords: Any) -> Segments:
    """Cluster the rows of a DataFrame or a file. Bad input raises a `ValueError`.

    The keywords are the options of `clusterbench cluster`:

    - the columns: label, drop, columns, categories, as_category
    - their preparation: missing, scale, compress, cap
    - the method: max_k, algorithm, effort, seed
    - the outputs: out, plot, report, save, overwrite
    - a file's layout: header, separator, decimal, encoding, sheet
    """
    options, source = ClusterOptions.from_keywords(k=k, **keywords), source_of(data)
    out, plot, save, overwrite = options.out, options.plot, options.save, options.overwrite
    check_destinations(source, overwrite, out=out, plot=plot, report=options.report, save=save)
    method = load_algorithm(options.algorithm, options.effort)

    preparation = prepare_table(source, options)
    if out:
        check_output(out, preparation.user_file.table)
    with naming(place_of(source)), announce_compiling():
        if save:
            check_can_save(method, preparation.prepared.points)
        segments = _find_segments(source, preparation, method, options)

    if save:
        segments.save(save, overwrite)
    if out:
        with output_path(out, overwrite) as scratch:
            profiles = sheet_rows(segments.portrait) if out.suffix.lower() == ".xlsx" else []
            write_clusters(preparation.user_file, segments.clustering.labels, scratch, profiles)
    if plot:
        with output_path(plot, overwrite) as scratch:
            draw_segments(scratch, segments)
    if options.report:
        from clusterbench.segments.page import write_report  # matplotlib is slow to import.

        with output_path(options.report, overwrite) as scratch:
            write_report(scratch, segments)
    return segments


def _find_segments(
    source: Path | pd.DataFrame,
    preparation: Preparation,
    method: Algorithm,
    options: ClusterOptions,
) -> Segments:
    user_file, prepared, choice = preparation.user_file, preparation.prepared, None
    k = None if options.k == "auto" else options.k
    if k is None and method.k_name:
        choice = choose_k(prepared, options.max_k or DEFAULT_MAX_K)
        k = choice.chosen.k
    numbers, warnings = fit_segments(method, prepared, k, options.seed, options.scale == "auto")
    clustering = Clustering(prepared.points, numbers, user_file.dataset.classes)

    description = describe_method(method, k, options.seed, int(numbers.max()))
    notes = [*preparation.notes, description, *warnings]
    if clustering.n_noise:
        notes.append(f"Noise, which is in no cluster: {count(clustering.n_noise, 'row')}.")
    labels = label_every_row(source, user_file, numbers)
    columns = _own_names(source, user_file, user_file.used)
    return Segments(labels, columns, notes, clustering, choice, preparation, method, options.seed)


def _own_names(
    source: Path | pd.DataFrame, user_file: UserFile, names: list[str]
) -> list[Hashable]:
    """A DataFrame's own column names, which the reader turned into text."""
    own = dict(zip(user_file.table.names, getattr(source, "columns", []), strict=False))
    return [own.get(name, name) for name in names]
