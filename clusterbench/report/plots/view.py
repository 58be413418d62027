"""Data with any number of features, as points in two or three dimensions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from clusterbench.datasets.prepare import project

TSNE_ROWS = 2_000
_SAMPLE = 20_000
_GRID_CELLS = {2: 300, 3: 60}
"""Along each axis, by the number of dimensions. In 2-D a cell is smaller than a dot."""


@dataclass(frozen=True)
class View:
    features: np.ndarray
    points: np.ndarray
    names: list[str]
    """Of the axes. A single feature has one, though its points are in 2-D."""
    low: np.ndarray
    high: np.ndarray
    """The limits of the axes."""
    detail: float = 1
    """Less than 1 for a tiny panel, which needs fewer of the rows."""

    def centres(self, labels: np.ndarray) -> np.ndarray:
        """The mean point of each cluster. Labels count from 0, or are noise, which has none."""
        return pd.DataFrame(self.points).groupby(labels).mean().loc[0:].to_numpy()

    def to_unit_box(self, points: np.ndarray) -> np.ndarray:
        return (points - self.low) / (self.high - self.low)

    def place(self, others: np.ndarray) -> np.ndarray:
        """Where other points of the feature space fall. The view is affine, so the rows fix it."""
        origin, middle = self.features.mean(axis=0), self.points.mean(axis=0)
        linear = np.linalg.lstsq(self.features - origin, self.points - middle)[0]
        return (others - origin) @ linear + middle

    @cached_property
    def shown_rows(self) -> np.ndarray:
        """The rows to draw, shuffled so that no cluster hides another.

        Of large data these are a sample, and a row from each occupied cell of a fine grid. So
        the time to draw is bounded, and yet no outlier or small cluster is left out.
        """
        rows = np.random.default_rng(0).permutation(len(self.points))
        n_cells = _GRID_CELLS[self.points.shape[1]]
        cells = self.to_unit_box(self.points[rows]) * n_cells * self.detail
        is_first_in_cell = ~pd.DataFrame(cells.astype(int)).duplicated().to_numpy()
        return rows[is_first_in_cell | (np.arange(len(rows)) < _SAMPLE * self.detail**2)]


def make_view(features: np.ndarray, names: Sequence[str], dimensions: int) -> View:
    """Few features are shown as they are; more, by their principal components."""
    points = features[:, :dimensions]
    is_projected = all(re.match(r"PC\d+ \(", name) for name in names)
    if features.shape[1] > dimensions and not is_projected:
        projection = project(features, dimensions)
        points, names = projection.points, projection.names
    points, names = _in_drawable_units(points, names[:dimensions])

    low, high = points.min(axis=0), points.max(axis=0)
    middle, spans = (low + high) / 2, high - low
    if len(names) == 2 and spans.max() < 3 * spans.min():
        spans[:] = spans.max()  # Equal scales keep round clusters round.
    spans = 1.1 * np.where(spans > 0, spans, np.maximum(np.abs(low), 1))
    low, high = middle - spans / 2, middle + spans / 2
    if len(names) == 1:
        # Spread the rows of a single feature upwards, so that they do not hide each other.
        heights = np.random.default_rng(0).uniform(0.3, 0.7, len(points))
        points, low, high = np.column_stack([points, heights]), np.r_[low, 0], np.r_[high, 1]
    return View(features, points, names, low, high)


def tsne_view(features: np.ndarray) -> tuple[View, np.ndarray]:
    """A view of a seeded sample, and that sample's rows."""
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    rows = np.sort(np.random.default_rng(0).permutation(len(features))[:TSNE_ROWS])
    points = project(features[rows], min(50, features.shape[1])).points
    if size := np.abs(points).max():  # Rows that are all alike stay at the origin.
        with threadpool_limits(1):  # Threads would add up the gradient in any order.
            tsne = TSNE(perplexity=min(30, (len(rows) - 1) / 3), random_state=0)
            points = tsne.fit_transform(points / size)
    return make_view(points[:, :2], ["t-SNE 1", "t-SNE 2"], 2), rows


def _in_drawable_units(points: np.ndarray, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """matplotlib cannot draw near the ends of a float's range, so such an axis gets a factor."""
    sizes = np.abs(points).max(axis=0)
    exponents = np.log10(np.where(sizes > 0, sizes, 1)).astype(int)
    exponents[np.abs(exponents) < 100] = 0
    names = [f"{name} [1e{e}]" if e else name for name, e in zip(names, exponents, strict=True)]
    return points / 10.0**exponents, names
