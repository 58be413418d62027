"""What is wrong with a config, and where."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.config.document import Document, Place
from clusterbench.messages import first_lines


class ProblemAt(InputError):
    """A problem that lies at `place` within the entry being checked."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(message)
        self.place = place


class Problems:
    """Collects the problems of one file, so that the user learns of them all at once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._found: list[str] = []

    def add(self, place: Place, message: str) -> None:
        self._found.append(self._document.describe(place, message))

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Record an `InputError` from the block as a problem at `place`."""
        try:
            yield
        except InputError as error:
            within = error.place if isinstance(error, ProblemAt) else ()
            self.add((*place, *within), str(error))

    def add_validation(self, error: ValidationError, model: type[BaseModel]) -> None:
        details = error.errors()
        misspelt_in = {item["loc"][:-1] for item in details if item["type"] == "extra_forbidden"}
        for item in details:
            # A missing key beside an unknown one is nearly always the same mistake.
            if item["type"] != "missing" or item["loc"][:-1] not in misspelt_in:
                self.add(item["loc"], in_words(item, model))

    def raise_any(self) -> None:
        if self._found:
            raise InputError("\n".join(first_lines(list(dict.fromkeys(self._found)))))


def in_words(item: ErrorDetails, model: type[BaseModel]) -> str:
    given, place = item["input"], item["loc"]
    match item["type"]:
        case "extra_forbidden":
            fields = _model_at(model, place[:-1]).model_fields.items()
            return unknown_name("key", place[-1], [field.alias or name for name, field in fields])
        case "missing":
            return f"the key {place[-1]!r} is missing"
        case "value_error":
            return str(item["ctx"]["error"])
        case "literal_error" if isinstance(given, str):
            expected = item["ctx"]["expected"]
            return f"{unknown_name('value', given, expected.split(chr(39))[1::2])} Use {expected}."
        case "too_short":
            return "should not be empty"
        case "model_type" | "dict_type":
            wanted = "should be a mapping of keys to values"
        case _:
            wanted = item["msg"].removeprefix("Input ").replace("a valid ", "a ")
            wanted = wanted.replace("a integer", "a whole number")
    if given is None:
        return f"{wanted}, but is empty"
    return wanted if isinstance(given, list | dict) else f"{wanted}, not {given!r}"


def _model_at(model: type[BaseModel], place: Place) -> type[BaseModel]:
    for part in place:
        if isinstance(part, str) and part in model.model_fields:
            model = next(_models_in(model.model_fields[part].annotation), model)
    return model


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
