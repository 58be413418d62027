"""The cache follows what a fit really read."""

import base64
import hashlib
import re
import shutil
import sys

import pytest

from tests.cli.test_isolation import study

BESIDE = "Path(__file__).with_name('clusters.txt')"


def plugin(at_import="None", in_fit="AT_IMPORT"):
    """It finds as many clusters as the expression `in_fit` says."""
    return f"""
        import functools, os, runpy, tempfile
        from pathlib import Path

        AT_IMPORT = {at_import}

        @functools.cache
        def clusters():
            return int({in_fit})

        class Mine:
            def __init__(self, seed=0): ...
            def fit_predict(self, X):
                return [row % clusters() for row in range(len(X))]
    """


def found(project, *options):
    project("run", "study.yaml", *options)
    return project.runs()["clusters"].tolist()


@pytest.mark.parametrize(
    "source",
    [
        plugin(at_import=f"{BESIDE}.read_text()"),
        plugin(in_fit=f"{BESIDE}.read_text()"),
        plugin(in_fit="open('clusters.txt').read()"),
    ],
    ids=["at import", "in the first fit", "from the working folder"],
)
def test_an_edit_to_a_file_that_it_read_refits_and_undoing_it_does_not(project, source):
    project.write("mine.py", source)
    study(project, '"mine.py:Mine"', "kmeans", seeds=3)
    project.write("clusters.txt", "4")
    assert found(project) == [4] * 3 + [3] * 3
    project.write("clusters.txt", "5")
    assert "earlier code or files (Mine)" in project("plot").stderr
    assert "3 fits to do, 3 cached" in project("run", "study.yaml").stderr
    assert project.runs()["clusters"].tolist() == [5] * 3 + [3] * 3
    project.write("clusters.txt", "4")
    assert "0 fits to do" in project("run", "study.yaml").stderr
    assert project.runs()["clusters"].tolist() == [4] * 3 + [3] * 3


def test_a_copied_folder_keeps_its_fits_and_follows_its_own_files(project, monkeypatch):
    project.write("mine.py", plugin(in_fit=f"{BESIDE}.read_text()"))
    project.write("clusters.txt", "4")
    study(project, '"mine.py:Mine"')
    project("run", "study.yaml")
    project.folder = shutil.copytree(project.folder, project.folder.with_name("copy"))
    monkeypatch.chdir(project.folder)
    assert "0 fits to do" in project("run", "study.yaml", "--dry-run").stdout
    project.write("clusters.txt", "5")
    assert re.search(
        r"0 +2 +clusters.txt changed", project("run", "study.yaml", "--dry-run").stdout
    )


@pytest.mark.parametrize(("first", "second"), [("a/mine", "b/mine"), ("a", "b")])
def test_two_equal_files_each_read_their_own(project, first, second):
    for name, clusters in (first, "4"), (second, "5"):
        project.write(f"{name}.py", plugin(in_fit="Path(__file__).with_suffix('.txt').read_text()"))
        project.write(f"{name}.txt", clusters)
    entries = [f'{{name: {name}, use: "{name}.py:Mine"}}' for name in (first, second)]
    study(project, *entries, seeds=1)
    assert found(project) == [4, 5]
    study(project, entries[1], seeds=1)
    assert found(project) == [5]


def test_a_module_that_it_finds_only_as_it_runs_is_followed(project):
    project.write("lib/hidden.py", "CLUSTERS = 4")
    late = "os.sys.path.append('lib') or __import__('hidden').CLUSTERS"
    project.write("mine.py", plugin(in_fit=late))
    study(project, '"mine.py:Mine"', seeds=1)
    assert found(project) == [4]
    project.write("lib/hidden.py", "CLUSTERS = 5")
    assert found(project) == [5]


def test_what_it_writes_itself_refits_nothing(project):
    log = "Path('log').write_text(str(os.getpid())) and Path('log').read_text() and 2"
    project.write("mine.py", plugin(in_fit=log))
    study(project, '"mine.py:Mine"')
    project("run", "study.yaml")
    project.write("log", "other")
    assert "0 fits to do" in project("run", "study.yaml", "--dry-run").stdout


def test_depends_names_what_no_hook_sees(project, monkeypatch):
    unseen = "int(os.environ.get('EXTRA', 0)) + os.path.getsize('model/weights')"
    project.write("mine.py", plugin(in_fit=unseen))
    project.write("model/weights", "xx")
    study(project, '{use: "mine.py:Mine", depends: [model, $EXTRA]}', seeds=1)
    assert found(project) == [2]
    monkeypatch.setenv("EXTRA", "5")
    assert found(project) == [7]
    project.write("model/weights", "xxx")
    assert found(project) == [8]


def install(project, name, source):
    """As pip would, always at version 1.0."""
    content = project.write(f"site-packages/{name}.py", source).read_bytes()
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    info = f"site-packages/{name}-1.0.dist-info"
    project.write(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    project.write(f"{info}/RECORD", f"{name}.py,sha256={digest},{len(content)}\n")


def test_a_package_installed_again_at_the_same_version_refits(project, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    install(project, "helping", "CLUSTERS = 2")
    install(project, "method", plugin(at_import="__import__('helping').CLUSTERS"))
    monkeypatch.syspath_prepend(project.folder / "site-packages")
    study(project, "method.Mine", seeds=1)
    assert found(project) == [2]
    install(project, "helping", "CLUSTERS = 4")
    assert found(project) == [4]
    install(project, "method", plugin(at_import="6"))
    assert found(project) == [6]
    assert "0 fits to do" in project("run", "study.yaml", "--dry-run").stdout


LOOKS_FIRST = f"{BESIDE}.read_text() if {BESIDE}.exists() else 2"


def test_a_fit_that_found_no_file_is_not_served_where_there_is_one(project):
    for folder in "ab":
        project.write(f"{folder}/mine.py", plugin(in_fit=LOOKS_FIRST))
        project.write(
            f"{folder}/{folder}.yaml", '{datasets: [iris], algorithms: ["mine.py:Mine"], plots: []}'
        )
    settings = project.write("b/clusters.txt", "4")

    def clusters(name):
        project("run", f"{name}/{name}.yaml")
        return set(project.runs(name)["clusters"])

    assert [clusters("a"), clusters("b")] == [{2}, {4}]
    settings.unlink()
    assert clusters("b") == {2}
    settings.write_text("4")
    assert clusters("b") == {4}


def test_what_a_child_process_reads_is_followed(project):
    child = "[os.sys.executable, '-c', 'print(open(\"clusters.txt\").read())']"
    project.write("mine.py", plugin(in_fit=f"__import__('subprocess').check_output({child})"))
    study(project, '"mine.py:Mine"', seeds=1)
    project.write("clusters.txt", "4")
    assert found(project) == [4]
    project.write("clusters.txt", "5")
    assert found(project) == [5]


def test_a_late_import_of_multiprocessing_and_a_programs_output_refit_nothing(project):
    call = "__import__('multiprocessing') and os.system('echo 2 > out') or open('out').read()"
    project.write("mine.py", plugin(in_fit=call))
    study(project, "kmeans", '"mine.py:Mine"')
    project("run", "study.yaml")
    project.write("out", "other")
    assert "0 fits to do" in project("run", "study.yaml", "--dry-run").stdout


def test_a_file_that_changes_during_the_run_gives_no_mixed_table(project):
    project.write(
        "mine.py", plugin(in_fit="open('clusters.txt').read()").replace("@functools.cache", "")
    )
    project.edit(
        "mine.py",
        "seed=0): ...",
        "seed=0): seed == 2 and os.system('echo 5 > clusters.txt')",
    )
    project.write("clusters.txt", "4")
    study(project, '"mine.py:Mine"', seeds=3)
    assert "clusters.txt changed during the run" in project("run", "study.yaml", status=1).stderr
    assert project.runs()["clusters"].nunique() <= 1


def test_a_setting_that_numba_compiled_in_is_not_kept(project):
    project.write(
        "mine.py",
        """
        from numba import njit

        @njit(cache=True)
        def labels(n):
            return [row % CLUSTERS for row in range(n)]

        class Mine:
            def fit_predict(self, X):
                globals()["CLUSTERS"] = int(open("clusters.txt").read())
                return labels(len(X))
        """,
    )
    study(project, '"mine.py:Mine"')
    for clusters in 4, 5:
        project.write("clusters.txt", str(clusters))
        assert found(project) == [clusters]


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache by XDG_CACHE_HOME")
def test_compiled_code_is_marked_as_unsafe_once_and_not_after_each_fit(project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.folder / "cache"))
    project.write(
        "mine.py",
        """
        import glob, os

        def cluster(X, seed):
            for mark in glob.glob("cache/**/*.reads-files", recursive=True):
                os.utime(mark, (0, 0))
            return [row % int(open("clusters.txt").read()) for row in range(len(X))]
        """,
    )
    project.write("clusters.txt", "4")
    study(project, '"mine.py:cluster"', seeds=3)
    project("run", "study.yaml")
    assert [mark.stat().st_mtime for mark in project.folder.rglob("*.reads-files")] == [0]
