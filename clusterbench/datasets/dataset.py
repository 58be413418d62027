"""The one shape that every source of data is brought to."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

import numpy as np

from clusterbench.errors import InputError, unknown_name


class FileRows(NamedTuple):
    """What pairs a file of labels with the rows of a data file."""

    clustered: np.ndarray
    """For each of the file's rows, whether it is in the data set."""
    keys: Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Dataset:
    features: np.ndarray
    """Rows × features: finite, float64, C-ordered. If sparse, a CSR array until prepared."""
    feature_names: tuple[str, ...]
    classes: np.ndarray | None = None
    """Each row's true class, as numbers or text, where that is known."""
    source: str = ""
    """Where the data comes from, in a few words fit for a table."""
    is_noise: np.ndarray | None = None
    """Which rows the reference calls noise. They belong to no class."""
    other_references: tuple[np.ndarray, ...] = ()
    """Further partitions that are as valid as the classes, each like `reference_labels`."""
    file_rows: FileRows | None = None

    @property
    def references(self) -> list[np.ndarray]:
        """Every reference partition, the classes first."""
        labels = self.reference_labels
        return [] if labels is None else [labels, *self.other_references]

    @property
    def n_noise(self) -> int:
        return 0 if self.is_noise is None else int(np.count_nonzero(self.is_noise))

    @property
    def n_classes(self) -> int | None:
        """None if no row has a class. Noise is not one."""
        labels = self.reference_labels
        return None if labels is None else int(labels.max()) + 1 or None

    @property
    def reference_labels(self) -> np.ndarray | None:
        """The classes as a clustering would give them: numbered from 0, with −1 for noise."""
        if self.classes is None:
            return None
        has_class = slice(None) if self.is_noise is None else ~self.is_noise
        labels = np.full(len(self.classes), -1)
        labels[has_class] = np.unique(self.classes[has_class], return_inverse=True)[1]
        return labels

    def with_noise_class(self, name: str) -> "Dataset":
        """Mark the rows of this class as noise, as well as any that are marked already."""
        if self.classes is None:
            raise InputError("there are no classes; name their column in 'label'")
        classes, codes = np.unique(self.classes, return_inverse=True)
        is_noise = codes == _find_class(name, classes.astype(str).tolist())
        if self.is_noise is not None:
            is_noise |= self.is_noise
        return replace(self, is_noise=is_noise)


def _find_class(name: str, names: list[str]) -> int:
    """The index of the class written exactly so, or else of the only one that means the same."""
    if name in names:
        return names.index(name)
    alike = [index for index, other in enumerate(names) if _meaning(other) == _meaning(name)]
    if len(alike) != 1:
        raise InputError(unknown_name("class", name, names))
    return alike[0]


def _meaning(name: str) -> Decimal | str:
    """Equal for 0, 0.0 and 0,00, and for noise, Noise and "noise."."""
    with suppress(InvalidOperation):
        if (number := Decimal(name.replace(",", "."))).is_finite():
            return number
    return name.casefold().removesuffix(".")
