import json
import shutil
from pathlib import Path

import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from clusterbench import KMeans, __version__

STUDY = """
    seeds: 3
    datasets: [iris, {name: ../../x/y, blobs: {n: 300, k: 4}, k: [3, 4], draws: 2}]
    algorithms: [kmeans, pifkm]
    plots: [{name: picture, datasets: iris}]
"""


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", {"numpy", "pydantic", "rich", "yaml"}),
        ("list", {"scipy", "numba", "pydantic"}),
        ("init", {"sklearn", "numba", "pandas"}),
        ("cluster rows.csv -k 2 --algorithm kmeans", {"matplotlib"}),
    ],
)
def test_commands_import_nothing_heavy_in_vain(project, command, unwanted):
    project.write("rows.csv", "a,b\n0.5,1\n0.1,1.5\n7.5,9\n8.5,9")
    process = project.start(*command.split(), program=("-X", "importtime", "-m", "clusterbench"))
    imported = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
    assert process.returncode == 0 and "click" in imported
    assert not imported & unwanted


def test_version_and_list(project):
    assert __version__ in project("--version").stdout
    assert "Examples:" in project("--help").stdout
    listing = project("list").stdout
    assert all(name in listing for name in ("greedy-kmeans++", "mfccs", "mirkin", "table2"))


def test_from_a_config_to_tables_and_figures(project, monkeypatch):
    project.write("configs/study.yaml", STUDY)
    first = project("run", "configs/study.yaml")
    assert "30 fits to do, 0 cached" in first.stderr
    assert "±" in first.stdout and "fits" not in first.stdout

    runs = project.runs()
    assert list(runs.columns[:7]) == [
        "dataset",
        "algorithm",
        "k",
        "seed",
        "data_seed",
        "status",
        "cost",
    ]
    assert len(runs) == 30 and (runs["status"] == "ok").all()
    assert sorted(runs["data_seed"].dropna().unique()) == [0, 1]
    iris = load_iris()
    model = KMeans(3, init="random", random_state=2).fit(iris.data)
    assert runs.loc[2, "cost"] == pytest.approx(model.inertia_, rel=1e-11)
    assert runs.loc[2, "iterations"] == model.n_iter_
    assert runs.loc[2, "ari"] == pytest.approx(adjusted_rand_score(iris.target, model.labels_))

    folder = project.folder / "results" / "study"
    written = {path.parent for path in project.folder.parent.rglob("*") if path.is_file()}
    assert written == {folder, folder.with_name(".store"), project.folder / "configs"}
    assert all((folder / f"cost.{suffix}").exists() for suffix in ("md", "csv", "tex"))

    second = project("run", "configs/study.yaml")
    assert "0 fits to do, 30 cached" in second.stderr and second.stdout == first.stdout

    (folder / "picture.png").unlink()
    monkeypatch.chdir(shutil.copytree(project.folder, project.folder.with_name("moved")))
    shutil.rmtree(project.folder)
    assert Path(project("plot").stdout.split()[0]).read_bytes().startswith(b"\x89PNG")


def test_jobs_change_only_the_times_and_mixed_times_are_named(project):
    project.write("study.yaml", STUDY)
    project("run", "study.yaml")
    serial = project.runs().drop(columns="time")
    assert "30 fits to do" in project("run", "study.yaml", "--fresh", "-j", "2").stderr
    assert project.runs().drop(columns="time").equals(serial)
    project.edit("study.yaml", "seeds: 3", "seeds: 4")
    project("run", "study.yaml")
    assert "unlike ways" in project.read("results/study/time.md")


def test_a_dry_run_reads_a_store_that_cannot_be_written(project, monkeypatch):
    out = "50% #1"
    project.write("study.yaml", "{seeds: 2, datasets: [iris], algorithms: [kmeans], plots: []}")
    project("run", "study.yaml", "--out", out)
    store = project.folder / out / ".store"

    def state():
        return {path: path.stat().st_mtime_ns for path in [store, *store.iterdir()]}

    def refuse(*_, **__):
        raise PermissionError

    # Permissions do not bind root, so the lock is refused here, and any write shows in the times.
    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    before = state()
    assert (
        "0 fits to do, 2 cached" in project("run", "study.yaml", "--out", out, "--dry-run").stdout
    )
    assert state() == before


def test_only_the_files_of_a_renamed_table_go(project):
    project.write("study.yaml", STUDY + "    tables: [{name: old}]")
    project("run", "study.yaml")
    project.write("other/study.yaml", STUDY)
    assert "holds the results of" in project("run", "other/study.yaml", status=2).stderr
    notes = project.write("results/study/notes.md", "mine")
    project.edit("study.yaml", "name: old", "name: new")
    project("run", "study.yaml")
    assert notes.exists() and notes.with_name("new.md").exists()
    assert not list(notes.parent.glob("old.*"))


def test_a_folder_of_the_users_is_not_written_into(project):
    project.write("study.yaml", STUDY)
    project.write("study/cost.csv", "mine")
    assert "did not write" in project("run", "study.yaml", "--out", ".", status=2).stderr
    assert project.read("study/cost.csv") == "mine"


def test_unavailable_data_leaves_a_gap_and_the_rest_runs(project):
    project.write(
        "study.yaml", "{seeds: 2, datasets: [seeds, iris], algorithms: [kmeans], plots: []}"
    )
    result = project("run", "study.yaml", status=1)
    assert str(Path("data", "uci", "seeds", "seeds_dataset.txt")) in result.stderr
    assert project.runs()["status"].tolist() == ["unavailable"] * 2 + ["ok"] * 2
    assert "n/a" in project.read("results/study/cost.md")
    assert "iris: ready" in project("fetch", "study.yaml", status=1).stdout


def test_fetch_finds_what_is_in_the_data_folder(project, data_dir):
    assert project("fetch", "table4", "--data-dir", data_dir).stdout.count("ready") == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "tabel2"], "did you mean 'table2'?"),
        (["run", "table2", "bad.yaml"], "bad.yaml:1:12"),
        (["run", "table2", "--check"], "--reference"),
        (["plot"], "nothing has been run"),
        (["fetch", "leter"], "did you mean 'letter'?"),
        (["reproduce", "piramid"], "did you mean 'pyramid'?"),
    ],
)
def test_bad_input_ends_with_status_2_and_writes_nothing(project, arguments, words):
    project.write("bad.yaml", "datasets: [irs]\nalgorithms: [kmeans]")
    assert words in project(*arguments, status=2).stderr
    assert not (project.folder / "results").exists()


def test_init_runs_as_it_is_and_overwrites_nothing(project):
    project("init", "study")
    project.edit("study/experiment.yaml", "seeds: 10", "seeds: 2")
    project("run", "study/experiment.yaml")
    assert "Ours against each other algorithm" in project.read("results/experiment/report.html")
    assert (project.folder / "results/experiment/critical-difference-accuracy.png").exists()
    assert "datasets" in json.loads(project.read("study/clusterbench.schema.json"))["properties"]
    assert "exists already" in project("init", "study", status=2).stderr
    assert "seeds: 2" in project.read("study/experiment.yaml")
