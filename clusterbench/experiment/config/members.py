"""Entries of `datasets` that stand for several data sets, spelt out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clusterbench.experiment.config.dataset_entry import DatasetSpec
from clusterbench.experiment.config.problems import ProblemAt, Problems


@dataclass(frozen=True)
class Member:
    """One data set of an entry."""

    spec: DatasetSpec
    """As if it had an entry of its own."""
    entry: int
    """The position of its entry in the config."""
    groups: tuple[str, ...] = ()
    """The names that stand for it together with others, such as its battery's."""


def spell_out(entries: Sequence[DatasetSpec], folder: Path, problems: Problems) -> list[Member]:
    members: dict[str, Member] = {}
    for index, entry in enumerate(entries):
        with problems.at("datasets", index):
            new = _members_of(entry, index, folder)
            if entry.name and any(one.groups and one.spec.title in members for one in new):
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
    if entry.suite:
        if entry.name and entry.suite == entry.suite_sets[:1]:
            return [Member(entry, index)]
        return [
            Member(_with(entry, name=name, suite=[name]), index, (*own_name, name.split("/")[0]))
            for name in entry.suite_sets
        ]
    if entry.file and not (folder / entry.file).is_file():
        raise ProblemAt(("file",), f"no file {folder / entry.file}")
    return [Member(entry, index)]


def _with(entry: DatasetSpec, **changes: object) -> DatasetSpec:
    return entry.model_copy(update=changes)


def _qualified(member: Member, name: str) -> Member:
    spec = _with(member.spec, name=f"{member.spec.title} ({name})")
    return replace(member, spec=spec, groups=(name,))


def _taken(name: str) -> ProblemAt:
    return ProblemAt((), f"the name {name!r} is taken; give this one another 'name'")
