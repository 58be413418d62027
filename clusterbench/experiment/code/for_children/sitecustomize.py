"""Logs the files that this process opens, through Python's audit events.

A plug-in's process calls `log_opens`. Its forked children inherit that, and the Python programs
that it starts, such as joblib's workers, find this file on their path. It imports only the standard
library, so as not to slow them.
"""

import json
import os
import re
import stat
import sys
import sysconfig
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

LOG_VARIABLE = "CLUSTERBENCH_OPENED"
INSTALLED = re.compile(
    rf"^{re.escape(sysconfig.get_path('stdlib'))}|[/\\](site-packages|dist-packages|DLLs)[/\\]"
)
_STARTS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn")


def state_of(path: str) -> list[int] | None:
    """A file's size and time. None if there is no such file, and empty for a folder or a pipe."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns] if stat.S_ISREG(status.st_mode) else []


def log_opens(log: str) -> None:
    """Each line has what was done, the path, the folder that it was named from, and its state."""

    def note(action: str, given: Any) -> None:
        # An error here would be the plug-in's. `given` may also be a file descriptor.
        with suppress(OSError, TypeError, ValueError):
            name = Path(os.fsdecode(given))
            path = os.path.normpath(name.absolute())
            if path != log and not INSTALLED.search(path):
                start = "" if name.is_absolute() else str(Path.cwd())
                with Path(log).open("a", encoding="ascii") as file:
                    file.write(json.dumps([action, path, start, state_of(path)]) + "\n")

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            may_change = "update" if arguments[2] & os.O_RDWR else "read"
            note("write" if arguments[2] & (os.O_WRONLY | os.O_CREAT) else may_change, arguments[0])
        elif event == "os.rename":
            note("write", arguments[1])
        elif event == "import" and arguments[1]:  # A compiled extension.
            note("read", arguments[1])
        elif event == "ctypes.dlopen" and os.sep in str(arguments[0]):
            note("read", arguments[0])
        elif event in _STARTS:
            note("start", os.devnull)

    sys.addaudithook(hear)


if __name__ == "sitecustomize":
    # This file hides the installation's own, if it has one.
    others = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
    if (hidden := PathFinder.find_spec(__name__, others)) and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))
    if LOG_VARIABLE in os.environ:
        log_opens(os.environ[LOG_VARIABLE])
