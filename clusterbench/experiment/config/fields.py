"""The kinds of value that several parts of a config share."""

import re
from collections import Counter
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
)

from clusterbench.experiment.config.document import typed
from clusterbench.metrics import METRICS


class Section(BaseModel):
    """A mapping in a config. The docstring under a field is its help in the JSON Schema."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


def as_list(value: Any) -> Any:
    """Let one value stand for a list of one."""
    return value if isinstance(value, list) else [value]


def by_name(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def distinct(values: list[Any]) -> list[Any]:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{value!r} is given twice")
    return values


def whole(value: Any) -> Any:
    """Let 1e6 stand for a count."""
    number = typed(value)
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _one_or_more(items: Any, handler: GetCoreSchemaHandler) -> Any:
    either = BeforeValidator(as_list, json_schema_input_type=get_args(items)[0] | items)
    return handler.generate_schema(Annotated[items, either, AfterValidator(distinct)])


def _file_stem(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name):
        raise ValueError(
            f"{name!r} names a file, so it may hold only letters, digits and . _ + - (at most 100)"
        )
    return name


Typed = BeforeValidator(typed)
Whole = BeforeValidator(whole)

T = TypeVar("T")
OneOrMore = Annotated[list[T], GetPydanticSchema(_one_or_more)]
"""A list of distinct values, or a single one."""

Count = Annotated[int, Field(strict=True, ge=1), Whole]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Names = OneOrMore[Name]
FileStem = Annotated[str, AfterValidator(_file_stem)]
MetricName = Annotated[Name, Field(examples=list(METRICS))]
"""One of the experiment's metrics, as `References` checks."""
