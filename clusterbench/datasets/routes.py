"""Trying the ways to a data set in turn, and reporting on all of them if none works."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from clusterbench.datasets.download import RouteError
from clusterbench.errors import UnavailableError
from clusterbench.messages import say

T = TypeVar("T")
Routes = dict[Path | str, Callable[[], T]]
"""A route is known by the path that it reads, or by a name if it downloads."""


def first_that_works(title: str, routes: Routes[T], advice: str) -> T:
    causes = []
    for place, route in routes.items():
        try:
            return route()
        except (FileNotFoundError, NotADirectoryError):
            causes.append(f"{place}: not found")
        except (RouteError, OSError) as error:
            causes.append(f"{place}: {error}")
            if isinstance(place, Path):
                say(f"{place} is damaged or unreadable, and is left as it is: {error}")
    lines = [f"{title} is unavailable:", *(f"  - {cause}" for cause in causes), f"  {advice}"]
    raise UnavailableError("\n".join(lines))
