import re
import signal
import subprocess
import sys

import pytest

from tests.cli.plugins import PACED, fitted, is_held

STUDY = """
    seeds: 12
    datasets: [iris]
    algorithms: [{use: "mine.py:Paced"}]
    metrics: [cost, ari]
    plots: []
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def held(project):
    """A run that has finished some fits and is in the middle of another."""
    project.write("mine.py", PACED)
    project.write("study.yaml", STUDY)
    project.write("hold", "")
    process = project.start("run", "study.yaml")
    project.wait_until(lambda: is_held(project))
    return process


@posix_only
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_resumes_to_the_same_tables(project, held, name):
    held.send_signal(getattr(signal, name))
    # The pipes close only when the worker has gone too.
    _, messages = held.communicate(timeout=20)
    assert "Traceback" not in messages
    assert not (project.folder / "results" / "study").exists()

    (project.folder / "hold").unlink()
    forecast = project("run", "study.yaml", "--dry-run").stdout.splitlines()[0]
    assert re.search(r", [1-5] cached", forecast)
    assert forecast in project("run", "study.yaml").stderr
    project("run", "study.yaml", "--out", "undisturbed")
    for file in "runs.csv", "results.md", "results.tex":
        assert project.read(f"results/study/{file}") == project.read(f"undisturbed/study/{file}")


def test_a_second_run_on_one_folder_waits_and_says_so(project, held):
    second = project.start("run", "study.yaml")
    assert any("waiting" in line for line in second.stderr)
    (project.folder / "hold").unlink()
    assert held.communicate()[0] == second.communicate()[0] != ""
    assert held.returncode == second.returncode == 0
    assert [seed for seed, _ in fitted(project)].count(11) == 1


@posix_only
def test_a_full_disk_keeps_finished_fits_and_writes_no_half_table(project):
    import resource

    project.write("study.yaml", "{seeds: 9, datasets: [iris], algorithms: [kmeans], plots: []}")
    project("run", "study.yaml")
    table = project.read("results/study/results.md")
    project.edit("study.yaml", "[iris]", "[iris, {blobs: {n: 50000, k: 3}}]")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    process = project.start("run", "study.yaml", preexec_fn=limit_file_size)
    messages = process.communicate()[1]
    assert process.returncode == 1 and "are kept" in messages and "Traceback" not in messages
    assert project.read("results/study/results.md") == table
    assert re.search(r", 1[0-7] cached", project("run", "study.yaml").stderr)


def test_ctrl_c_is_heard_where_it_cannot_interrupt_a_wait(project):
    """As on Windows: the handler is due, but nothing wakes the main thread."""
    project.write("mine.py", PACED)
    project.write("study.yaml", STUDY)
    project.write("hold", "")
    program = (
        "import _thread, sys, threading; from clusterbench.cli import main;"
        "threading.Thread(target=lambda: (input(), _thread.interrupt_main())).start(); main()"
    )
    process = project.start("run", "study.yaml", program=("-c", program), stdin=subprocess.PIPE)
    project.wait_until(lambda: is_held(project))
    assert "Interrupted" in process.communicate("\n", timeout=20)[1]
