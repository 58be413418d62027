"""The saved model: JSON that holds the recipe and the segments' regions. Reading runs no code."""

from pathlib import Path
from typing import Annotated, Final, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, ValidationError, model_validator
from pydantic_core import from_json

from clusterbench.errors import InputError, naming
from clusterbench.metrics.clustering import NOISE
from clusterbench.segments.recipe import Recipe
from clusterbench.segments.stored import Stored
from clusterbench.tableio.options import Missing
from clusterbench.tableio.read import read_bytes

FORMAT: Final = "clusterbench segments"
VERSION: Final = 1


class Segment(Stored):
    size: PositiveInt
    centre: list[float]
    """The mean of its points."""
    radius: NonNegativeFloat
    """How far from the centre its furthest point lay."""


class StoredRows(Stored):
    points: list[list[float]]
    segments: list[Annotated[int, Field(ge=NOISE)]]


class ModelFile(Stored):
    format: Literal["clusterbench segments"]
    version: Literal[1]
    written_by: str
    algorithm: str
    missing: Missing
    unnamed_columns: PositiveInt | None
    """How many columns the table had, if they go by their positions."""
    recipe: Recipe
    segments: list[Segment] = Field(min_length=1)
    """In the order of their numbers."""
    nearest: Literal["centre", "row"]
    """A new point joins the segment of the nearest centre, or of the nearest of `rows`."""
    rows: StoredRows
    """With `nearest` "centre", the few points that did not belong to their nearest centre."""

    @model_validator(mode="after")
    def _check_agreement(self) -> Self:
        rows, width = self.rows, self.recipe.slices[-1].stop
        if {*map(len, rows.points), *(len(each.centre) for each in self.segments)} != {width}:
            raise ValueError(f"each centre and row should have {width:,} numbers")
        if len(rows.points) != len(rows.segments) or (self.nearest == "row" and not rows.points):
            raise ValueError("it should have a segment for each of its rows")
        if any(not number or number > len(self.segments) for number in rows.segments):
            raise ValueError("a row is in a segment that it does not have")
        if len({column.name for column in self.recipe.columns}) < len(self.recipe.columns):
            raise ValueError("it has a column twice")
        return self


def read_model_file(path: Path) -> ModelFile:
    with naming(path):
        raw = read_bytes(path)
        foreign = "is not a model that `cluster` saved"
        try:
            content = from_json(raw.decode("utf-8-sig"))
        except ValueError as error:
            is_ours = FORMAT.encode() in raw[:200]
            raise InputError(f"is a damaged model: {error}" if is_ours else foreign) from None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError(foreign)
        if type(version := content.get("version")) is int and version > VERSION:
            raise InputError(
                f"is a model of version {version}, and this release reads up to {VERSION}; "
                "upgrade clusterbench"
            )
        try:
            return ModelFile.model_validate(content)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            fault = problem["msg"].removeprefix("Value error, ")
            raise InputError(f"is a damaged model: {f'{place}: ' * bool(place)}{fault}") from None
