"""Generated Gaussian clusters."""

from typing import Annotated, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from clusterbench.datasets.dataset import Dataset

MAX_VALUES = 200_000_000
MAX_CLUSTERS = 100_000
MAX_FEATURES = 100_000
OUTLIER_MARGIN = 0.25
"""How far outliers may lie beyond the clusters' bounding box, as a fraction of its sides."""

_Spread = Annotated[float, Field(ge=0, le=1e100)]
_Coordinate = Annotated[float, Field(ge=-1e100, le=1e100)]


class Blobs(BaseModel):
    """Round Gaussian clusters, drawn by scikit-learn's make_blobs."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    n: int | None = Field(
        default=None, ge=1, description="Points in the clusters together; or give 'sizes'."
    )
    features: int = Field(
        default=2, ge=1, le=MAX_FEATURES, description="Dimensions; 'centers' implies them."
    )
    k: int | None = Field(default=None, ge=1, description="Clusters; or give 'sizes' or 'centers'.")
    spread: _Spread | list[_Spread] = Field(
        default=1.0, description="Standard deviation: one for all clusters, or one for each."
    )
    box: float = Field(
        default=10.0, gt=0, le=1e100, description="Half-width of the box that centres are drawn in."
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="Seed of the (first) draw.")
    centers: list[Annotated[list[_Coordinate], Field(min_length=1)]] | None = Field(
        default=None, min_length=1, description="Each centre's coordinates, instead of random ones."
    )
    sizes: list[Annotated[int, Field(ge=1)]] | None = Field(
        default=None, min_length=1, description="Each cluster's points, instead of equal shares."
    )
    outliers: int = Field(
        default=0,
        ge=0,
        description="Further points, uniform over the enlarged bounding box of the clusters. "
        "They are noise, and belong to no class.",
    )

    @property
    def n_clusters(self) -> int:
        return self.k or len(self.sizes or self.centers or ())

    @property
    def n_values(self) -> int:
        return (self._n_points + self.outliers) * self._n_features

    @property
    def _n_points(self) -> int:
        return self.n or sum(self.sizes or ())

    @property
    def _n_features(self) -> int:
        return len(self.centers[0]) if self.centers else self.features

    @field_validator("spread", mode="wrap")
    @classmethod
    def _one_message(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        """pydantic would report on each side of the union."""
        try:
            return validate(value)
        except ValidationError:
            raise ValueError("should be a number from 0 to 1e100, or a list of them") from None

    @model_validator(mode="after")
    def _check_agreement(self) -> Self:
        if not self._n_points:
            raise ValueError("needs 'n' or 'sizes'")
        if not (k := self.n_clusters):
            raise ValueError("needs 'k', 'sizes' or 'centers'")
        for name in ("sizes", "centers", "spread"):
            if isinstance(values := getattr(self, name), list) and len(values) != k:
                raise ValueError(f"{name!r} needs one entry a cluster: {k}, not {len(values)}")
        if self.sizes and sum(self.sizes) != self._n_points:
            raise ValueError(f"'sizes' add up to {sum(self.sizes):,}, but n is {self.n:,}")
        width = self.features if "features" in self.model_fields_set else self._n_features
        if any(len(centre) != width for centre in self.centers or ()):
            raise ValueError(f"each of 'centers' needs {width} coordinates, one a feature")
        return self

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        rows, k = self._n_points + self.outliers, self.n_clusters
        if k > self._n_points:
            raise ValueError(f"k = {k:,} is more than the {self._n_points:,} points")
        if k > MAX_CLUSTERS:
            raise ValueError(f"k = {k:,} is over the limit of {MAX_CLUSTERS:,} clusters")
        if self.n_values > MAX_VALUES:
            raise ValueError(
                f"{rows:,} × {self._n_features:,} is over the limit of {MAX_VALUES:,} values"
            )
        return self

    def draw(self, seed: int) -> Dataset:
        from sklearn.datasets import make_blobs

        random = np.random.RandomState(seed)
        points, classes = make_blobs(
            n_samples=self.sizes or self.n,
            n_features=self._n_features,
            centers=self.centers or (None if self.sizes else self.k),
            cluster_std=self.spread,
            center_box=(-self.box, self.box),
            random_state=random,
        )
        if self.outliers:
            margin = OUTLIER_MARGIN * np.ptp(points, axis=0)
            low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
            strays = random.uniform(low, high, (self.outliers, self._n_features))
            points = np.vstack([points, strays])
            classes = np.concatenate([classes, np.full(self.outliers, -1)])
        names = tuple(f"x{number}" for number in range(1, self._n_features + 1))
        is_noise = classes == -1 if self.outliers else None
        return Dataset(np.ascontiguousarray(points), names, classes, "make_blobs", is_noise)
