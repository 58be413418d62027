"""YAML as plain values that remember their place in the file.

PyYAML only parses. Its own conversions follow YAML 1.1, where `no` is false, `010` is eight and
`1e-4` is text. Here every scalar stays text until a field that wants numbers calls `typed`.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import yaml
from charset_normalizer import from_bytes

from clusterbench.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 32

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""

_NULLS = {"", "~", "null", "Null", "NULL"}
_INTEGER = re.compile(r"[-+]?[0-9](_?[0-9]){0,99}")
_REAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS = {"true": True, "false": False, ".inf": float("inf"), "-.inf": float("-inf")}


class _Unquoted(str):
    """A scalar written without quotes, which may therefore stand for a number or a boolean."""


def typed(value: Any) -> Any:
    """Turn the unquoted scalars within `value` into the numbers and booleans that they spell."""
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if not isinstance(value, _Unquoted):
        return value
    if _INTEGER.fullmatch(value):
        return int(value)
    if _REAL.fullmatch(value):
        return float(value)
    return _WORDS.get(value.lower(), str(value))


class _Dumper(yaml.SafeDumper):
    """Quotes all text, so that none is read back as a number, and takes Python's usual values."""

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, str | PurePath):
            return self.represent_scalar("tag:yaml.org,2002:str", str(data), style='"')
        if isinstance(data, np.ndarray | np.generic):
            data = data.tolist()
        return super().represent_data(list(data) if isinstance(data, range) else data)


class Document:
    """The values of one YAML file."""

    def __init__(self, path: Path, text: str | None = None, is_file: bool = True) -> None:
        """`text` stands in for the file's. A config that is no file has a `path` all the same,
        for its name and its folder."""
        self.path, self.is_file = path, is_file
        self.text = self._read() if text is None else text
        self._marks: dict[Place, yaml.Mark] = {}
        self._values_left = MAX_VALUES
        root = self._parse(self.text)
        self.value: Any = None if root is None else self._convert(root, ())

    @classmethod
    def of_dict(cls, config: Mapping[str, Any], name: str) -> "Document":
        if Path(name).name != name or not name:
            raise InputError(f"the name {name!r} becomes a folder's, so it cannot be a path")
        try:
            text = yaml.dump(dict(config), Dumper=_Dumper, sort_keys=False, allow_unicode=True)
        except yaml.representer.RepresenterError as error:
            raise InputError(
                f"a config holds text, numbers, lists and dicts, not {type(error.args[1]).__name__}"
                "; name a class as 'module.Class' or 'file.py:Class', and save data to a file"
            ) from None
        return cls(Path(f"{name}.yaml"), text, is_file=False)

    def __str__(self) -> str:
        return str(self.path) if self.is_file else self.path.stem

    def describe(self, place: Sequence[str | int], problem: str) -> str:
        """Word a problem as `file:line:column: datasets[2].k: problem`."""
        known = tuple(place)
        while known and known not in self._marks:
            known = known[:-1]
        trail = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in known)
        return self._at(self._marks.get(known), f"{trail[1:]}: {problem}" if trail else problem)

    def _at(self, mark: yaml.Mark | None, problem: str) -> str:
        position = f":{mark.line + 1}:{mark.column + 1}" if mark and self.is_file else ""
        return f"{self}{position}: {problem}"

    def _read(self) -> str:
        try:
            with self.path.open("rb") as file:
                raw = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from None
        if len(raw) > MAX_BYTES:
            raise InputError(f"{self.path}: a config may have at most {MAX_BYTES:,} bytes")
        text = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if text is None:
            raise InputError(f"{self.path}: not a text file in UTF-8, UTF-16 or Windows-1252")
        return str(text)

    def _parse(self, text: str) -> yaml.Node | None:
        try:
            return yaml.compose(text, Loader=yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            problem = ", ".join(filter(None, [error.context, error.problem]))
            if "'\\t'" in problem:
                problem = "found a tab; YAML is indented and separated with spaces"
            elif "\N{NO-BREAK SPACE}" in text:
                line = text.partition("\N{NO-BREAK SPACE}")[0].count("\n") + 1
                problem += f" (line {line} has a no-break space, which is no space in YAML)"
            raise InputError(self._at(error.problem_mark, f"not valid YAML: {problem}")) from None
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            raise InputError(f"{self.path}: not valid YAML: {error}") from None
        except RecursionError:
            raise InputError(f"{self.path}: nested more than {MAX_DEPTH} levels deep") from None

    def _convert(self, node: yaml.Node, place: Place, depth: int = 0) -> Any:
        self._marks.setdefault(place, node.start_mark)
        self._values_left -= 1
        if self._values_left < 0:
            problem = f"a config may have at most {MAX_VALUES:,} values, with its aliases expanded"
            raise InputError(self._at(node.start_mark, problem))
        if depth > MAX_DEPTH:
            raise InputError(self._at(node.start_mark, f"nested more than {MAX_DEPTH} levels deep"))
        if isinstance(node, yaml.MappingNode):
            return self._convert_mapping(node, place, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            items = enumerate(node.value)
            return [self._convert(item, (*place, index), depth + 1) for index, item in items]
        assert isinstance(node, yaml.ScalarNode)
        if node.style:
            return node.value
        return None if node.value in _NULLS else _Unquoted(node.value)

    def _convert_mapping(self, node: yaml.MappingNode, place: Place, depth: int) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(self._at(key.start_mark, "a key must be a name"))
            if key.value in entries:
                first_line = self._marks[(*place, key.value)].line + 1
                problem = f"the key {key.value!r} is given twice (first on line {first_line})"
                raise InputError(self._at(key.start_mark, problem))
            self._marks[(*place, key.value)] = key.start_mark
            entries[key.value] = self._convert(value, (*place, key.value), depth)

        merged = entries.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise InputError(self.describe((*place, "<<"), "only mappings can be merged"))
            entries = defaults | entries
        return entries
