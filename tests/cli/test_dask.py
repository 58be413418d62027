import json
import os
import signal
import sys
from functools import partial

import pytest

import clusterbench
from tests.cli.plugins import PACED, fitted, is_held

pytest.importorskip("distributed", reason="needs the extra [dask]")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def stored_labels(folder):
    results = clusterbench.load(folder)
    runs = results.runs[["dataset", "algorithm", "seed"]].itertuples(index=False)
    return [results.labels(*run).tolist() for run in runs]


class Cluster:
    """Its workers start elsewhere, so they find neither a plug-in nor data in their folder."""

    def __init__(self, project, folder):
        folder.mkdir()
        contact = folder / "scheduler.json"
        self.options = ["--host", "127.0.0.1", "--no-dashboard"]
        self.options += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(contact)]
        self.start = partial(project.start, program=("-m", "dask"), cwd=folder)
        self.start("scheduler", "--port", "0", *self.options)
        project.wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]

    def add_worker(self, *options):
        return self.start("worker", "--nthreads", "1", "--no-nanny", *options, *self.options)


@pytest.fixture
def cluster(project, tmp_path):
    return Cluster(project, tmp_path / "elsewhere")


def read_until(process, words):
    return next(line for line in process.stderr if words in line)


def test_a_cluster_gives_the_local_labels_though_a_worker_is_killed(project, cluster):
    workers = [cluster.add_worker() for _ in "ab"]
    project.write("mine.py", PACED)
    project.write("shop.csv", "x,y\n" + "".join(f"{i % 7}.5,{i * i % 11}\n" for i in range(60)))
    project.write(
        "study.yaml",
        f"""
        seeds: 20
        datasets: [iris, {{file: shop.csv, k: 4}}]
        algorithms: [{{use: "mine.py:Paced", params: {{folder: '{project.folder}'}}}}, pifkm]
        plots: []
        """,
    )
    project.write("hold", "")
    run = project.start("run", "study.yaml", "--scheduler", cluster.address)
    project.wait_until(lambda: is_held(project))
    victim = next(owner for seed, owner in fitted(project) if seed == 5)
    assert victim in [worker.pid for worker in workers]
    os.kill(victim, signal.SIGKILL)
    (project.folder / "hold").unlink()
    messages = run.communicate(timeout=90)[1]
    assert run.returncode == 0, messages
    assert "Dask worker" in project.read("results/study/time.md")

    project("run", "study.yaml", "--out", "local")
    on_cluster = stored_labels("results/study")
    assert on_cluster == stored_labels("local/study")


def test_an_unlike_worker_is_left_out_and_the_loss_of_all_is_told(project, cluster):
    project.write("mine.py", PACED)
    project.write(
        "study.yaml",
        f"""
        seeds: 12
        datasets: [iris]
        metrics: [memory]
        algorithms: [{{use: "mine.py:Paced", params: {{folder: '{project.folder}'}}}}]
        plots: []
        """,
    )
    project.write("other/scipy-0.1.dist-info/METADATA", "Name: scipy\nVersion: 0.1\n")
    other = project.write(
        "other_scipy.py", f"import sys; sys.path.insert(0, {str(project.folder / 'other')!r})"
    )
    unlike = cluster.add_worker("--preload", str(other))
    project.write("hold", "")
    run = project.start("run", "study.yaml", "--scheduler", cluster.address)
    assert "it has scipy 0.1, not " in read_until(run, "Leaving out the Dask worker tcp://")

    first = cluster.add_worker()
    project.wait_until(lambda: is_held(project))
    first.kill()
    read_until(run, "Every usable Dask worker is gone")
    (project.folder / "hold").unlink()
    cluster.add_worker()
    assert run.wait(timeout=90) == 0
    assert "Leaving out" not in run.stderr.read()  # Measuring memory does not start afresh.
    assert unlike.pid not in {owner for _, owner in fitted(project)}
