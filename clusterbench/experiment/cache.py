"""Which stored fit answers each planned one.

A fit's key covers what is known beforehand. If a plug-in also read files as it ran, its fit is
stored under that key plus the digest of those reads, and counts only while they still hold.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.reads import current_digest, path_of
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.plan import Plan
from clusterbench.experiment.store import Store


class Cache:
    def __init__(self, plan: Plan, store: Store, accepted: Collection[str] = ()) -> None:
        """`accepted` are digests of reads that count even if their files have changed since."""
        self.plan, self.store = plan, store
        self.statuses: dict[str, str] = {}
        """By key, of the fits that have a result."""
        self.reads: dict[str, str] = {}
        """By key, the digest of what a successful fit read, if anything."""
        self.outdated: dict[str, str] = {}
        """By key, what has changed since its latest stored fit read it."""
        self.failed_refits: dict[str, Outcome] = {}
        """By key, this command's failures where the store keeps an earlier success."""
        self._changes: dict[tuple[Code, str], str] = {}
        self._digests: dict[tuple[Code, str], str] = {}
        for run in plan.runs:
            if run.fit:
                self._look_up(run.fit.key, run.algorithm.code, accepted)

    def get(self, key: str) -> Outcome | None:
        return self.failed_refits.get(key) or self.store.get(self.stored_key(key))

    def stored_key(self, key: str) -> str:
        return key + self.reads.get(key, "")

    def put(self, outcomes: Sequence[tuple[str, Outcome]]) -> None:
        """A failure never replaces a good fit: it is this command's result, and is not written."""
        for reads in {one.reads.digest: one.reads for _, one in outcomes if one.reads}.values():
            self.store.remember("reads", reads.digest, [reads.earlier, reads.new])
        rows = []
        for key, outcome in outcomes:
            if outcome.status != OK and self.statuses.get(key) == OK:
                self.failed_refits[key] = outcome
                continue
            if outcome.status == OK:
                self.reads[key] = outcome.reads.digest if outcome.reads else ""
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
        """The plan's, and those that its plug-ins are known to read as they run."""
        for run in self.plan.runs:
            if run.fit and (reads := self.reads.get(run.fit.key)):
                self._change_in(reads, run.algorithm.code)
        paths = [path_of(name, code) for code, name in self._digests]
        return [*self.plan.input_files, *filter(None, paths)]

    def _look_up(self, key: str, code: Code, accepted: Collection[str]) -> None:
        for stored_key, status in self.store.starting_with(key):
            reads = stored_key.removeprefix(key)
            change = self._change_in(reads, code)
            if change:
                self.outdated.setdefault(key, change)
            elif key in self.outdated and status == OK and not reads:
                continue  # Made before the file that the later fit read was there.
            if not change or reads in accepted:
                self.statuses[key] = status
                if status == OK:
                    self.reads[key] = reads
                    if not change:
                        self.outdated.pop(key, None)
                    return

    def _change_in(self, reads: str, code: Code) -> str:
        """The name of something that is no longer as it was read, or else nothing."""
        records = []
        while reads and (code, reads) not in self._changes:
            earlier, new = self.store.recall("reads", reads) or ("", {"lost:": ""})
            records.append((reads, new))
            reads = earlier
        change = self._changes.get((code, reads), "")
        for reads, new in reversed(records):
            changed = [name for name, digest in new.items() if self._digest(name, code) != digest]
            change = change or "".join(name.partition(":")[2] or "code" for name in changed[:1])
            self._changes[code, reads] = change
        return change

    def _digest(self, name: str, code: Code) -> str:
        if (code, name) not in self._digests:
            self._digests[code, name] = current_digest(name, code)
        return self._digests[code, name]
