"""The one reader of users' tables, and the writer of the same tables with their clusters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clusterbench.datasets.userfile.options import ReadOptions, with_flags

if TYPE_CHECKING:
    from clusterbench.datasets.userfile.read import UserFile, read_file
    from clusterbench.datasets.userfile.write import check_output, write_clusters

__all__ = ["ReadOptions", "UserFile", "check_output", "read_file", "with_flags", "write_clusters"]

# Imported on first use, so that configs and `--help` get the options without Arrow.
_MODULE_OF = {
    "UserFile": "read",
    "read_file": "read",
    "check_output": "write",
    "write_clusters": "write",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
