"""What a class or a function takes, in plain values that can leave the process that imported it."""

from importlib import import_module
from inspect import Parameter, signature
from typing import Any, NamedTuple

from clusterbench.errors import InputError, unknown_name


class Interface(NamedTuple):
    parameters: list[str]
    required: list[str]
    takes_any: bool
    """Whether its keywords end in a `**kwargs` that no base class accounts for."""
    is_function: bool = False

    @property
    def without_data(self) -> "Interface":
        """A function's first parameter takes the data."""
        start = int(self.is_function)
        return self._replace(parameters=self.parameters[start:], required=self.required[start:])


def callable_in(module_name: str, name: str) -> Any:
    """An estimator's class, or a function."""
    module = import_module(module_name)
    found = getattr(module, name, None)
    if not callable(found):
        names = [one for one, value in vars(module).items() if callable(value)]
        names.sort(reverse=True)  # Of DBSCAN and dbscan, the later is suggested: the class.
        raise InputError(unknown_name(f"class or function in {module_name}:", name, names))
    if isinstance(found, type) and not hasattr(found, "fit") and not hasattr(found, "fit_predict"):
        raise InputError(f"{name} has neither a 'fit' nor a 'fit_predict' method")
    return found


def interface_of(target: Any) -> Interface:
    """Of a class, with the parameters that `**kwargs` hands on to a base class."""
    is_function = not isinstance(target, type)
    signatures = [_parameters(target)] if is_function else _signatures(target)
    named: list[Parameter] = []
    required, takes_any = None, False
    for parameters in signatures:
        named += filter(_is_named, parameters)
        if required is None:
            required = [one.name for one in named if one.default is one.empty]
        if not (takes_any := any(one.kind is one.VAR_KEYWORD for one in parameters)):
            break
    return Interface([one.name for one in named], required or [], takes_any, is_function)


def _signatures(cls: type) -> list[list[Parameter]]:
    bases = [base for base in cls.__mro__[:-1] if "__init__" in vars(base)]
    signatures = [_parameters(vars(base)["__init__"])[1:] for base in bases]
    # A pydantic model has its fields only in the signature of the class.
    return [_parameters(cls), *signatures] if hasattr(cls, "__signature__") else signatures


def _parameters(function: Any) -> list[Parameter]:
    try:
        return list(signature(function).parameters.values())
    except ValueError:  # Compiled code need not tell.
        return [Parameter("X", Parameter.POSITIONAL_ONLY), Parameter("_", Parameter.VAR_KEYWORD)]


def _is_named(parameter: Parameter) -> bool:
    return parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
