"""Files that hold one label a row."""

from pathlib import Path

from clusterbench.errors import InputError


def read_labels(path: Path) -> list[str]:
    """One label a line, as text. The caller checks their number."""
    try:
        return [line.strip() for line in path.read_text("utf-8-sig").strip().splitlines()]
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: cannot be read as UTF-8 text ({error})") from None
