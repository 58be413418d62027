"""A planned fit and its result: what passes between the coordinator, the workers and the store."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from clusterbench.experiment.code.reads import Reads

OK = "ok"


class Fit(NamedTuple):
    key: str
    data: str
    """The digest of the prepared features."""
    code: str
    """The digest of the algorithm's code."""
    arguments: Mapping[str, Any]
    k: int | None
    seed: int | None
    """None for a deterministic algorithm."""
    group: str
    """Equal for fits that differ only in their seeds."""
    for_memory: bool = False
    """Whether it is repeated only to measure its memory."""
    is_measured: bool = True
    """If not, the estimator is fitted exactly once: no warm-up, and no repeats."""


class Outcome(NamedTuple):
    status: str
    """`OK`, or else `error`, `crash` or `timeout`."""
    message: str = ""
    seconds: float | None = None
    iterations: int | None = None
    outliers: int | None = None
    timing: str = ""
    """Where and how it was timed."""
    serial: bool = False
    """Whether no other fit ran beside it."""
    labels: np.ndarray | None = None
    starts: np.ndarray | None = None
    memory: int | None = None
    """Its peak, in bytes."""
    reads: Reads | None = None
    warnings: Mapping[tuple[str, int], str] = {}
    """By the file and the line that gave them. They are not stored."""
