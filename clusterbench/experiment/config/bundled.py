"""The configs that come with clusterbench."""

from pathlib import Path

import clusterbench
from clusterbench.errors import InputError, unknown_name


def bundled_configs() -> dict[str, Path]:
    package = Path(clusterbench.__file__).parent
    # A wheel has them inside the package, a clone beside it.
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_config(reference: str) -> Path:
    """The file at that path, or else the bundled config of that name."""
    path, bundled = Path(reference), bundled_configs()
    if path.is_file():
        return path
    if reference in bundled:
        return bundled[reference]
    nearby = [str(sibling) for sibling in path.parent.glob("*.y*ml")]
    raise InputError(unknown_name("config", reference, [*nearby, *bundled]))
