"""What a class takes, in plain values that can leave the process that imported it."""

import inspect
from importlib import import_module
from typing import NamedTuple

from clusterbench.errors import InputError, unknown_name


class Interface(NamedTuple):
    parameters: list[str]
    required: list[str]
    takes_any: bool
    """Whether its keywords end in a `**kwargs` that no base class accounts for."""


def class_in(module_name: str, class_name: str) -> type:
    module = import_module(module_name)
    cls = getattr(module, class_name, None)
    if not isinstance(cls, type):
        classes = [name for name in dir(module) if name[:1].isupper()]
        raise InputError(unknown_name(f"class in {module_name}:", class_name, classes))
    if not hasattr(cls, "fit") and not hasattr(cls, "fit_predict"):
        raise InputError(f"{class_name} has neither a 'fit' nor a 'fit_predict' method")
    return cls


def interface_of(cls: type) -> Interface:
    """With the parameters that `**kwargs` hands on to a base class."""
    named: list[inspect.Parameter] = []
    required: list[str] = []
    for base in cls.__mro__[:-1]:
        if base is not cls and "__init__" not in vars(base):
            continue
        # Of the class and not of its `__init__`: a pydantic model has its fields only there.
        own = inspect.signature(base).parameters.values()
        named += [one for one in own if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)]
        if base is cls:
            required = [one.name for one in named if one.default is one.empty]
        if not (takes_any := any(one.kind is one.VAR_KEYWORD for one in own)):
            break
    return Interface([one.name for one in named], required, takes_any)
