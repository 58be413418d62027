"""The `blobs` of a data set's entry, where a list of values makes a sweep."""

import math
from itertools import product
from typing import Any, Self

from pydantic import ConfigDict, ModelWrapValidatorHandler, PrivateAttr, model_validator

from clusterbench.datasets.blobs import Blobs
from clusterbench.experiment.config.fields import distinct, whole

SWEEPABLE = ("n", "features", "outliers")
MAX_SWEEP = 1_000


def _allow_lists(schema: dict[str, Any]) -> None:
    for key in SWEEPABLE:
        one = schema["properties"][key]
        schema["properties"][key] = {
            "description": f"{one.pop('description')} A list sweeps it.",
            "anyOf": [one, {"type": "array", "items": one, "minItems": 1}],
        }


class BlobsEntry(Blobs):
    """Round Gaussian clusters, drawn by scikit-learn's make_blobs."""

    model_config = ConfigDict(json_schema_extra=_allow_lists)
    _sweep: list[dict[str, int]] = PrivateAttr(default=[])

    @property
    def sweep(self) -> list[dict[str, int]]:
        """Each combination of the listed values, if there are any. The fields hold the first."""
        return self._sweep

    @property
    def n_values_in_all(self) -> int:
        return sum(self.at(values).n_values for values in self.sweep or [{}])

    def at(self, values: dict[str, int]) -> Self:
        """The blobs at one point of the sweep."""
        blobs = self.model_copy(update=values)
        blobs._sweep = []
        return blobs

    @model_validator(mode="wrap")
    @classmethod
    def _check_each(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(given, dict):
            return validate(given)
        given = {key: whole(value) for key, value in given.items()}
        lists = {key: given[key] for key in SWEEPABLE if isinstance(given.get(key), list)}
        for key, values in lists.items():
            if not values or None in values:
                raise ValueError(f"the list for {key!r} is empty, or has an empty value")
            lists[key] = [whole(value) for value in values]
        if (size := math.prod(map(len, lists.values()))) > MAX_SWEEP:
            raise ValueError(f"this sweep has {size:,} data sets; the limit is {MAX_SWEEP:,}")
        sweep = [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]
        first, *_ = [validate(given | values) for values in sweep]
        for values in lists.values():
            distinct(values)
        first._sweep = sweep if lists else []
        return first
