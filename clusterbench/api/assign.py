"""`clusterbench.load_model`: saved segments, to put new rows into."""

from os import PathLike
from pathlib import Path

from clusterbench.segments.model import Model
from clusterbench.segments.model_file import read_model_file


def load_model(path: str | PathLike[str]) -> Model:
    """Read what `cluster` saved. A damaged, foreign or newer file raises a `ValueError`."""
    return Model(read_model_file(Path(path)), Path(path))
