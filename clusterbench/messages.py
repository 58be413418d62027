"""Messages for the user. They go to standard error, which leaves standard output to tables."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

LOG_SECONDS = 5
MAX_LINES = 20


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_line(text: str) -> str:
    """Turn line breaks and other control characters into spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def listed(names: Sequence[str], most: int = 5) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + f" and {more:,} more" * (more > 0)


def as_flags(message: str, keywords: Iterable[str]) -> str:
    """The library's sentences name its keywords, which a command spells as flags."""

    def flag(keyword: re.Match[str]) -> str:
        return "-k" if keyword[1] == "k" else "--" + keyword[1].replace("_", "-")

    message = re.sub(rf"(?:[Tt]he option )?`({'|'.join(keywords)})(?:=True)?`", flag, message)
    return message.replace("set --header to false", "add --no-header")


def first_lines(lines: Sequence[str]) -> list[str]:
    """A screenful, and then how many more there are."""
    rest = len(lines) - MAX_LINES
    return [*lines[:MAX_LINES], *[f"... and {rest:,} more"] * (rest > 0)]


def say_first(lines: Iterable[str]) -> None:
    for line in first_lines(list(lines)):
        say(line)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts work as done: on a bar in a terminal, in lines elsewhere."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        # Few redraws, since each takes a core from a fit that is being timed.
        with Progress(
            *columns, console=Console(stderr=True), transient=True, refresh_per_second=2
        ) as bar:
            task = bar.add_task(escape(title), total=total)
            yield lambda amount: bar.advance(task, amount)
        return

    done, last_line = 0, monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last_line
        done += amount
        if monotonic() - last_line > LOG_SECONDS:
            say(f"{title}: {done:,}/{total:,}")
            last_line = monotonic()

    yield advance
