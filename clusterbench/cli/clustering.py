"""The steps of `cluster`, from the file to what is written and printed."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import clusterbench
from clusterbench.algorithms.builtin import BUILTINS
from clusterbench.analysis.choose_k import choose_k
from clusterbench.analysis.profiles import number_by_size
from clusterbench.cli.destinations import output_path
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.prepare import Scale, scale
from clusterbench.datasets.userfile import read_file, write_clusters
from clusterbench.errors import InputError, unknown_name
from clusterbench.kernels.announce import announce_compiling
from clusterbench.messages import one_line, say
from clusterbench.metrics import Clustering
from clusterbench.report.choice import choice_table, verdict
from clusterbench.report.formats.terminal import print_table
from clusterbench.report.profiles import profile_tables
from clusterbench.tableio.options import ReadOptions, with_flags
from clusterbench.tableio.write import check_output

_SCALING = {
    "standard": "each column standardised to mean 0 and standard deviation 1",
    "minmax": "each column brought to the range 0 to 1 (minmax)",
    "none": "none, so the columns with the widest spread count most",
}


class Settings(NamedTuple):
    k: int | None
    """None has it chosen."""
    max_k: int
    algorithm: str
    effort: str | None
    scale: Scale
    seed: int

    @property
    def scaling(self) -> str:
        return f"Scaling: {_SCALING[self.scale]}."


def cluster_file(
    file: Path,
    options: ReadOptions,
    settings: Settings,
    out: Path | None,
    plot: Path | None,
    overwrite: bool,
) -> None:
    estimator = _estimator(settings)
    if out:
        check_output(out)
    try:
        user_file = read_file(file, options)
    except InputError as error:
        raise InputError(with_flags(str(error))) from None
    if out:
        check_output(out, user_file.table)

    data = user_file.dataset
    points = scale(data.features, settings.scale)
    choice = None
    try:
        with announce_compiling():
            if settings.k is None:
                choice = choose_k(data.features, points, settings.max_k, settings.seed)
            estimator.set_params(n_clusters=choice.chosen.k if choice else settings.k)
            numbers = number_by_size(estimator.fit_predict(points))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None

    # The files come first, so that a reader who closes the pipe early still gets them.
    messages = ["No table was saved: -o FILE writes the rows with their clusters."]
    if out:
        with output_path(out, overwrite) as scratch:
            column = write_clusters(user_file, numbers, scratch)
        messages = [f"Wrote {out}, with the column {column!r}."]
    if plot:
        with output_path(plot, overwrite) as scratch:
            _draw(scratch, data, points, numbers, settings)
        messages.append(f"Wrote {plot}.")

    account = map(with_flags, user_file.account())
    _print_lines([*account, settings.scaling, _method(estimator, settings), ""])
    if choice:
        print_table(choice_table(choice, len(points)))
    clustering = Clustering(data.features, numbers, data.classes)
    for table in profile_tables(clustering, _headings(data)):
        print_table(table)
    if choice:
        _print_lines(verdict(choice))
    say("\n".join(messages))


def _estimator(settings: Settings) -> Any:
    if settings.algorithm not in BUILTINS:
        raise InputError(unknown_name("algorithm", settings.algorithm, BUILTINS))
    builtin = BUILTINS[settings.algorithm]
    estimator = getattr(clusterbench, builtin.class_name)()
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=settings.seed)
    if settings.effort:
        if "effort" not in estimator.get_params():
            raise InputError(f"{settings.algorithm} has no --effort; split-merge has")
        estimator.set_params(effort=settings.effort)
    return estimator.set_params(**builtin.params)


def _headings(data: Dataset) -> list[str]:
    """A bare number would read as a value."""
    return [f"column {name}" if name.isdigit() else name for name in data.feature_names]


def _method(estimator: Any, settings: Settings) -> str:
    parameters = estimator.get_params()
    facts = [settings.algorithm, f"k = {parameters['n_clusters']}"]
    if "effort" in parameters:
        facts.append(f"effort {parameters['effort']}")
    if parameters.get("random_state") is not None:
        facts.append(f"seed {settings.seed}")
    return f"Method: {', '.join(facts)}. {BUILTINS[settings.algorithm].note}".rstrip()


def _draw(
    path: Path, data: Dataset, points: np.ndarray, numbers: np.ndarray, settings: Settings
) -> None:
    from clusterbench.report.plots.numbered import draw_numbered

    needs_no_projection = len(data.feature_names) <= 2
    features = data.features if needs_no_projection else points
    title = f"{data.source}: {settings.algorithm}, k = {numbers.max()}"
    notes = [settings.scaling, BUILTINS[settings.algorithm].note]
    draw_numbered(path, features, _headings(data), numbers, title, notes)


def _print_lines(lines: Sequence[str]) -> None:
    """Wrapped at spaces in a terminal; whole in a pipe, like the tables."""
    for line in map(one_line, lines):
        if sys.stdout.isatty():
            line = textwrap.fill(line, shutil.get_terminal_size().columns, subsequent_indent="  ")
        print(line, flush=True)
