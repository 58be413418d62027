"""From a user's table to the points that are clustered, with an account of each column."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from clusterbench.datasets import prepare
from clusterbench.datasets.categories import CategoryChoice
from clusterbench.datasets.userfile import UserFile, place_of, read_file
from clusterbench.errors import naming
from clusterbench.segments.learn import learn_recipe
from clusterbench.segments.options import PrepareOptions
from clusterbench.segments.prepared import Prepared, PreparedColumn
from clusterbench.segments.recipe import Recipe
from clusterbench.segments.rows import rows_as_written
from clusterbench.segments.treatments import Treatment, describe_preparation, treatments
from clusterbench.segments.vectors import learn_vectors


@dataclass(frozen=True, eq=False)
class Preparation:
    options: PrepareOptions
    user_file: UserFile
    recipe: Recipe
    prepared: Prepared
    treatments: list[Treatment]
    """What was done to each of the table's columns, in their order."""
    notes: list[str]
    """The rows and columns that were used, and how, in sentences."""

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The clustered rows with all of the table's columns, in its own units.

        Numbers are floats, categories and the classes are categoricals, and the rest is text as
        written. A missing cell is NaN, even if it was imputed. The index has the rows' positions
        in the table.
        """
        return rows_as_written(self.user_file)


def prepare_table(source: Path | pd.DataFrame, options: PrepareOptions) -> Preparation:
    is_auto = options.scale == "auto"
    use = options.categories if is_auto else bool(options.categories)
    user_file = read_file(source, options, CategoryChoice(use, options.as_category))
    with naming(place_of(source)):
        data = replace(user_file.dataset, features=prepare.dense(user_file.dataset.features))
        user_file = replace(user_file, dataset=data)
        compress, cap = options.does(options.compress), options.does(options.cap)
        vectors = learn_vectors(user_file, compress, cap) if is_auto else {}
        if is_auto and not options.columns:
            user_file = _without_constants(user_file, keep=set(vectors))
        recipe, applied = learn_recipe(user_file, vectors, options)
    columns = [
        PreparedColumn(column.name, features, column.kind == "category")
        for column, features in zip(recipe.columns, recipe.slices, strict=True)
    ]
    done = treatments(user_file, recipe, set(vectors), applied.wild)
    notes = [*user_file.account(), *describe_preparation(user_file, recipe, done)]
    return Preparation(options, user_file, recipe, Prepared(applied.points, columns), done, notes)


def _without_constants(user_file: UserFile, keep: set[str]) -> UserFile:
    """A table of nothing but constants keeps them, so that k = 1 works."""
    data = user_file.dataset
    # The first rows nearly always settle it.
    in_doubt = np.flatnonzero((data.features[:1_000] == data.features[0]).all(axis=0))
    constant = {
        data.feature_names[i]
        for i in in_doubt
        if (data.features[:, i] == data.features[0, i]).all()
    } - keep
    if not constant or len(constant) == len(user_file.used):
        return user_file
    is_kept = np.array([name not in constant for name in data.feature_names])
    names = tuple(name for name in data.feature_names if name not in constant)
    rows, features = user_file.filled[:, is_kept[user_file.filled[1]]]
    reasons = {name: "it is constant" for name in data.feature_names if name in constant}
    return replace(
        user_file,
        dataset=replace(data, features=data.features.compress(is_kept, 1), feature_names=names),
        left_out=user_file.left_out | reasons,
        filled=np.array([rows, is_kept.cumsum()[features] - 1]),
    )
