"""The expected failures: the command line prints these without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A config, a file or an argument is wrong. Exit status 2."""


class UnavailableError(RuntimeError):
    """Something that the job needs cannot be had just now. Exit status 1."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put "place: " before the message of an InputError that the block raises."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and which valid name is nearest to it."""
    by_folded = {option.casefold(): option for option in valid}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0)
    hint = f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    return f"unknown {kind} {str(name)!r}{hint}"
