"""The options of `cluster` and `assign`, checked before any work is done."""

from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import pandas as pd
from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from clusterbench.errors import InputError
from clusterbench.experiment.config.problems import in_words
from clusterbench.segments.recipe import Scale
from clusterbench.tableio.options import LayoutOptions, Missing, Names, ReadOptions

Data: TypeAlias = pd.DataFrame | str | PathLike[str]


def source_of(data: Data) -> pd.DataFrame | Path:
    if not isinstance(data, pd.DataFrame | str | PathLike):
        raise InputError(f"`data` should be a DataFrame or a path, not {type(data).__name__}")
    return data if isinstance(data, pd.DataFrame) else Path(data)


class _WriteOptions(BaseModel):
    out: Path | None = None
    overwrite: bool = False

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        """None stands for the default."""
        try:
            return cls(**{name: value for name, value in keywords.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            keyword = f"`{problem['loc'][0]}`: " if problem["loc"] else ""
            raise InputError(keyword + in_words(problem, cls)) from None


class AssignOptions(_WriteOptions, LayoutOptions):
    missing: Missing | None = None
    unlike: Literal["nearest", "blank"] = "nearest"


class PrepareOptions(ReadOptions):
    scale: Scale = "auto"
    categories: bool | None = None
    as_category: Names = Field(default=[])
    compress: bool | None = None
    cap: bool | None = None

    def does(self, step: bool | None) -> bool:
        """Unless its option says otherwise, a step is taken only with the automatic scaling."""
        return self.scale == "auto" if step is None else step


class ClusterOptions(_WriteOptions, PrepareOptions):
    k: int | Literal["auto"] = "auto"
    max_k: int | None = Field(default=None, ge=2, le=500)
    algorithm: str = "split-merge"
    effort: Literal["fast", "thorough"] | None = None
    seed: int = Field(default=0, ge=0)
    plot: Path | None = None
    report: Path | None = None
    save: Path | None = None

    @field_validator("k", mode="plain")
    @staticmethod
    def _check_k(k: Any) -> int | str:
        if isinstance(k, str) and k == "auto":
            return k
        if isinstance(k, bool) or not isinstance(k, Integral) or int(k) < 1:
            raise ValueError(f"should be a whole number of at least 1, or 'auto', not {k!r}")
        return int(k)

    @model_validator(mode="after")
    def _check_max_k(self) -> Self:
        if self.max_k and self.k != "auto":
            raise ValueError("`max_k` goes with k='auto'")
        return self
