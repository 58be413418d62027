"""Writing a file so that readers see all of it or none of it."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path, and rename it to `path` if the block succeeds.

    A symbolic link is written through, a replaced file keeps its mode, and errors name `path`.
    """
    target = Path(os.path.realpath(path))
    # The end of the name tells writers the format, as in .csv.gz.
    scratch = target.with_name(f".{uuid4().hex}{path.name[-16:]}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if is_replacing := target.exists():
            if not target.is_file():
                raise OSError(errno.EINVAL, "Not a regular file")
            scratch.touch(0o600)  # The file may be private.
        yield scratch
        if is_replacing:
            with suppress(PermissionError):  # Some file systems have no modes.
                shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def same_file(path: Path, other: Path) -> bool:
    """Whether two paths lead to one file, through any link, or a folder that is yet to be made."""
    target = Path(os.path.realpath(path))
    return target.exists() and other.exists() and target.samefile(other)
