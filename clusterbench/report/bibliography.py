"""The publications behind the built-in methods, metrics and data sets.

In references.bib, the line above each entry lists what it is cited for.
"""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from clusterbench.algorithms.builtin import SHORT_NAMES


class Reference(NamedTuple):
    key: str
    bibtex: str
    subjects: set[str]


def references_for(subjects: Iterable[str]) -> list[Reference]:
    wanted = set(subjects)
    return [reference for reference in _references() if reference.subjects & wanted]


def method_subjects(method: str) -> list[str]:
    """Of a built-in name or the path of a class."""
    path = SHORT_NAMES.get(method, method)
    names = [name for name in SHORT_NAMES if SHORT_NAMES[name] == path]
    return [path, *names, *["sklearn"] * path.startswith("sklearn.")]


def data_subjects(source: str) -> list[str]:
    """Of a data set's `source`. A user's file has none."""
    if in_suite := re.fullmatch(r"([^;]+).* \(suite \S+, (\w+)/\S+\)", source):
        return ["suite", *in_suite.groups()]
    return ["UCI", source] if re.fullmatch(r"UCI \d+", source) else []


@cache
def _references() -> list[Reference]:
    text = files(__package__).joinpath("references.bib").read_text(encoding="utf-8")
    entries = re.findall(r"^% For (.*)\n(@\w+\{(.*),\n(?:  .*\n)+\}\n)", text, flags=re.MULTILINE)
    return [Reference(key, entry, set(subjects.split("; "))) for subjects, entry, key in entries]
