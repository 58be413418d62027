"""What a user can say about a file. Each field is a config key and a command-line option."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

# Columns without a header, and sheets, go by their numbers.
Name = Annotated[str, BeforeValidator(lambda name: str(name) if type(name) is int else name)]
Names = Annotated[
    list[Name],
    BeforeValidator(
        lambda names: [names] if isinstance(names, str | int) else names,
        json_schema_input_type=str | int | list[str | int],
    ),
]
Missing = Literal["refuse", "drop", "impute"]


class _ColumnOptions(BaseModel):
    label: Name | None = Field(
        default=None, description="The column of true classes. It is not clustered on."
    )
    drop: Names = Field(default=[], description="Columns to leave out.")
    columns: Names = Field(
        default=[], description="Cluster on exactly these columns, not on the automatic choice."
    )
    missing: Missing = Field(
        default="refuse",
        description="If a number is missing: stop, drop the row, or use the column's median.",
    )


class LayoutOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    header: bool | None = Field(
        default=None, description="Whether the first row names the columns. Default: detected."
    )
    separator: Literal[",", ";", "|", "tab", "space"] | None = Field(
        default=None, description="What stands between the cells of a text file. Default: detected."
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark. Default: detected."
    )
    encoding: str | None = Field(
        default=None,
        description="The encoding of a text file that is not UTF-8, UTF-16 or Windows-1252.",
    )
    sheet: Name | None = Field(
        default=None,
        description="The workbook's sheet, by name or number. Default: the first with a table.",
    )


class ReadOptions(LayoutOptions, _ColumnOptions):
    pass
