"""The publications behind the built-in methods, metrics and data sets.

In references.bib, the line above each entry lists what it is cited for.
"""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from clusterbench.algorithms.builtin import SHORT_NAMES


def references_for(subjects: Iterable[str]) -> dict[str, str]:
    """Each BibTeX entry, by its key."""
    wanted = set(subjects)
    return {key: entry for cited, entry, key in _entries() if wanted & set(cited.split("; "))}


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
def _entries() -> list[tuple[str, str, str]]:
    text = files(__package__).joinpath("references.bib").read_text(encoding="utf-8")
    return re.findall(r"^% For (.*)\n(@\w+\{(.*),\n(?:  .*\n)+\}\n)", text, flags=re.MULTILINE)
