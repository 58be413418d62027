"""Which files of a folder are ours, so that no others are replaced or removed.

A hidden manifest in the folder lists each file that we wrote, with its digest. It travels with
the folder, and needs no store. A file that has been edited since counts as the user's.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from clusterbench.errors import InputError
from clusterbench.files import atomic_path, same_file, write_text
from clusterbench.messages import first_lines, say

Entries = set[tuple[str, str]]
"""Pairs of a file's name and its digest."""


@dataclass(frozen=True)
class OwnFiles:
    folder: Path
    kind: str
    """Names the manifest, since several commands may write to one folder."""
    looks_ours: Callable[[Path], bool]
    """Judges a file by its content, in a folder that has no manifest."""

    @property
    def manifest(self) -> Path:
        return self.folder / f".clusterbench-{self.kind}"

    def entries(self) -> Entries:
        if self.manifest.exists():
            lines = self.manifest.read_text(encoding="utf-8", errors="replace").splitlines()
            pairs = (line.partition("  ") for line in lines)
            return {(name, digest) for digest, _, name in pairs if name and Path(name).name == name}
        files = filter(Path.is_file, self.folder.glob("*"))
        return {(path.name, _digest(path)) for path in files if self.looks_ours(path)}

    def require_replaceable(self, names: Iterable[str], inputs: Sequence[Path] = ()) -> None:
        # On macOS and Windows, a name that differs only in case is the same file.
        entries = {(name.casefold(), digest) for name, digest in self.entries()}
        problems = []
        for name in sorted(names):
            path = self.folder / name
            if _is_among(path, inputs):
                raise InputError(f"{path} is an input, and would be overwritten; use another --out")
            if os.path.lexists(path) and (name.casefold(), _digest(path)) not in entries:
                was_ours = name.casefold() in dict(entries)
                why = "it has been edited" if was_ours else "clusterbench did not write it"
                problems.append(f"{path} would be overwritten, but {why}.")
        if problems:
            advice = "Rename or delete what is in the way, or write to another folder."
            raise InputError("\n".join([*first_lines(problems), advice]))

    def may_replace(self, name: str) -> bool:
        try:
            self.require_replaceable([name])
        except InputError:
            return False
        return True

    @contextmanager
    def replacing(self, inputs: Sequence[Path] = ()) -> Iterator[Path]:
        """Yield an empty folder. What the block writes there takes the place of our files."""
        staging = self.folder / ".clusterbench-staging"
        shutil.rmtree(staging, ignore_errors=True)  # A killed command leaves it behind.
        try:
            staging.mkdir(parents=True)
            yield staging
            self._move_in(staging, inputs)
        except OSError as error:
            place = str(error.filename or self.folder).replace(str(staging), str(self.folder))
            raise OSError(error.errno, error.strerror or str(error), place) from None
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _move_in(self, staging: Path, inputs: Sequence[Path]) -> None:
        old, new = self.entries(), {path.name: _digest(path) for path in staging.iterdir()}
        self.require_replaceable(new, inputs)
        if old and not self.manifest.exists():
            self._back_up(dict(old))
        # Listing both versions first keeps every file ours, wherever the command is stopped.
        self._record({*old, *new.items()})
        for name in sorted(dict(old).keys() - new.keys()):
            path = self.folder / name
            if (name, _digest(path)) in old and not _is_among(path, inputs):
                path.unlink()
            elif path.exists():
                say(f"{path} is no longer updated. It stays, as it was edited or is an input.")
        for name in new:
            with atomic_path(self.folder / name) as scratch:
                shutil.move(staging / name, scratch)
        self._record(set(new.items()))

    def _back_up(self, names: Iterable[str]) -> None:
        backup = self.folder / f".backup-{time.strftime('%Y%m%d-%H%M%S')}.zip"
        with atomic_path(backup) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED) as archive:
            for name in sorted(names):
                archive.writestr(name, (self.folder / name).read_bytes())
        say(f"Saved the earlier files in {backup}, in case you had edited them.")

    def _record(self, entries: Entries) -> None:
        lines = [f"{digest}  {name}\n" for name, digest in sorted(entries)]
        write_text(self.manifest, "".join(lines))


def _is_among(path: Path, others: Sequence[Path]) -> bool:
    return any(same_file(path, other) for other in others)


def _digest(path: Path) -> str:
    """Line ends do not count, since git changes them on Windows."""
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest() if path.is_file() else "-"
