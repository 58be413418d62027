import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import clusterbench
from clusterbench.experiment.cache import Cache
from clusterbench.experiment.config.load import load_experiment
from clusterbench.experiment.plan import make_plan
from clusterbench.experiment.scoring import score_runs
from clusterbench.experiment.store import open_store
from clusterbench.report.publish import compose
from clusterbench.report.reference import differences

STUDY = """
    seeds: 4
    datasets: [iris, {name: blobs, blobs: {n: 600, k: 12, box: 30}}]
    algorithms: [kmeans, pifkm]
    tables: [{name: main, metrics: [cost, time], baselines: kmeans}, {name: slow, metrics: time}]
    plots: [{name: picture, datasets: iris}]
    claims:
      - {says: cheap, where: p. 1, metric: cost, algorithm: pifkm, against: kmeans, published: 0.5}
      - {says: slower, where: p. 2, metric: time, algorithm: pifkm, against: kmeans, is: higher}
"""


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def reference(project):
    project.write("study.yaml", STUDY)
    project("run", "study.yaml", "--out", "results/reference")
    return project.folder / "results" / "reference"


def test_check_passes_whatever_the_times_and_fails_on_a_digit(project, reference):
    runs = pd.read_csv(reference / "study/runs.csv", dtype=str)
    runs.assign(time="99").to_csv(reference / "study/runs.csv", index=False)
    (reference / "study/picture.png").write_bytes(b"other bytes")
    before = snapshot(project.folder)
    result = project("run", "study.yaml", "--check")
    assert "16 fits to do" in result.stderr and "0 differences" in result.stdout
    assert snapshot(project.folder) == before

    cost = runs.loc[5, "cost"]
    runs.loc[5, "cost"] = cost[:-1] + str((int(cost[-1]) + 1) % 10)
    runs.to_csv(reference / "study/runs.csv", index=False)
    result = project("run", "study.yaml", "--check", status=1)
    assert (
        f"algorithm pifkm, k 3, seed 1: cost was {runs.loc[5, 'cost']}, now {cost}" in result.stdout
    )


def test_a_changed_digit_is_found_in_every_kind_of_file(project, reference):
    plan = make_plan(load_experiment(project.folder / "study.yaml"), project.folder)
    with open_store(reference) as store:
        publication = compose(score_runs(Cache(plan, store)), plan.experiment.config.claims)
    assert differences(publication, reference / "study") == []
    for name in "main.md", "main.csv", "main.tex", "README.md", "statistics-intervals.csv":
        path = reference / "study" / name
        text = path.read_text(encoding="utf-8")
        # The first decimal of the first number after "iris", which is a mean cost.
        changed = re.sub(
            r"(?s)(iris.*?\d\.)(\d)", lambda m: m[1] + str(9 - int(m[2])), text, count=1
        )
        path.write_text(changed, encoding="utf-8")
        assert [line.split(":")[0] for line in differences(publication, path.parent)] == [name]
        path.write_text(text, encoding="utf-8")


def test_a_changed_constant_in_an_algorithm_fails_the_check(project, reference, tmp_path):
    original = Path(clusterbench.__file__).parent
    package = tmp_path / "copy" / "clusterbench"
    shutil.copytree(original, package, ignore=shutil.ignore_patterns("__pycache__"))
    # Kernels in another place would be compiled again.
    (package / "kernels/__init__.py").write_text(
        f"__path__ = [{str(original / 'kernels')!r}]", "utf-8"
    )
    (source,) = [p for p in package.glob("algorithms/*.py") if "= 0.75" in p.read_text("utf-8")]
    source.write_text(source.read_text("utf-8").replace("= 0.75", "= 0.001"), "utf-8")
    arguments = [str(project.folder / "study.yaml"), "--check", "--reference", str(reference)]
    process = project.start("run", *arguments, cwd=package.parent)
    assert "algorithm pifkm" in process.communicate()[0] and process.returncode == 1


def test_memory_is_not_compared(project):
    project.write(
        "heavy.py",
        """
        import os
        import numpy as np

        def cluster(X):
            ballast = np.ones(int(os.environ["BALLAST"]))
            return (X[:, 0] > 5 * ballast[0]).astype(int)
        """,
    )
    project.write(
        "study.yaml",
        "{seeds: 2, datasets: [iris], algorithms: [kmeans, {name: H, use: 'heavy.py:cluster'}], "
        "metrics: [ari, memory], plots: [], "
        "claims: [{says: s, where: w, metric: memory, algorithm: H, is: lower, against: kmeans}]}",
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BALLAST", "5000000")
        project("run", "study.yaml")
        assert project.runs()["memory"].max() > 3e7
        patch.setenv("BALLAST", "1")
        checked = project("run", "study.yaml", "--check", "--reference", "results")
    assert "0 differences" in checked.stdout
