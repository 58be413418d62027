"""Entries of `datasets` that stand for several data sets, spelt out."""

import glob
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from clusterbench.experiment.config.dataset_entry import DatasetSpec
from clusterbench.experiment.config.problems import ProblemAt, Problems
from clusterbench.experiment.config.templates import assignments


class Member(DatasetSpec):
    """One data set of an entry, as if it had an entry of its own."""

    entry: int
    """The position of its entry in the config."""
    groups: list[str] = []
    """The names that stand for it together with others, such as its battery's."""
    is_match: bool = False
    """Whether a pattern found its file."""
    sweep: str = ""
    """The name of the sweep that it is part of."""
    swept: dict[str, int] = {}
    """Its values in that sweep."""

    @property
    def name_in_paths(self) -> str:
        """What {dataset} stands for in `precomputed`. The title of a.csv.gz is a.csv."""
        return _stem(self.file) if self.file and not self.name else self.title

    def but(self, **changes: Any) -> "Member":
        return self.model_copy(update=changes)


def spell_out(entries: Sequence[DatasetSpec], folder: Path, problems: Problems) -> list[Member]:
    members: dict[str, Member] = {}
    for index, spec in enumerate(entries):
        entry = Member.model_construct(spec.model_fields_set, entry=index, **dict(spec))
        with problems.at("datasets", index):
            new = list(_members_of(entry, folder))
            is_taken = any(one.title in members for one in new)
            if is_taken and entry.name and new[0].groups and not entry.blobs:
                # The same sets again, as with another `scale`: the entry's name tells them apart.
                new = [
                    one.but(name=f"{one.title} ({entry.name})", groups=[entry.name]) for one in new
                ]
            for one in new:
                if members.setdefault(one.title, one) is not one:
                    raise ProblemAt((), name_is_taken(one.title))
    for one in members.values():
        for name in members.keys() & one.groups:
            problems.add(("datasets", members[name].entry), name_is_taken(name))
    return list(members.values())


def by_name(members: Sequence[Member]) -> dict[str, list[str]]:
    """The data sets that each name stands for elsewhere in the config."""
    names: dict[str, list[str]] = {}
    for one in members:
        for name in dict.fromkeys([one.title, *one.groups]):
            names.setdefault(name, []).append(one.title)
    return names


def name_is_taken(name: str) -> str:
    return f"the name {name!r} is taken; give this one another 'name'"


def _members_of(entry: Member, folder: Path) -> Iterator[Member]:
    own_name = [entry.name] if entry.name else []
    if entry.suite and not (entry.name and entry.suite == entry.suite_sets[:1]):
        for name in entry.suite_sets:
            yield entry.but(name=name, suite=[name], groups=[*own_name, name.split("/")[0]])
    elif entry.blobs and entry.blobs.sweep:
        sweep = entry.but(groups=[entry.title], sweep=entry.title)
        for values in entry.blobs.sweep:
            name = f"{entry.title} ({assignments(values)})"
            yield sweep.but(name=name, blobs=entry.blobs.at(values), swept=values)
    elif entry.file and (folder / entry.file).is_file():  # even with [ or * in its name
        yield _with_file(entry, entry.file, folder)
    elif entry.file:
        for stem, file in _matches(entry, folder).items():
            yield _with_file(entry, file, folder).but(name=stem, groups=own_name, is_match=True)
    else:
        yield entry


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


def _with_file(entry: Member, file: str, folder: Path) -> Member:
    label_files = _label_files(entry, file)
    for index, labels in enumerate(label_files):
        if not (folder / labels).is_file():
            raise ProblemAt(("label_files", index), f"no file {folder / labels}")
    return entry.but(file=file, label_files=label_files)


def _label_files(entry: DatasetSpec, file: str) -> list[str]:
    return [labels.replace("{dataset}", _stem(file)) for labels in entry.label_files]


def _stem(file: str) -> str:
    """a1 for a1.csv, and for a1.csv.gz too."""
    return Path(file.removesuffix(".gz")).stem
