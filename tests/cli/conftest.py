import os
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pandas as pd
import pytest
from click.testing import CliRunner

from clusterbench.cli import main
from tests.datasets.fake_uci import uci

__all__ = ["uci"]


class Project:
    """A user's folder, and the command line run in it."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
        return path

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new, 1))

    def __call__(self, *arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def start(self, *arguments, program=("-m", "clusterbench"), **options):
        """A process of its own, for tests that signal it."""
        process = subprocess.Popen(
            [sys.executable, *program, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
            **options,
        )
        self.processes.append(process)
        return process

    def runs(self, name="study", out="results"):
        return pd.read_csv(self.folder / out / name / "runs.csv")

    def wait_until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)


@pytest.fixture
def project(tmp_path, monkeypatch, uci):
    """Its mirror is a loopback server that has no data."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("CLUSTERBENCH_DATA", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    project = Project(folder)
    yield project
    for process in project.processes:
        process.kill()
        process.communicate()
