"""Which rows and columns of a table are clustered, and why not the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterbench.datasets.dataset import Dataset
from clusterbench.messages import count, listed

HOLDS_CLASSES = "it holds the classes"
NAMED_IN_DROP = "named in `drop`"
NOT_IN_COLUMNS = "not named in `columns`"
_MOST_NAMES, _MOST_CODES = 40, 10


@dataclass(frozen=True, eq=False)
class Reading:
    """A data set, and what became of the rest of the table that it was read from."""

    dataset: Dataset
    n_rows: int
    """In the table."""
    left_out: dict[str, str]
    """Each column that is not a feature, and why."""
    notes: list[str]
    """What else the user should know, in sentences."""

    @property
    def used(self) -> list[str]:
        """The columns that are clustered on."""
        return list(self.dataset.feature_names)

    def account(self) -> list[str]:
        data, rows = self.dataset, count(self.n_rows, "row")
        if (n_used := data.features.shape[0]) < self.n_rows:
            rows = f"{n_used:,} of {rows}"
        classes = "" if data.classes is None else f" Classes: {data.n_classes:,}."
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(name)
        return [
            f"{data.source}: {rows} and {count(len(self.used), 'column')} to cluster." + classes,
            f"Used: {quoted_names(self.used)}.",
            *[f"Left out {quoted_names(names)}: {reason}." for reason, names in by_reason.items()],
            *self.notes,
        ]


def list_reasons(left_out: dict[str, str]) -> str:
    """The first few, for the message that no column is left."""
    return "".join(f"; {name!r}: {why}" for name, why in list(left_out.items())[:10])


def note_possible_codes(data: Dataset, remedies: str = "`drop` or `label`") -> list[str]:
    """Point out columns of a few whole numbers, like a region's, among mostly other kinds."""

    def is_few(values: np.ndarray) -> bool:
        return values.max() < values.min() + _MOST_CODES and (values == np.floor(values)).all()

    columns = dict(zip(data.feature_names, data.features.T, strict=True))
    few = [name for name, values in columns.items() if is_few(values)]
    codes = [name for name in few if np.ptp(columns[name])]
    if not codes or 2 * len(few) >= len(columns):
        return []
    return [
        f"Only a few whole numbers fill {quoted_names(codes)}. "
        f"If they stand for categories, use {remedies}."
    ]


def quoted_names(names: Sequence[str], most: int = _MOST_NAMES) -> str:
    are_many_numbers = len(names) > most and all(map(str.isdigit, names))
    return listed([repr(name) for name in names], 3 if are_many_numbers else most)
