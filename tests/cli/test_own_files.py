"""We replace only what we wrote."""

import json
import os
import shutil
import stat
from pathlib import Path
from zipfile import ZipFile

import pytest

ROWS = "x,y\n0.5,1.5\n0.1,1.2\n7.5,9.1\n8.5,9.3\n"
STUDY = "{seeds: 1, datasets: [iris, wine], algorithms: [kmeans], metrics: [cost, ari], plots: []}"
FOLDER = Path("results", "study")
posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and resource limits")


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def refused(project, *arguments):
    """The message, having checked that no file changed: so no fit was stored either."""
    before = contents()
    message = project(*arguments, status=2).stderr
    assert contents() == before
    return message


def on_a_full_disk(project, room, *arguments):
    """The messages of a command that can write no file longer than `room`."""
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    program = f"{limit}; from clusterbench.cli import main; main()"
    process = project.start(*arguments, program=("-B", "-c", program))
    messages = process.communicate()[1]
    assert process.returncode == 1, messages
    return messages


@pytest.fixture
def study(project):
    project.write("study.yaml", STUDY)
    project("run", "study.yaml")


@pytest.fixture
def cluster(project):
    project.write("rows.csv", ROWS)
    return "cluster", "rows.csv", "-k", "2", "--algorithm", "ward"


def test_an_input_named_like_an_output_is_kept(project):
    project.write("marathon/runs.csv", ROWS)
    project.write(
        "marathon.yaml", "{datasets: [{file: marathon/runs.csv, k: 2}], algorithms: [ward]}"
    )
    assert "runs.csv is an input" in refused(project, "run", "marathon.yaml", "--out", ".")


@pytest.mark.parametrize("link", [None, os.link, pytest.param(os.symlink, marks=posix)])
def test_an_input_that_we_wrote_is_kept(project, study, link):
    file = "results/../results/study/runs.csv"
    if link:
        link(file, file := "linked.csv")
    project.edit("study.yaml", "wine", f"{{file: {file}, k: 2, columns: [cost]}}")
    assert "is an input" in refused(project, "run", "study.yaml")


@pytest.mark.parametrize("source", ["study.yaml", "mine.py", "helper.py"])
def test_the_config_and_a_plug_ins_sources_are_inputs(project, source):
    project.write("helper.py", "from sklearn.cluster import KMeans")
    project.write("mine.py", "import helper\nclass Mine(helper.KMeans): pass")
    project.write("study.yaml", STUDY.replace("kmeans", "{use: 'mine.py:Mine'}"))
    FOLDER.mkdir(parents=True)
    os.link(source, FOLDER / "cost.md")
    assert "cost.md is an input" in refused(project, "run", "study.yaml")


def test_the_input_of_another_config_in_the_command_is_kept(project, study):
    data = "{file: results/study/runs.csv, k: 2, columns: [cost]}"
    project.write("meta.yaml", STUDY.replace("wine", data))
    assert "is an input" in refused(project, "run", "study.yaml", "meta.yaml")


def test_a_stale_file_that_is_an_input_stays(project, study):
    project.edit(
        "study.yaml", "wine", "{file: results/study/ari.csv, k: 2, columns: [kmeans mean]}"
    )
    project.edit("study.yaml", ", ari", "")
    project("run", "study.yaml")
    assert [path.name for path in FOLDER.glob("ari.*")] == ["ari.csv"]


def test_reproduce_keeps_the_users_claims_and_readme(project):
    project.write("README.md", "mine")
    project.write("claims.csv", "paper,claim\nmine,mine\n")
    message = refused(project, "reproduce", "--out", ".")
    assert "README.md" in message and "claims.csv" in message


def test_stale_files_go_from_a_checkout_that_has_no_store(project, study):
    shutil.copytree("results", "clone", ignore=shutil.ignore_patterns(".store"))
    for path, content in contents("clone").items():
        path.write_bytes(content.replace(b"\n", b"\r\n"))  # as git does on Windows
    shutil.copy("clone/study/ari.tex", "clone/study/final.tex")
    project.edit("study.yaml", ", ari", "")
    project("run", "study.yaml", "--out", "clone")
    assert not list(Path("clone/study").glob("ari.*"))
    assert Path("clone/study/final.tex").exists()


@pytest.mark.parametrize("command", ["run", "plot"])
def test_an_edited_file_is_kept_until_the_user_removes_it(project, study, command):
    project.edit(FOLDER / "ari.tex", "\\centering", "")
    before = contents(FOLDER)
    message = project(command, "study.yaml", status=2).stderr
    assert "ari.tex would be overwritten, but it has been edited" in message
    assert contents(FOLDER) == before and "cached" not in message
    (FOLDER / "ari.tex").unlink()
    project(command, "study.yaml")
    assert "\\centering" in project.read(FOLDER / "ari.tex")


def test_an_edited_file_stays_when_it_is_stale(project, study):
    project.write(FOLDER / "ari.tex", "mine")
    project.edit("study.yaml", ", ari", "")
    assert "ari.tex is no longer updated" in project("run", "study.yaml").stderr
    assert project.read(FOLDER / "ari.tex") == "mine" and not (FOLDER / "ari.md").exists()


@pytest.mark.parametrize("cases", ["[iris]", "[iris, wine, {blobs: {n: 60, k: 3}, k: [2, 3]}]"])
def test_every_name_is_foreseen_before_fitting(project, cases):
    project.write("study.yaml", f"{{seeds: 2, datasets: {cases}, algorithms: [kmeans, ward]}}")
    project("run", "study.yaml")
    # The paper takes another name if its own is in use.
    for written in set(FOLDER.glob("[!.]*")) - set(FOLDER.glob("paper.*")):
        mine = project.write(Path("other", "study", written.name), "mine")
        assert written.name in refused(project, "run", "study.yaml", "--out", "other")
        mine.unlink()


def test_a_file_that_appears_during_the_fits_is_kept(project):
    plugin = f"""
        from pathlib import Path
        class Mine:
            def fit_predict(self, X):
                Path({str(project.folder / FOLDER)!r}).mkdir(exist_ok=True)
                Path({str(project.folder / FOLDER / "cost.md")!r}).write_text("mine")
                return [0] * len(X)
    """
    project.write("mine.py", plugin)
    project.write("study.yaml", STUDY.replace("kmeans", "{use: 'mine.py:Mine'}"))
    assert "cost.md would be overwritten" in project("run", "study.yaml", status=2).stderr
    assert contents(FOLDER) == {FOLDER / "cost.md": b"mine"}


@posix
def test_a_linked_table_keeps_its_link_and_mode(project, study):
    paper = (FOLDER / "cost.md").rename("paper.md").resolve()
    paper.chmod(0o640)
    (FOLDER / "cost.md").symlink_to(paper)
    project.edit("study.yaml", "kmeans", "ward")
    project("run", "study.yaml")
    assert "ward" in project.read(paper) and stat.S_IMODE(paper.stat().st_mode) == 0o640


@pytest.mark.parametrize("renames", [0, 3, 9])
def test_files_stay_ours_when_writing_is_cut_short(project, study, monkeypatch, renames):
    move, allowed = shutil.move, iter(range(renames))

    def fail_in_time(source, destination):
        if next(allowed, None) is None:
            raise OSError(28, "No space left on device", destination)
        move(source, destination)

    project.edit("study.yaml", "[kmeans], metrics: [cost, ari]", "[ward], metrics: [cost, nmi]")
    with monkeypatch.context() as patch:
        patch.setattr("shutil.move", fail_in_time)
        message = project("run", "study.yaml", status=1).stderr.splitlines()[-1]
    assert message.startswith(f"Error: {FOLDER}{os.sep}") and f"{os.sep}." not in message
    project.write(FOLDER / ".clusterbench-staging" / "left-by-a-kill.md", "half")
    project.write("study.yaml", STUDY)
    project("run", "study.yaml")
    project("run", "study.yaml", "--out", "clean")
    assert names(FOLDER) == names("clean/study")


def test_a_folder_without_a_manifest_is_known_by_its_content_and_backed_up(project):
    """Release 0.2.0 wrote these texts, and no manifest."""
    old = {
        "README.md": "<!-- Written by clusterbench. The next run replaces it. -->\n![A](old.png)",
        "report.html": '<img src="data:image/png;base64,UE5H">\n'
        '<h2 id="provenance">Provenance</h2>\n<h3>How these results were made</h3>',
        "runs.csv": "dataset,algorithm,k,seed,data_seed,status,nmi,clusters,message\n",
        "nmi.tex": "% Needs \\usepackage{booktabs}.\n\\caption{My own words}\\label{tab:nmi}",
        "nmi.md": "### NMI\n",
        "nmi.csv": "Data set,kmeans mean\n",
        "old.png": "PNG",
    }
    mine = {"final.tex": old["nmi.tex"], "final.md": "### NMI\n", "copy.png": "PNG"}
    for name, text in (old | mine).items():
        (project.write(FOLDER / name, "")).write_bytes(text.encode())
    project.write("study.yaml", STUDY)
    project.write(FOLDER / "cost.csv", "Data set,mine\n")
    assert "cost.csv" in refused(project, "run", "study.yaml")
    (FOLDER / "cost.csv").unlink()

    assert ".backup-" in project("run", "study.yaml").stderr
    assert not list(FOLDER.glob("nmi.*")) and not (FOLDER / "old.png").exists()
    assert {name: project.read(FOLDER / name) for name in mine} == mine
    (backup,) = FOLDER.glob(".backup-*.zip")
    with ZipFile(backup) as archive:
        assert {name: archive.read(name).decode() for name in archive.namelist()} == old
    assert ".backup-" not in project("run", "study.yaml").stderr


def test_init_replaces_only_its_own_schema(project):
    schema = project.write("clusterbench.schema.json", '{"title": "Mine"}')
    assert "did not write it" in project("init", status=2).stderr
    assert contents() == {Path(schema.name): b'{"title": "Mine"}'}
    schema.unlink()
    project("init")
    Path("experiment.yaml").unlink()
    Path(".clusterbench-schema").unlink()
    project("init")
    Path("experiment.yaml").unlink()
    schema.write_text(json.dumps(json.loads(schema.read_bytes()) | {"title": "Mine"}))
    assert "has been edited" in refused(project, "init")


@pytest.mark.parametrize(("option", "name"), [("-o", "out.xlsx"), ("--plot", "out.png")])
def test_cluster_replaces_only_its_unchanged_output(project, cluster, option, name):
    project.write(name, "mine")
    assert "--overwrite" in refused(project, *cluster, option, name)
    project(*cluster, option, name, "--overwrite")
    project(*cluster, option, name, "--scale", "none")
    assert names() == [name, "rows.csv"]

    shutil.copy(name, f"kept-{name}")
    assert "--overwrite" in refused(project, *cluster, option, f"kept-{name}")
    Path("moved").mkdir()
    moved = Path(name).rename(f"moved/{name}")
    project(*cluster, option, moved)
    moved.write_bytes(moved.read_bytes() + b"edited")
    assert "--overwrite" in refused(project, *cluster, option, moved)


def test_cluster_keeps_its_own_output_when_that_is_the_input(project, cluster):
    project(*cluster, "-o", "out.csv")
    assert "is the input" in refused(project, "cluster", "out.csv", "-k", 2, "-o", "out.csv")


def test_cluster_works_where_no_receipt_can_be_kept(project, cluster, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(project.folder / "rows.csv"))
    project(*cluster, "-o", "out.csv")
    assert project.read("out.csv").startswith("x,y,cluster")


@posix
def test_cluster_keeps_links_and_modes(project, cluster):
    private = project.write("elsewhere/private.csv", "mine")
    private.chmod(0o600)
    Path("out.csv").symlink_to(private)
    assert "--overwrite" in refused(project, *cluster, "-o", "out.csv")
    project(*cluster, "-o", "out.csv", "--overwrite")
    project(*cluster, "-o", "out.csv")
    assert Path("out.csv").is_symlink() and project.read(private).startswith("x,y,cluster")
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


@posix
def test_cluster_never_replaces_a_pipe(project, cluster):
    os.mkfifo("out.csv")
    assert "not a regular file" in refused(project, *cluster, "-o", "out.csv", "--overwrite")


@posix
@pytest.mark.parametrize(
    ("name", "room"), [("o.xlsx", 3_000), ("o.xlsx", 50_000), ("o.parquet", 999), ("o.csv.gz", 999)]
)
def test_a_full_disk_gives_one_line_that_names_the_target(project, cluster, name, room):
    project.write("rows.csv", "x,y\n" + "".join(f"{i % 7}.{i},{i % 5}.5\n" for i in range(999)))
    project(*cluster, "-o", name)
    before = contents()
    message = on_a_full_disk(project, room, *cluster, "-o", name)
    assert message == f"Error: {name}: File too large\n" and contents() == before
    project(*cluster, "-o", name)


def test_a_target_that_cannot_be_replaced_is_named(project, cluster, monkeypatch):
    def refuse(scratch, target):
        raise PermissionError(13, "Access is denied", str(scratch), None, str(target))

    monkeypatch.setattr(Path, "replace", refuse)
    message = project(*cluster, "-o", "out.xlsx", status=1).stderr
    assert message == "Error: out.xlsx: Access is denied\n" and names() == ["rows.csv"]
