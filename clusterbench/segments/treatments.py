"""What was done to each column, as data and in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from clusterbench.datasets.account import quoted_names
from clusterbench.datasets.userfile import UserFile
from clusterbench.messages import count, listed
from clusterbench.segments.categories import MISSING, Category
from clusterbench.segments.recipe import Recipe
from clusterbench.segments.rows import column_names

SCALING = {
    "standard": "Scaling: each column standardised to mean 0 and standard deviation 1.",
    "minmax": "Scaling: each column brought to the range 0 to 1 (minmax).",
    "l2": "Scaling: each row brought to length 1 (l2), so that only its direction counts.",
    "none": "Scaling: none, so the columns with the widest spread count most.",
    "auto": "Scaling: each column standardised, so that all weigh the same.",
}
_SCALED = {
    "auto": "standardised",
    "standard": "standardised",
    "minmax": "brought to the range 0 to 1",
    "l2": "scaled with its row to length 1",
    "none": "used as it is",
}
_MOST_WILD_COLUMNS = 10


@dataclass(frozen=True, eq=False)
class Treatment:
    name: str
    role: Literal["number", "category", "vector", "label", "left out"]
    phrase: str
    """Such as "compressed, as it is skewed, and standardised; 2 missing cells filled in"."""
    is_compressed: bool = False
    n_missing: int = 0
    wild_rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    """Among the clustered rows, those whose cell is wild."""


def treatments(
    user_file: UserFile, recipe: Recipe, in_vectors: set[str], wild: Mapping[str, np.ndarray]
) -> list[Treatment]:
    done = {
        name: Treatment(
            name, "label" if name == user_file.label else "left out", f"left out: {why}"
        )
        for name, why in user_file.left_out.items()
    }
    n_filled = np.bincount(user_file.filled[1], minlength=len(recipe.numbers)).tolist()
    for number, n_missing in zip(recipe.numbers, n_filled, strict=True):
        name, rows = number.name, wild.get(number.name, np.empty(0, int))
        phrase = "compressed, as it is skewed, and " * bool(number.knee) + _SCALED[recipe.scale]
        if name in in_vectors:
            fate = "which is compressed as a whole" if number.knee else "whose distances are kept"
            phrase = f"part of a vector, {fate}"
        if n_missing:
            phrase += f"; {count(n_missing, 'missing cell')} filled with the median"
        if len(rows):
            phrase += f"; {count(len(rows), 'wild cell')} reined in"
        role: Literal["vector", "number"] = "vector" if name in in_vectors else "number"
        done[name] = Treatment(name, role, phrase, bool(number.knee), n_missing, rows)
    for category in recipe.categories:
        n_missing = int(user_file.categories[category.name].isna().sum())
        phrase = _category_phrase(category, n_missing)
        done[category.name] = Treatment(category.name, "category", phrase, n_missing=n_missing)
    return [done[name] for name in column_names(user_file)]


def _category_phrase(category: Category, n_missing: int) -> str:
    n_values = len(category.values) - (MISSING in category.values)
    phrase = f"a category of {count(n_values, 'value')}, weighted as one column"
    if (n_pooled := len(category.values) - category.width + 1) > 1:
        phrase += f"; the {n_pooled:,} rarest count as one"
    if n_missing:
        phrase += f"; {count(n_missing, 'missing cell')} counted as one more value"
    return phrase


def describe_preparation(user_file: UserFile, recipe: Recipe, done: list[Treatment]) -> list[str]:
    categories = [each for each in done if each.role == "category"]
    roles = {each.role for each in done}
    named = {
        "Categories, each weighted as one column": categories,
        "A missing cell counts as one more value in": [c for c in categories if c.n_missing],
        "Skewed, so compressed like a logarithm": [each for each in done if each.is_compressed],
        "Kept as a vector, on one scale": [each for each in done if each.role == "vector"],
    }
    notes = [
        f"{lead}: {quoted_names([each.name for each in columns], most=12)}."
        for lead, columns in named.items()
        if columns
    ]
    wild = {each.name: each.wild_rows for each in done if len(each.wild_rows)}
    notes += describe_wild(user_file, recipe, wild)
    if "number" in roles:
        scaling = SCALING[recipe.scale]
        notes.append(scaling.replace("each", "each other") if "vector" in roles else scaling)
    return notes


def describe_wild(user_file: UserFile, recipe: Recipe, wild: Mapping[str, np.ndarray]) -> list[str]:
    notes = []
    for i, number in enumerate(recipe.numbers):
        if (rows := wild.get(number.name)) is None:
            continue
        cells = user_file.dataset.features[rows, i]
        is_code = np.isin(cells, number.codes)
        for at, fate in (
            (np.flatnonzero(is_code), "Taken for a missing value's code, and counted as average"),
            (np.flatnonzero(~is_code), "Counted as the nearest usual value"),
        ):
            if len(at):
                places = [f"{cells[j]:.15g} ({user_file.place(rows[j])})" for j in at[:5]]
                more = f" and {len(at) - 5:,} more" * (len(at) > 5)
                notes.append(f"Wild in column {number.name!r}: {', '.join(places)}{more}. {fate}.")
    if len(notes) > _MOST_WILD_COLUMNS:
        others = [repr(name) for name in wild if not any(repr(name) in n for n in notes[:10])]
        notes[_MOST_WILD_COLUMNS:] = [f"More wild cells are in {listed(others)}."] * bool(others)
    return notes
