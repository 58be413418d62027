"""Handing fits out in batches, whoever runs them."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Protocol

from clusterbench.experiment.execution.process import BATCH_SECONDS, WAKE_SECONDS
from clusterbench.experiment.execution.worker import MAX_PROCESSES
from clusterbench.experiment.fit import Fit, Outcome

MAX_BATCH = 500


class Executor(Protocol):
    def prepare(self, inputs: Mapping[str, Any], timeout: float | None) -> None:
        """Take the data and code, by digest, that the coming fits refer to."""

    def slots(self) -> int:
        """How many batches to keep under way."""

    def submit(self, fits: Sequence[Fit]) -> Future[list[Outcome]]: ...

    def close(self) -> None: ...


def execute(
    fits: Iterable[Fit], inputs: Mapping[str, Any], executor: Executor
) -> Iterator[list[tuple[str, Outcome]]]:
    """Yield the keys and outcomes of each batch as it finishes.

    A group's batches are sized by the time that its last batch took. Groups take turns, so that a
    slow spell of the machine does not fall on one algorithm alone.
    """
    groups: dict[str, deque[Fit]] = defaultdict(deque)
    for fit in fits:
        groups[fit.group].append(fit)
    rounds = _rounds({name: inputs[group[0].code].process_key for name, group in groups.items()})
    sizes = dict.fromkeys(groups, 1)
    running: dict[Future[list[Outcome]], list[Fit]] = {}

    while rounds or running:
        slots = executor.slots()
        while rounds and len(running) < slots:
            group = rounds[0].popleft()
            waiting = groups[group]
            batch = [waiting.popleft() for _ in range(min(sizes[group], len(waiting)))]
            if waiting:
                rounds[0].append(group)
            elif not rounds[0]:
                del rounds[0]
            running[executor.submit(batch)] = batch
        for future in wait(running, WAKE_SECONDS, FIRST_COMPLETED).done:
            batch, outcomes = running.pop(future), future.result()
            slowest = max(outcome.seconds or BATCH_SECONDS for outcome in outcomes)
            if inputs[batch[0].code].command:  # The time that it reports leaves out its start.
                slowest = BATCH_SECONDS
            sizes[batch[0].group] = min(max(int(BATCH_SECONDS / slowest), 1), MAX_BATCH)
            yield [(fit.key, outcome) for fit, outcome in zip(batch, outcomes, strict=True)]


def _rounds(process_keys: Mapping[str, str]) -> list[deque[str]]:
    """The groups that take turns with each other: no more than a worker keeps processes for."""
    position = {key: index for index, key in enumerate(dict.fromkeys(process_keys.values()))}
    rounds: dict[int, deque[str]] = defaultdict(deque)
    for group, key in process_keys.items():
        rounds[position[key] // MAX_PROCESSES].append(group)
    return list(rounds.values())
