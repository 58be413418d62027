"""Any UCI data set that `ucimlrepo` offers, by its id."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from clusterbench.datasets import repository
from clusterbench.datasets.account import (
    HOLDS_CLASSES,
    NAMED_IN_DROP,
    NOT_IN_COLUMNS,
    Reading,
    list_reasons,
    note_possible_codes,
)
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.routes import first_that_works
from clusterbench.errors import InputError, unknown_name


def load_uci(
    uci_id: int,
    data_dir: Path,
    *,
    label: str | None = None,
    drop: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> Reading:
    """The features are `columns`, else UCI's numeric ones; the classes `label`, else its target."""
    source, table = f"UCI {uci_id}", _table(uci_id, data_dir)
    place = f"{source} ({table.title})"
    for name in [*columns, *drop, *([] if label is None else [label])]:
        if name not in table.frame:
            raise InputError(f"{place}: {unknown_name('column', name, table.frame.columns)}")
        if name in columns and (name == label or name in drop):
            other = "label" if name == label else "drop"
            raise InputError(f"{place}: the column {name!r} is in 'columns', but also in '{other}'")
    if label is None:
        targets = [name for name in table.targets if table.types[name] != "Continuous"]
        targets = [name for name in targets if name not in [*drop, *columns]]
        if len(targets) > 1:
            listed = ", ".join(map(repr, targets))
            raise InputError(f"{place} has several targets ({listed}): choose one with 'label'")
        label = targets[0] if targets else None
    reasons = {
        name: NOT_IN_COLUMNS if columns else _why_left_out(table, name) for name in table.frame
    }
    reasons |= dict.fromkeys(drop, NAMED_IN_DROP) | ({label: HOLDS_CLASSES} if label else {})
    left_out = {name: why for name, why in reasons.items() if why and name not in columns}
    names = tuple(name for name in dict.fromkeys(columns or table.features) if name not in left_out)
    if not names:
        raise InputError(
            f"{place} has no feature columns left{list_reasons(left_out)}. "
            "To choose the columns yourself, name them in 'columns'"
        )
    features = np.column_stack([_numbers(place, table.frame[name]) for name in names])
    classes = None if label is None else _classes(place, table.text_of(label))
    data = Dataset(features, names, classes, source)
    return Reading(data, len(features), left_out, [] if columns else note_possible_codes(data))


def _why_left_out(table: repository.UciTable, name: str) -> str | None:
    kind = table.types.get(name)
    if name in table.targets:
        return f"UCI marks it as a {'continuous ' * (kind == 'Continuous')}target"
    if name not in table.features:
        return "UCI does not mark it as a feature"
    is_yes_or_no = kind == "Binary" and table.frame[name].dtype.kind not in "biuf"
    if kind in ("Categorical", "Date") or is_yes_or_no:
        return f"UCI declares it as {kind}"
    return None


def _table(uci_id: int, data_dir: Path) -> repository.UciTable:
    advice = (
        "Run `clusterbench fetch` on this config where UCI can be reached, and put its "
        f"dataset.json and data.csv in {repository.cache_folder(uci_id, data_dir).absolute()}; "
        "or download the set and use 'file:'."
    )
    routes = repository.routes(uci_id, data_dir, lambda table: table)
    return first_that_works(f"UCI {uci_id}", routes, advice)


def _numbers(place: str, column: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float64)
    _refuse_cells(place, column, ~np.isfinite(numbers))
    return numbers


def _classes(place: str, column: pd.Series) -> np.ndarray:
    _refuse_cells(place, column, column.isna().to_numpy())
    return np.array(column.tolist())


def _refuse_cells(place: str, column: pd.Series, bad: np.ndarray) -> None:
    if not bad.any():
        return
    row = int(bad.argmax())
    missing = column.isna().iloc[row]
    fault = "the value is missing" if missing else f"'{column.iloc[row]}' is not a finite number"
    raise InputError(
        f"{place}, column {column.name!r}, row {row + 1}: {fault} "
        f"({bad.sum():,} of {len(bad):,} rows are unusable); 'drop' leaves a column out"
    )
