"""Loading scikit-learn in half the time, in processes of our own that only fit."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# scikit-learn imports these at once, for functions that a fit seldom calls.
_POSTPONED = ("pandas", "scipy.stats")


class _StandIn(ModuleType):
    """Imports the module of its name when it is first asked for anything."""

    def __getattr__(self, name: str) -> Any:
        self.withdraw()
        return getattr(import_module(self.__name__), name)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


def load_sklearn() -> None:
    """Only scikit-learn's own start sees the stand-ins: later imports get the real modules."""
    stand_ins = {name: _StandIn(name) for name in _POSTPONED if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        import_module("sklearn.base")
    finally:
        for stand_in in stand_ins.values():
            stand_in.withdraw()


def load_postponed() -> None:
    for name in _POSTPONED:
        import_module(name)
