"""Learning the recipe for a table."""

from functools import partial

import numpy as np

from clusterbench.datasets import prepare
from clusterbench.datasets.userfile import UserFile
from clusterbench.errors import InputError
from clusterbench.kernels.runtime.threads import map_ranges
from clusterbench.segments.categories import Category, learn_category
from clusterbench.segments.numbers import Number, learn_number, middle
from clusterbench.segments.options import PrepareOptions
from clusterbench.segments.recipe import Applied, Column, Recipe
from clusterbench.tableio.limits import LIMITS

_MOST_FEATURES = 20
"""Of one category."""


def learn_recipe(
    user_file: UserFile, vectors: dict[str, Number], options: PrepareOptions
) -> tuple[Recipe, Applied]:
    """The recipe, and what it makes of the table. `vectors` are columns that are already learnt."""
    values, categories = user_file.dataset.features, _learn_categories(user_file)
    numbers = _learn_numbers(user_file, vectors, options)

    def recipe_of(numbers: list[Number]) -> Recipe:
        columns: list[Column] = [*numbers, *categories]
        by_name = {column.name: column for column in columns}
        return Recipe(scale=options.scale, columns=[by_name[name] for name in user_file.used])

    if options.scale == "auto" or not numbers:
        recipe = recipe_of(numbers)
        return recipe, recipe.apply(values, user_file.categories)
    tamed, wild = recipe_of(numbers).transform(values, is_scaled=False)
    scaled = prepare.scale(tamed, options.scale)
    recipe = recipe_of(_as_scaled(numbers, tamed, scaled, options.scale))
    return recipe, recipe.join(scaled, wild, user_file.categories)


def _learn_categories(user_file: UserFile) -> list[Category]:
    if not user_file.categories:
        return []
    n_rows, n_numbers = user_file.dataset.features.shape
    room = (LIMITS["cells"] // n_rows - n_numbers) // len(user_file.categories)
    if room < 2:
        raise InputError(
            f"with a feature for each value of its categories, it is past the limit of "
            f"{LIMITS['cells']:,} cells. Leave some out with the option `drop`"
        )
    most = int(np.clip(room // 2, 2, _MOST_FEATURES))
    return [learn_category(name, cells, most) for name, cells in user_file.categories.items()]


def _learn_numbers(
    user_file: UserFile, vectors: dict[str, Number], options: PrepareOptions
) -> list[Number]:
    values, names = user_file.dataset.features, user_file.dataset.feature_names
    compress, cap = options.does(options.compress), options.does(options.cap)

    def learn(i: int, _: int) -> Number:
        if options.scale != "auto" and not (compress or cap):
            return Number(name=names[i], median=float(middle(np.sort(values[:, i]))))
        is_group = partial(_stand_out_elsewhere, values, i)
        return vectors.get(names[i]) or learn_number(
            names[i], values[:, i], compress, cap, is_group
        )

    return map_ranges(learn, len(names), 1) if names else []


def _stand_out_elsewhere(values: np.ndarray, column: int, far: np.ndarray) -> bool:
    """Whether the rows with these values mostly lie beyond all others in another column too."""
    is_far = np.isin(values[:, column], far)
    own, is_other = values[is_far], ~is_far[:, None]
    low = values.min(axis=0, where=is_other, initial=np.inf)
    high = values.max(axis=0, where=is_other, initial=-np.inf)
    # A code that fills whole rows is the same in each column.
    is_beyond = ((own < low) | (own > high)) & (own != own[:, [column]])
    return bool((is_beyond.mean(axis=0) > 0.5).any())


def _as_scaled(
    numbers: list[Number], tamed: np.ndarray, scaled: np.ndarray, scale: prepare.Scale
) -> list[Number]:
    """With the centres and spreads that turn `tamed` into `scaled`."""
    centres, spreads = np.zeros(len(numbers)), np.ones(len(numbers))
    if scale in ("minmax", "standard"):
        lows, scaled_lows = tamed.min(axis=0), scaled.min(axis=0)
        widths = scaled.max(axis=0) - scaled_lows
        np.divide(tamed.max(axis=0) / 2 - lows / 2, widths / 2, out=spreads, where=widths > 0)
        centres = lows - scaled_lows * spreads
    return [
        number.model_copy(update={"centre": centre, "spread": spread, "shift": 0.0})
        for number, centre, spread in zip(numbers, centres.tolist(), spreads.tolist(), strict=True)
    ]
