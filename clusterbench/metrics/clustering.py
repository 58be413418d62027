"""One fit's result, and the work that its metrics share.

There are two kinds of noise. Rows that the *method* labels as noise are never left out of a score,
so that discarding hard rows cannot help it. Rows that the *reference* calls noise have no class,
and are left out of the scores against the classes.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from clusterbench.errors import unknown_name
from clusterbench.metrics import geometry
from clusterbench.metrics.contingency import Contingency, Groups, cross, group

NOISE = -1
NoiseRule = Literal["group", "singletons", "nearest"]
_SAFE_EXPONENTS = (-200, 400)


@dataclass(frozen=True, eq=False)
class Clustering:
    features: np.ndarray
    labels: np.ndarray
    classes: np.ndarray | None = None
    seconds: float = math.nan
    iterations: float | None = None
    outliers: int | None = None
    """The estimator's own count, if it reports one."""
    reference_noise: np.ndarray | None = None
    """True for the rows that belong to no class."""
    noise_rule: NoiseRule = "group"
    """How the scores of pairs and of information read the rows labelled `NOISE`: as one more
    cluster, as a cluster each, or as part of the cluster with the nearest mean."""
    memory: float | None = None
    """The fit's peak, in bytes."""

    def __post_init__(self) -> None:
        if self.noise_rule not in get_args(NoiseRule):
            raise ValueError(unknown_name("noise rule", self.noise_rule, get_args(NoiseRule)))
        for name in ("labels", "classes", "reference_noise"):
            values = getattr(self, name)
            if values is not None and len(values) != len(self.features):
                raise ValueError(f"{len(values):,} {name} for {len(self.features):,} rows")

    @cached_property
    def noise(self) -> np.ndarray:
        return np.asarray(self.labels) == NOISE

    @cached_property
    def n_noise(self) -> int:
        return int(np.count_nonzero(self.noise))

    @cached_property
    def exponent(self) -> int:
        """`points` is the features over 2 to this power, so that its squares fit in a double."""
        features = np.asarray(self.features)
        if features.dtype == np.float32:
            return 0
        peak = math.frexp(max(float(features.max()), -float(features.min())))[1]
        lowest, highest = _SAFE_EXPONENTS
        return 0 if lowest <= peak <= highest else peak - highest

    @cached_property
    def points(self) -> np.ndarray:
        """In float64, or float32 if given so. The arithmetic is in float64 either way."""
        points = np.asarray(self.features)
        if points.dtype != np.float32:
            points = points.astype(np.float64, copy=False)
        return np.ldexp(points, -self.exponent) if self.exponent else points

    @cached_property
    def kept(self) -> Groups:
        """The clusters of the rows that are not noise."""
        labels = np.asarray(self.labels)
        return group(labels[~self.noise] if self.n_noise else labels)

    @cached_property
    def clusters(self) -> Groups:
        """The clusters of all rows: noise joins the one with the nearest mean."""
        if not self.n_noise:
            return self.kept
        if self.n_noise == len(self.labels):
            return self._with_noise_as(0)
        kept = geometry.moments(self.points[~self.noise], self.kept)
        return self._with_noise_as(geometry.nearest_mean(self.points[self.noise], kept))

    @cached_property
    def moments(self) -> geometry.Moments:
        return geometry.moments(self.points, self.clusters)

    @cached_property
    def has_class(self) -> np.ndarray:
        """The rows that count in the scores against the classes."""
        if self.classes is None or self.reference_noise is None:
            return np.full(len(self.labels), self.classes is not None)
        return ~np.asarray(self.reference_noise, bool)

    @cached_property
    def labels_by_rule(self) -> np.ndarray:
        """The labels, with the method's noise read by `noise_rule`."""
        if self.noise_rule == "singletons":
            return self._with_noise_as(len(self.kept.sizes) + np.arange(self.n_noise)).codes
        return np.asarray(self.labels) if self.noise_rule == "group" else self.clusters.codes

    @cached_property
    def contingency(self) -> Contingency:
        return cross(group(self._with_class(self.labels_by_rule)), self._class_groups)

    @cached_property
    def kept_contingency(self) -> Contingency:
        """The same table with the method's noise in no cell, but still in the classes' sizes."""
        if not self.n_noise:
            return self.contingency
        classes, is_kept = self._class_groups, ~self._with_class(self.noise)
        clusters = group(self._with_class(self.labels)[is_kept])
        return cross(clusters, Groups(classes.codes[is_kept], classes.sizes))

    @cached_property
    def _class_groups(self) -> Groups:
        return group(self._with_class(self.classes))

    def _with_class(self, values: np.ndarray | None) -> np.ndarray:
        values = np.asarray(values)
        return values if self.reference_noise is None else values[self.has_class]

    def _with_noise_as(self, codes_of_noise: np.ndarray | int) -> Groups:
        codes = np.empty(len(self.labels), np.intp)
        codes[~self.noise], codes[self.noise] = self.kept.codes, codes_of_noise
        return Groups(codes, np.bincount(codes))
