"""Segments that new rows can be put into, and that can be saved."""

import warnings
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterbench import __version__
from clusterbench.datasets.userfile import UserFile, place_of, write_clusters
from clusterbench.errors import naming
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.kernels.runtime.announce import announce_compiling
from clusterbench.messages import count, first_lines, listed
from clusterbench.metrics.clustering import NOISE
from clusterbench.segments.destinations import check_destinations, output_path
from clusterbench.segments.model_file import FORMAT, VERSION, ModelFile
from clusterbench.segments.new_rows import count_unnamed, read_new_rows
from clusterbench.segments.options import AssignOptions, Data, source_of
from clusterbench.segments.preparation import Preparation
from clusterbench.segments.recipe import Applied
from clusterbench.segments.regions import find_regions, segments_of
from clusterbench.segments.rows import label_every_row
from clusterbench.segments.treatments import describe_wild
from clusterbench.tableio.options import LayoutOptions, ReadOptions
from clusterbench.tableio.table import quoted
from clusterbench.tableio.write import check_output

_LARGEST = 1e100
"""Further out, a point's squared distances could overflow."""


class Assignment(NamedTuple):
    labels: pd.Series
    notes: list[str]
    """What became of rows that are no records, and of missing cells."""
    doubts: list[str]
    """Unseen categories, wild cells, and rows unlike any segment."""


@dataclass(frozen=True, eq=False)
class Model:
    """What `cluster` learnt: how to prepare a row, and where the segments lie."""

    content: ModelFile
    path: Path | None = None
    """The file that it was read from."""

    @property
    def k(self) -> int:
        return len(self.content.segments)

    @property
    def columns(self) -> list[str]:
        """Those that a table must have."""
        return [column.name for column in self.content.recipe.columns]

    def __repr__(self) -> str:
        return f"Model: k = {self.k}, by {self.content.algorithm}, on {listed(self.columns, 10)}."

    def assign(self, data: Data, **keywords: Any) -> pd.Series:
        """The segment of each row of a DataFrame or a file, or `<NA>` if it has none.

        The keywords are the options of `clusterbench assign`. Unseen categories, wild cells and
        rows unlike any segment are reported as warnings, and with the other notes in `attrs`.
        """
        labels, notes, doubts = self.assignment(data, **keywords)
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        labels.attrs["notes"] = notes + doubts
        return labels

    def assignment(self, data: Data, **keywords: Any) -> Assignment:
        options, source = AssignOptions.from_keywords(**keywords), source_of(data)
        check_destinations(source, options.overwrite, self.path, out=options.out)
        layout = options.model_dump(include=set(LayoutOptions.model_fields))
        with naming(place_of(source)):
            reading = ReadOptions(missing=options.missing or self.content.missing, **layout)
            user_file = read_new_rows(source, self.content, reading)
        if options.out:
            check_output(options.out, user_file.table)

        applied = self.content.recipe.apply(user_file.dataset.features, user_file.categories)
        with announce_compiling():
            numbers, is_unlike = segments_of(applied.points.clip(-_LARGEST, _LARGEST), self.content)
        doubts = self._doubts(user_file, applied, is_unlike, options.unlike == "blank")
        notes = list(user_file.notes)
        if n_noise := int(np.count_nonzero(numbers == NOISE)):
            notes.append(f"Nearest to noise, and so in no cluster: {count(n_noise, 'row')}.")
        if options.unlike == "blank":
            numbers[is_unlike] = NOISE
        if options.out:
            with output_path(options.out, options.overwrite) as scratch:
                write_clusters(user_file, numbers, scratch)
        return Assignment(label_every_row(source, user_file, numbers), notes, doubts)

    def _doubts(
        self, user_file: UserFile, applied: Applied, is_unlike: np.ndarray, are_blank: bool
    ) -> list[str]:
        """Marks as unlike, too, the rows that only capping brought near a segment."""
        recipe, doubts = self.content.recipe, []
        for name, rows in applied.unseen.items():
            values = [
                quoted(v) if pd.notna(v) else "a missing cell"
                for v in user_file.categories[name][rows].unique()
            ]
            doubts.append(
                f"Unseen in column {name!r}: {listed(values)}, in {count(len(rows), 'row')}. "
                f"The first is {user_file.place(rows[0])}. It counts as unlike all known values."
            )
        doubts = first_lines(doubts) + describe_wild(user_file, recipe, applied.wild)
        for i, number in enumerate(recipe.numbers):
            if (wild := applied.wild.get(number.name)) is not None:
                is_unlike[wild] |= ~np.isin(user_file.dataset.features[wild, i], number.codes)
        if len(rows := np.flatnonzero(is_unlike)):
            places = ", ".join(map(user_file.place, rows[:5])) + ", ..." * (len(rows) > 5)
            fate = (
                "Left without one" if are_blank else "Put in the nearest; see the option `unlike`"
            )
            doubts.append(f"Unlike any segment: {count(len(rows), 'row')} ({places}). {fate}.")
        return doubts

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write it as JSON. Without `overwrite`, it replaces only an unchanged output."""
        check_destinations(None, overwrite, save=Path(path))
        is_small = len(self.content.rows.points) + len(self.columns) < 200
        text = self.content.model_dump_json(indent=1 if is_small else None)
        with output_path(Path(path), overwrite) as scratch:
            scratch.write_text(text + "\n", encoding="utf-8")


def build_model(preparation: Preparation, algorithm: Algorithm, numbers: np.ndarray) -> Model:
    user_file, recipe, points = (
        preparation.user_file,
        preparation.recipe,
        preparation.prepared.points,
    )
    if recipe.scale != "auto":  # The fit's points may differ from the recipe's in the last digit.
        points = recipe.apply(user_file.dataset.features, user_file.categories).points
    segments, nearest, rows, n_lost = find_regions(algorithm, points, numbers)
    if n_lost:
        warnings.warn(
            f"{algorithm.name} put equal rows into different clusters, which a model cannot do: "
            f"`assign` gives {count(n_lost, 'row')} the cluster of an equal one.",
            stacklevel=2,
        )
    content = ModelFile(
        format=FORMAT,
        version=VERSION,
        written_by=f"clusterbench {__version__}",
        algorithm=algorithm.name,
        missing=preparation.options.missing,
        unnamed_columns=count_unnamed(user_file.table),
        recipe=recipe,
        segments=segments,
        nearest=nearest,
        rows=rows,
    )
    return Model(content)
