"""What a plug-in reads besides its code, so that a stored fit can be checked against it.

Reads are a mapping from a name to a digest. A name is one of these:

    beside:PATH   a file, by its path from the config's folder
    cwd:PATH      a file, by its path from the working folder
    file:PATH     a file elsewhere, by its whole path
    package:NAME  an installed package that was first imported during a fit
    plug-in:PATH  its own file, by its path from the output folder (see `cache.py`)
    module:       the plug-in's own name, from which it may derive a file's
"""

from collections.abc import Mapping
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.packages import describe_package

UNREADABLE = "unreadable"


class Reads(NamedTuple):
    """All that a process has read so far: it may have kept what it read for an earlier fit.

    Each record holds only what is new, so that storage grows linearly if each fit reads a new file.
    """

    earlier: str
    """The digest of the record before it, or empty."""
    new: Mapping[str, str]
    digest: str


def extended(earlier: str, new: Mapping[str, str]) -> Reads:
    return Reads(
        earlier, new, sha256(repr([earlier, sorted(new.items())]).encode()).hexdigest()[:32]
    )


def current_digest(name: str, code: Code) -> str:
    kind, _, rest = name.partition(":")
    if kind == "package":
        return describe_package(rest).content
    if path := path_of(name, code):
        return digest_of_file(path)
    return code.module


def path_of(name: str, code: Code) -> Path | None:
    kind, _, rest = name.partition(":")
    return {"beside": code.folder / rest, "cwd": Path(rest), "file": Path(rest)}.get(kind)


def digest_of_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return UNREADABLE
