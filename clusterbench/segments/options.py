"""The options of `cluster`, checked before any work is done."""

from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from clusterbench.datasets.prepare import Scale
from clusterbench.errors import InputError
from clusterbench.experiment.config.problems import in_words
from clusterbench.tableio.options import ReadOptions


class ClusterOptions(ReadOptions):
    k: int | Literal["auto"]
    max_k: int | None = Field(ge=2, le=500)
    algorithm: str
    effort: Literal["fast", "thorough"] | None
    scale: Scale
    seed: int = Field(ge=0)
    out: Path | None
    plot: Path | None
    overwrite: bool

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        try:
            return cls(**keywords)
        except ValidationError as error:
            problem = error.errors()[0]
            keyword = f"`{problem['loc'][0]}`: " if problem["loc"] else ""
            raise InputError(keyword + in_words(problem, cls)) from None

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
