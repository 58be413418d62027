"""What passes between a worker process and its owner."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from clusterbench.experiment.code.code import Code
from clusterbench.experiment.fit import Fit

BATCH_SECONDS = 0.2
"""Long enough to hide the cost of a hand-over, short enough that little is lost to a kill."""
CURRENT_FIT = "current-fit"
"""The file in which a worker keeps the key of the fit under way, for its owner to find after a
crash. A message would wake the owner, and disturb the times."""


class Preload(NamedTuple):
    """Import these modules now. There is no reply."""

    modules: Sequence[str]


class Inspect(NamedTuple):
    """The reply is a plug-in's `Code` and `Interface`, or else a message."""

    where: str
    class_name: str
    folder: Path


class Call(NamedTuple):
    """The reply is `function(what the code names, *arguments)`, and the process's `Reads`."""

    function: Callable[..., Any]
    code: Code
    arguments: Sequence[Any]


class Batch(NamedTuple):
    """The replies are lists of keys with their outcomes."""

    fits: Sequence[Fit]
    new_inputs: Mapping[str, Any]
    """The data and the code, by digest, that the process does not have yet."""
    has_timeout: bool
    """If so, the process also sends booleans, which start and stop the timeout's clock."""


def send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
