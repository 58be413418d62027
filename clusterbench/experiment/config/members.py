"""Entries of `datasets` that stand for several data sets, spelt out."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clusterbench.experiment.config.dataset_entry import DatasetSpec
from clusterbench.experiment.config.problems import ProblemAt, Problems
from clusterbench.experiment.config.templates import assignments


@dataclass(frozen=True)
class Member:
    """One data set of an entry."""

    spec: DatasetSpec
    """As if it had an entry of its own."""
    entry: int
    """The position of its entry in the config."""
    groups: tuple[str, ...] = ()
    """The names that stand for it together with others, such as its battery's."""
    pattern: str = ""
    """The pattern that found its file."""
    sweep: str = ""
    """The name of the sweep that it is part of."""
    swept: Mapping[str, int] = field(default_factory=dict)
    """Its values in that sweep."""


def spell_out(entries: Sequence[DatasetSpec], folder: Path, problems: Problems) -> list[Member]:
    members: dict[str, Member] = {}
    for index, entry in enumerate(entries):
        with problems.at("datasets", index):
            new = _members_of(entry, index, folder)
            is_taken = any(one.spec.title in members for one in new)
            if is_taken and entry.name and new[0].groups and not entry.blobs:
                # The same sets again, as with another `scale`: the entry's name tells them apart.
                new = [_qualified(one, entry.name) for one in new]
            for one in new:
                if members.setdefault(one.spec.title, one) is not one:
                    raise _taken(one.spec.title)
    for one in members.values():
        for name in members.keys() & one.groups:
            with problems.at("datasets", members[name].entry):
                raise _taken(name)
    return list(members.values())


def by_name(members: Sequence[Member]) -> dict[str, list[str]]:
    """The data sets that each name stands for elsewhere in the config."""
    names: dict[str, list[str]] = {}
    for one in members:
        for name in dict.fromkeys([one.spec.title, *one.groups]):
            names.setdefault(name, []).append(one.spec.title)
    return names


def _members_of(entry: DatasetSpec, index: int, folder: Path) -> list[Member]:
    own_name = (entry.name,) if entry.name else ()
    if entry.suite and not (entry.name and entry.suite == entry.suite_sets[:1]):
        return [
            Member(_with(entry, name=name, suite=[name]), index, (*own_name, name.split("/")[0]))
            for name in entry.suite_sets
        ]
    if entry.blobs and entry.blobs.sweep:
        return [_in_sweep(entry, index, values) for values in entry.blobs.sweep]
    if entry.file and (folder / entry.file).is_file():  # even with [ or * in its name
        return [Member(_with_file(entry, entry.file, folder), index)]
    if entry.file:
        return [
            Member(_with(_with_file(entry, file, folder), name=stem), index, own_name, entry.file)
            for stem, file in _matches(entry, folder).items()
        ]
    return [Member(entry, index)]


def _in_sweep(entry: DatasetSpec, index: int, values: dict[str, int]) -> Member:
    assert entry.blobs
    name = f"{entry.title} ({assignments(values)})"
    spec = _with(entry, name=name, blobs=entry.blobs.at(values))
    return Member(spec, index, (entry.title,), sweep=entry.title, swept=values)


def _matches(entry: DatasetSpec, folder: Path) -> dict[str, str]:
    """The files of a pattern by their stems, less those that are the others' label files."""
    assert entry.file
    # Unlike Path.glob, this takes absolute patterns, and passes over hidden files.
    found = sorted(glob.glob(entry.file, root_dir=folder, recursive=True))  # noqa: PTH207
    label_files = {Path(labels) for file in found for labels in _label_files(entry, file)}
    files: dict[str, str] = {}
    for file in found:
        is_data = (folder / file).is_file() and Path(file) not in label_files
        is_data &= not ("**" in entry.file and _is_result(folder / file))
        if is_data and (other := files.setdefault(_stem(file), file)) != file:
            raise ProblemAt(("file",), f"{other} and {file} would both be named {_stem(file)!r}")
    if not files:
        is_pattern = glob.escape(entry.file) != entry.file
        raise ProblemAt(("file",), f"no file {'matches ' * is_pattern}{folder / entry.file}")
    return files


def _is_result(path: Path) -> bool:
    """Whether an experiment wrote it: an output folder has a hidden list of our files."""
    lists = [one.read_text(errors="replace") for one in path.parent.glob(".clusterbench-[ri]*")]
    return any(f"  {path.name}\n" in text for text in lists)


def _with_file(entry: DatasetSpec, file: str, folder: Path) -> DatasetSpec:
    label_files = _label_files(entry, file)
    for index, labels in enumerate(label_files):
        if not (folder / labels).is_file():
            raise ProblemAt(("label_files", index), f"no file {folder / labels}")
    return _with(entry, file=file, label_files=label_files)


def _label_files(entry: DatasetSpec, file: str) -> list[str]:
    return [labels.replace("{dataset}", _stem(file)) for labels in entry.label_files]


def _stem(file: str) -> str:
    """a1 for a1.csv, and for a1.csv.gz too."""
    return Path(file.removesuffix(".gz")).stem


def _with(entry: DatasetSpec, **changes: object) -> DatasetSpec:
    return entry.model_copy(update=changes)


def _qualified(member: Member, name: str) -> Member:
    spec = _with(member.spec, name=f"{member.spec.title} ({name})")
    return replace(member, spec=spec, groups=(name,))


def _taken(name: str) -> ProblemAt:
    return ProblemAt((), f"the name {name!r} is taken; give this one another 'name'")
