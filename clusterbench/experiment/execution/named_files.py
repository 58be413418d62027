"""Telling the files that a command reads from those that it writes, such as a log.

No hook sees what a program opens. So a file that its words name is an input unless it changes
whenever the program runs.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.for_children.sitecustomize import state_of
from clusterbench.experiment.code.reads import digest_of_file, extended, path_of
from clusterbench.experiment.config.templates import fill, placeholders
from clusterbench.experiment.execution.program import ProgramError
from clusterbench.experiment.fit import Fit, Outcome


class NamedFiles:
    def __init__(self) -> None:
        self._created: set[str] = set()
        self._last_changed: set[str] = set()

    def watch(self, code: Code, fit: Fit, run: Callable[[], Outcome]) -> Outcome:
        """The outcome of `run`, with the inputs as its reads."""
        paths = {name: code.folder / name for name in _possible_files(code, fit)}
        # The program or the user may have changed a file. A second run tells which.
        for _ in range(2):
            before = {name: state_of(str(path)) for name, path in paths.items()}
            outcome = run()
            _require_unchanged(code)
            changed = {name for name, path in paths.items() if state_of(str(path)) != before[name]}
            self._created |= {name for name in changed if before[name] is None}
            unexplained, self._last_changed = changed - self._created - self._last_changed, changed
            if not unexplained:
                inputs = paths.keys() - changed - self._created
                reads = {f"beside:{name}": _digest(paths[name]) for name in inputs}
                return outcome._replace(reads=extended("", reads))
        raise ProgramError(f"{paths[min(unexplained)]} changed during the run")


def _possible_files(code: Code, fit: Fit) -> set[str]:
    """Its words, and what follows `=` in them. Those that name no file count too: one may come."""
    params = fit.arguments.keys() - {"k", "seed"}
    words = {fill(word, fit.arguments) for word in code.command if placeholders(word) <= params}
    words |= {word.partition("=")[2] for word in words}
    others = {word for word in words if state_of(str(code.folder / word)) == []}  # Such as folders.
    return {word for word in words - others if not word.startswith("/dev/")}


def _require_unchanged(code: Code) -> None:
    """Its script and what `depends` names are in the fit's key."""
    for name, digest in code.reads.items():
        if (path := path_of(name, code)) and _digest(path) != digest:
            raise ProgramError(f"{path} changed during the run, or is not so on the worker")


def _digest(path: Path) -> str:
    return _digest_in_state(path, str(state_of(str(path))))


@cache
def _digest_in_state(path: Path, state: str) -> str:
    """Taken again only when the file's `state` has changed."""
    return digest_of_file(path)
