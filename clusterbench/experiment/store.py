"""The SQLite file that keeps every fit's labels, so that no finished work is done twice."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import numpy as np
from filelock import FileLock, Timeout

from clusterbench.errors import UnavailableError
from clusterbench.experiment.fit import Outcome
from clusterbench.messages import say

FORMAT = 1
_FILE = Path(".store", "fits.sqlite")

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS fits (
    key TEXT PRIMARY KEY, status TEXT, message TEXT, seconds REAL, iterations INTEGER,
    outliers INTEGER, timing TEXT, serial INTEGER, label_bytes INTEGER, labels BLOB,
    start_features INTEGER, starts BLOB
);
CREATE TABLE IF NOT EXISTS notes (topic TEXT, name TEXT, value TEXT, PRIMARY KEY (topic, name));
PRAGMA user_version = {FORMAT};
"""


class Store:
    """Fits by key, and beside them small JSON notes by topic and name."""

    def __init__(
        self, connection: sqlite3.Connection, out: Path | None = None, is_writable: bool = True
    ) -> None:
        self._db, self._is_writable = connection, is_writable
        self.out = out and out.resolve()
        """Its output folder. A scratch store has none."""
        self.is_closed = False
        """If so, `get` opens it again for a moment."""

    def starting_with(self, key: str) -> list[tuple[str, str]]:
        """The keys and statuses of those fits, the latest first."""
        query = "SELECT key, status FROM fits WHERE key BETWEEN ? AND ? ORDER BY rowid DESC"
        return self._db.execute(query, (key, f"{key}~")).fetchall()

    def get(self, key: str) -> Outcome | None:
        if self.is_closed and self.out:
            with read_store(self.out) as store:
                return store.get(key)
        row = self._db.execute("SELECT * FROM fits WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        _, *facts, serial, label_bytes, labels, start_features, starts = row
        labels = np.frombuffer(labels, f"<i{label_bytes}") if labels else None
        starts = np.frombuffer(starts, "<f8").reshape(-1, start_features) if starts else None
        return Outcome(*facts)._replace(serial=bool(serial), labels=labels, starts=starts)

    def put(self, outcomes: Iterable[tuple[str, Outcome]]) -> None:
        rows = [_as_row(key, outcome) for key, outcome in outcomes]
        with self._db:
            self._db.executemany("REPLACE INTO fits VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", rows)

    def recall(self, topic: str, name: str) -> Any:
        query = "SELECT value FROM notes WHERE topic = ? AND name = ?"
        row = self._db.execute(query, (topic, name)).fetchone()
        return row and json.loads(row[0])

    def names(self, topic: str) -> list[str]:
        rows = self._db.execute("SELECT name FROM notes WHERE topic = ? ORDER BY name", (topic,))
        return [name for (name,) in rows]

    def remember(self, topic: str, name: str, value: Any) -> None:
        if not self._is_writable:
            return
        with self._db:
            self._db.execute("REPLACE INTO notes VALUES (?,?,?)", (topic, name, json.dumps(value)))


def _as_row(key: str, outcome: Outcome) -> tuple[Any, ...]:
    *facts, labels, starts = outcome[:9]
    arrays: list[int | bytes | None] = [None] * 4
    if labels is not None:
        arrays[:2] = labels.itemsize, labels.astype(f"<i{labels.itemsize}").tobytes()
    if starts is not None:
        arrays[2:] = starts.shape[1], starts.astype("<f8").tobytes()
    return (key, *facts, *arrays)


@contextmanager
def scratch_store() -> Iterator[Store]:
    """An empty store that leaves nothing behind."""
    with closing(sqlite3.connect("")) as connection:
        connection.executescript(_SCHEMA)
        yield Store(connection)


@contextmanager
def open_store(out: Path) -> Iterator[Store]:
    """The store of an output folder. Holding it keeps other commands out of that folder."""
    path = out / _FILE
    path.parent.mkdir(parents=True, exist_ok=True)
    with _locked(out), _explained(path), closing(sqlite3.connect(path)) as connection:
        # With an exclusive lock the log needs no shared memory, so network disks work too.
        connection.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL;"
        )
        _format_of(connection, path)
        connection.executescript(_SCHEMA)
        yield (store := Store(connection, out))
        store.is_closed = True


@contextmanager
def read_store(out: Path) -> Iterator[Store]:
    """The same for a command that only reads, and may have no right to write."""
    path = out / _FILE
    with _explained(path), ExitStack() as stack:
        if path.exists():
            with suppress(OSError):
                stack.enter_context(_locked(out))
            connection = stack.enter_context(_untouched(path))
            if _format_of(connection, path):
                yield (store := Store(connection, out, is_writable=False))
                store.is_closed = True
                return
        yield stack.enter_context(scratch_store())


@contextmanager
def _untouched(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection that writes nothing beside the file, as even SQLite's read-only mode would."""
    log = path.with_name(f"{path.name}-wal")
    with ExitStack() as stack:
        address = f"{sqlite_uri(path.resolve())}?immutable=1"
        if log.exists():
            # A killed run left its last fits in the log. Replaying that takes a writable copy.
            folder = Path(stack.enter_context(TemporaryDirectory()))
            for file in path, log:
                shutil.copyfile(file, folder / file.name)
            address = sqlite_uri(folder / path.name)
        yield stack.enter_context(closing(sqlite3.connect(address, uri=True)))


def sqlite_uri(path: PurePath) -> str:
    """`as_uri` would make a network drive's server the URI's authority, which SQLite refuses."""
    text = os.fsencode(path.as_posix())
    return f"file://{'' if text.startswith(b'/') else '/'}{quote(text, safe='/:')}"


def _locked(out: Path) -> AbstractContextManager[Any]:
    lock = FileLock((out / _FILE).with_name("lock"))
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        say(f"Another clusterbench command is using {out}; waiting for it to finish.")
        return lock.acquire()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise UnavailableError(f"{path}: {error}. The fits stored so far are kept.") from None
    except sqlite3.DatabaseError as error:
        raise UnavailableError(f"{path}: {error}. Move it away to fit afresh.") from None


def _format_of(connection: sqlite3.Connection, path: Path) -> int:
    """0 for a store that has no tables yet. A format that we do not know is refused."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise UnavailableError(f"{path} was written by a newer clusterbench; upgrade")
    return version
