"""The one shape that every source of data is brought to."""

from dataclasses import dataclass, replace

import numpy as np

from clusterbench.errors import InputError, unknown_name


@dataclass(frozen=True, eq=False)
class Dataset:
    features: np.ndarray
    """Rows × features: finite, float64, C-ordered."""
    feature_names: tuple[str, ...]
    classes: np.ndarray | None = None
    """Each row's true class, as numbers or text, where that is known."""
    source: str = ""
    """Where the data comes from, in a few words fit for a table."""
    is_noise: np.ndarray | None = None
    """Which rows the reference calls noise. They belong to no class."""

    @property
    def n_classes(self) -> int | None:
        if self.classes is None:
            return None
        classes = self.classes if self.is_noise is None else self.classes[~self.is_noise]
        return len(np.unique(classes))

    def with_noise_class(self, name: str) -> "Dataset":
        if self.classes is None:
            raise InputError("there are no classes; name their column in 'label'")
        names = self.classes.astype(str)
        if name not in names:
            raise InputError(unknown_name("class", name, np.unique(names).tolist()))
        return replace(self, is_noise=names == name)
