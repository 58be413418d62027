"""Which stored fit answers each planned one.

A fit's key covers what is known beforehand. A plug-in's fit is stored under that key plus the
digest of what it read as it ran, and counts only while that still holds.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.reads import UNREADABLE, Reads, current_digest, extended, path_of
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.plan import Plan
from clusterbench.experiment.store import Store

_PLUG_IN = "plug-in:"


class Cache:
    def __init__(self, plan: Plan, store: Store, accepted: Collection[str] = ()) -> None:
        """`accepted` are digests of reads that come first, even if their files have changed."""
        self.plan, self.store = plan, store
        self.statuses: dict[str, str] = {}
        """By key, of the fits that have a result."""
        self.reads: dict[str, str] = {}
        """By key, the digest of what a successful fit read, if anything."""
        self.outdated: dict[str, str] = {}
        """By key, the name of what has changed since its latest stored fit read it."""
        self.failed_refits: dict[str, Outcome] = {}
        """By key, this command's failures where the store keeps an earlier success."""
        self._code_of = {key: run.algorithm.code for key, run in plan.run_of.items()}
        self._records: dict[str, Reads] = {}
        self._changes: dict[tuple[Code, str], str] = {}
        self._digests: dict[tuple[Code, str], str] = {}
        for key in self._code_of:
            self._look_up(key, accepted)

    def get(self, key: str) -> Outcome | None:
        return self.failed_refits.get(key) or self.store.get(self.stored_key(key))

    def memory(self, key: str) -> int | str | None:
        """The peak of a successful fit in bytes, or why it could not be measured."""
        return self.store.recall("memory", self.stored_key(key))

    def stored_key(self, key: str) -> str:
        return key + self.reads.get(key, "")

    def put(self, outcomes: Sequence[tuple[str, Outcome]]) -> None:
        """A failure never replaces a good fit: it is this command's result, and is not written."""
        rows = []
        for key, outcome in outcomes:
            outcome = self._checked(outcome, self._code_of[key])
            if outcome.status != OK and self.statuses.get(key) == OK:
                self.failed_refits[key] = outcome
                continue
            if outcome.status == OK:
                self.reads[key] = self._record_reads(key, outcome)
            self.statuses[key] = outcome.status
            self.outdated.pop(key, None)
            rows.append((self.stored_key(key), outcome))
        self.store.put(rows)

    @property
    def earlier_code(self) -> dict[str, str]:
        """By algorithm, the digest of the code that made its fits, where they are out of date."""
        return {
            run.algorithm.name: fit.code
            for run in self.plan.runs
            if (fit := run.fit)
            and (fit.code != run.algorithm.code.digest or fit.key in self.outdated)
        }

    @property
    def input_files(self) -> list[Path]:
        """The plan's, and those that the user's code is known to read as it runs."""
        digests = self._digests.items()
        paths = [path_of(name, code) for (code, name), digest in digests if digest != UNREADABLE]
        return [*self.plan.input_files, *filter(None, paths)]

    def digest(self, name: str, code: Code) -> str:
        """Of something that `code` reads, as it is now. A file then counts as an input."""
        if (code, name) not in self._digests:
            self._digests[code, name] = (
                self._other_plugin(name, code)
                if name.startswith(_PLUG_IN)
                else current_digest(name, code)
            )
        return self._digests[code, name]

    def _look_up(self, key: str, accepted: Collection[str]) -> None:
        """Take the latest success that still holds."""
        stored = [(one.removeprefix(key), status) for one, status in self.store.starting_with(key)]
        for reads, status in sorted(stored, key=lambda row: row[0] not in accepted):
            change = self._change_in(reads, self._code_of[key])
            if change.startswith(_PLUG_IN):
                continue
            if change:
                self.outdated.setdefault(key, change)
            elif (changed := self.outdated.get(key)) and status == OK:
                if not any(changed in record.new for record in self._chain(reads)):
                    # A later fit read the changed file. This one did not, and may predate it.
                    continue
                del self.outdated[key]
            if not change or reads in accepted:
                self.statuses[key] = status
                if status == OK:
                    self.reads[key] = reads
                    return

    def _checked(self, outcome: Outcome, code: Code) -> Outcome:
        """Turn a success into an error if a file that the fit read differs from this command's."""
        change = self._change_in(self._keep(outcome.reads), code)
        if outcome.status != OK or not (path := path_of(change, code)):
            return outcome
        if self.digest(change, code) == UNREADABLE and not path.is_relative_to(code.folder):
            return outcome  # A file that only the cluster has.
        return Outcome("error", f"{path} changed during the run, or is not so on the worker")

    def _record_reads(self, key: str, outcome: Outcome) -> str:
        """Store what a fit depends on, and return its digest.

        No hook sees a plug-in test whether a file exists. So this adds the plug-in's own path, and
        the file whose change caused the refit.
        """
        code, more = self._code_of[key], {}
        if code.file and self.store.out and code.file.anchor == self.store.out.anchor:
            more[_PLUG_IN + os.path.relpath(code.file, self.store.out)] = ""
        if changed := self.outdated.get(key):
            more[changed] = self.digest(changed, code)
        digest = outcome.reads.digest if outcome.reads else ""
        return self._keep(extended(digest, more)) if more else digest

    def _keep(self, record: Reads | None) -> str:
        if record and record.digest not in self._records:
            self._records[record.digest] = record
            self.store.remember("reads", record.digest, [record.earlier, record.new])
        return record.digest if record else ""

    def _chain(self, digest: str) -> Iterator[Reads]:
        """A record and those before it. One that is lost counts as changed."""
        while digest:
            if not (record := self._records.get(digest)):
                if not (stored := self.store.recall("reads", digest)):
                    yield Reads("", {"module:": ""}, digest)
                    return
                record = self._records[digest] = Reads(stored[0], stored[1], digest)
            yield record
            digest = record.earlier

    def _change_in(self, reads: str, code: Code) -> str:
        """The name of something that is no longer as it was read, or else nothing."""
        unchecked, change = [], ""
        for record in self._chain(reads):
            if (code, record.digest) in self._changes:
                change = self._changes[code, record.digest]
                break
            unchecked.append(record)
        for record in reversed(unchecked):
            changed = [name for name, was in record.new.items() if self.digest(name, code) != was]
            change = self._changes[code, record.digest] = [*changed, change][0]
        return change

    def _other_plugin(self, name: str, code: Code) -> str:
        """Whether a stored fit came from another plug-in file that still exists.

        Empty, which matches, if it came from this file or from one that has since been moved.
        """
        assert self.store.out
        file = (self.store.out / name.removeprefix(_PLUG_IN)).resolve()
        return "another" if file.is_file() and code.file and file != code.file.resolve() else ""
