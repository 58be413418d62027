"""A baseline in any language: a program that reads a file of data and writes a file of labels."""

import math
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from clusterbench.experiment.code.code import Code
from clusterbench.experiment.config.templates import fill, placeholders
from clusterbench.experiment.execution.estimator import checked_labels
from clusterbench.experiment.fit import OK, Fit, Outcome

_LAST_WORDS = 400
"""How many characters of a failed program's messages are shown."""

# A child's peak includes that of the process that started it, so a small one starts it.
_PEAK_OF_CHILD = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:])
open(sys.argv[1], "w").write(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(status)
"""


class ProgramError(Exception):
    pass


def run_program(code: Code, fit: Fit, features: np.ndarray, scratch: Path) -> Outcome:
    folder = scratch / "program"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    files = {"data": folder / "data.csv", "labels": folder / "labels.txt", "time": folder / "time"}
    if not (data := scratch / f"{fit.data}.csv").exists():
        np.savetxt(data, features, fmt="%.17g", delimiter=",")
    shutil.copyfile(data, files["data"])  # The program may change its own.

    values: Mapping[str, Any] = {**fit.arguments, **files}
    command = [fill(word, values) for word in code.command]
    name, asked = command[0], placeholders(*code.command)
    if os.sep in name or "/" in name:
        command[0] = str(code.folder / name)
    if not shutil.which(command[0]):
        raise ProgramError(f"found no program {name} that may be run")
    if measures := fit.for_memory and sys.platform != "win32":
        command[:0] = [sys.executable, "-I", "-S", "-c", _PEAK_OF_CHILD, str(folder / "peak")]

    output = folder / "output" if "labels" in asked else files["labels"]
    seconds = _call(command, name, code.folder, output, folder / "errors")
    if "time" in asked:
        seconds, *more = _numbers(files["time"], name, "time")
        if more or not 0 <= seconds < math.inf:
            raise ProgramError(f"{name} should write one number of seconds to {{time}}")
    labels = checked_labels(np.array(_numbers(files["labels"], name, "labels")), len(features))
    unit = 1 if sys.platform == "darwin" else 1024
    memory = unit * int((folder / "peak").read_text()) if measures else None
    return Outcome(OK, seconds=seconds, labels=labels, memory=memory)


def _call(command: Sequence[str], name: str, folder: Path, output: Path, errors: Path) -> float:
    """Returns its wall time. It prints to files, since its children could hold a pipe open."""
    with output.open("wb") as stdout, errors.open("wb") as stderr:
        start = perf_counter()
        status = subprocess.call(command, cwd=folder, stdout=stdout, stderr=stderr)
        seconds = perf_counter() - start
    if status:
        words = errors.read_bytes()[-_LAST_WORDS:] or output.read_bytes()[-_LAST_WORDS:]
        end = f"ended with status {status}" if status > 0 else f"died of signal {-status}"
        raise ProgramError(f"{name} {end}: {words.decode(errors='replace') or 'no message'}")
    return seconds


def _numbers(path: Path, name: str, what: str) -> list[float]:
    numbers = []
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    for number, line in enumerate(text.splitlines(), 1):
        for word in re.findall(r"[^\s,]+", line):
            try:
                numbers.append(float(word))
            except ValueError:
                problem = f"line {number} of {name}'s {what} has {word[:40]!r}, which is no number"
                raise ProgramError(problem) from None
    if not numbers:
        raise ProgramError(f"{name} wrote no {what}")
    return numbers
