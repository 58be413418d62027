"""Where `cluster` and `assign` may write.

Each file written leaves a receipt in the user's state folder: an empty file, named by the
digest of the output's name and content. So an unchanged output is known, even in a moved folder.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from tempfile import TemporaryFile

from platformdirs import user_state_path

from clusterbench.errors import InputError
from clusterbench.files import atomic_path, same_file
from clusterbench.tableio.write import check_output

_SUFFIXES = {"plot": ".png", "save": ".json", "report": ".html"}


def check_destinations(
    source: object, overwrite: bool, model: Path | None = None, **outputs: Path | None
) -> None:
    """Refuse, before any work, to write where we cannot or should not.

    `source` and `model` are the inputs, and `outputs` go by the names of their options.
    """
    paths = {option: path for option, path in outputs.items() if path}
    if len(set(map(os.path.realpath, paths.values()))) < len(paths):
        raise InputError("two of the outputs lead to the same file")
    for option, path in paths.items():
        if option == "out":
            check_output(path)
        elif path.suffix.lower() != _SUFFIXES[option]:
            raise InputError(f"{path}: the name for `{option}` must end in {_SUFFIXES[option]}")
        try:
            if model and same_file(path, model):
                raise InputError(f"{path} is the model; choose another name")
            is_input = isinstance(source, Path) and same_file(path, source)
            if is_input and not (overwrite and option == "out"):
                remedy = ", or add `overwrite=True` to replace it" * (option == "out")
                raise InputError(f"{path} is the input file; choose another name{remedy}")
            _require_replaceable(path, overwrite)
            folders = Path(os.path.realpath(path)).parents
            TemporaryFile(dir=next(folder for folder in folders if folder.exists())).close()
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None


@contextmanager
def output_path(path: Path, overwrite: bool) -> Iterator[Path]:
    """As `atomic_path`, and leaves a receipt."""
    with atomic_path(path) as scratch:
        yield scratch
        _require_replaceable(path, overwrite)  # It may have been edited while we worked.
        with suppress(OSError):  # Without a receipt, replacing it needs `overwrite`.
            receipt = _receipt(path, scratch)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()


def _require_replaceable(path: Path, overwrite: bool) -> None:
    target = Path(os.path.realpath(path))
    if not target.exists():
        return
    if not target.is_file():
        raise InputError(f"{path}: cannot be written: not a regular file")
    target.open("r+b").close()  # It may be read-only, or held by a spreadsheet.
    if not overwrite and not _receipt(path, target).exists():
        raise InputError(
            f"{path} exists, and is not an unchanged output of `cluster` or `assign`; "
            "choose another name, or add `overwrite=True` to replace it"
        )


def _receipt(path: Path, content: Path) -> Path:
    """The name is hashed too, so that a copy which the user saved under another name is kept."""
    name = os.fsencode(path.resolve().name)
    with content.open("rb") as stream:
        digest = sha256(file_digest(stream, "sha256").digest() + name).hexdigest()
    return user_state_path("clusterbench") / "outputs" / digest
