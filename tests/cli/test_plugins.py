import re

import pytest
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

FAULTY = """
    import ctypes, os, sys, time
    from pathlib import Path
    import numpy as np

    class Faulty:
        def __init__(self, n_clusters=2, random_state=None):
            self.k, self.seed = n_clusters, random_state

        def fit(self, X):
            print("chatter")
            X[:] = 0
            self.labels_ = np.arange(len(X)) % self.k
            if Path("mended").exists():
                return
            if self.seed == 1:
                raise ZeroDivisionError("boom")
            if self.seed == 2:
                # A child that holds the worker's pipes must not hide the crash.
                if hasattr(os, "fork") and os.fork() == 0:
                    time.sleep(600)
                ctypes.string_at(0)
            if self.seed == 3:
                time.sleep(60)
            if self.seed == 4:
                self.labels_ = self.labels_[1:]
            if self.seed == 5:
                sys.exit(3)

    class Unseeded:
        def fit_predict(self, X):
            time.sleep(0.25)
            return np.random.randint(3, size=len(X))
"""


def test_scikit_learns_classes_work_as_they_are(project):
    project.write(
        "study.yaml",
        """
        seeds: [7]
        datasets: [iris]
        algorithms:
          - {use: sklearn.mixture.GaussianMixture}
          - {use: sklearn.cluster.DBSCAN}
          - {use: sklearn.cluster.Birch, grid: {threshold: [0.1, 0.5]}}
          - {name: Elkan, use: sklearn.cluster.KMeans, params: {algorithm: elkan}}
        metrics: [cost, ari, outliers, silhouette]
        plots: []
        """,
    )
    assert "DBSCAN takes no k" in project("run", "study.yaml").stderr
    assert "DBSCAN: In 1 run the number of clusters was not k but 2." in project.read(
        "results/study/results.md"
    )
    runs, iris = project.runs().set_index("algorithm"), load_iris()
    assert runs.index[2:].tolist() == ["Birch (threshold=0.1)", "Birch (threshold=0.5)", "Elkan"]
    assert runs["seed"].notna().tolist() == [True, False, False, False, True]
    mixture = GaussianMixture(3, random_state=7).fit_predict(iris.data)
    assert runs["ari"].iloc[0] == pytest.approx(adjusted_rand_score(iris.target, mixture))
    assert runs.loc["DBSCAN", "outliers"] == (DBSCAN().fit_predict(iris.data) == -1).sum() > 0


def test_faults_stay_local_and_are_retried(project):
    project.write("mine.py", FAULTY)
    project.write(
        "study.yaml",
        """
        seeds: 7
        timeout: 2
        datasets: [iris]
        algorithms: [{use: "mine.py:Faulty"}, {use: "mine.py:Unseeded"}, kmeans]
        plots: []
        """,
    )
    result = project("run", "study.yaml", status=1)
    runs = project.runs()
    statuses = ["ok", "error", "crash", "timeout", "error", "error", "ok", "error"] + ["ok"] * 7
    assert runs["status"].tolist() == statuses
    assert runs.loc[1, "message"] == "ZeroDivisionError: boom (mine.py, line 17)"
    assert "each of the 150 rows" in runs.loc[4, "message"]
    assert "random_state" in runs.loc[7, "message"]
    assert "boom" in result.stderr and "2/7" in result.stdout and "chatter" not in result.stdout
    assert runs["cost"].iloc[8:].min() == pytest.approx(78.85, abs=0.01)

    assert re.search(
        r"Faulty +2 +5 +failed last time", project("run", "study.yaml", "--dry-run").stdout
    )
    project.write("mended", "")
    project.edit("study.yaml", '{use: "mine.py:Unseeded"}, ', "")
    assert "5 fits to do" in project("run", "study.yaml").stderr


def test_a_fresh_fit_that_fails_is_reported_and_the_good_one_survives(project):
    project.write("mine.py", FAULTY)
    project.write(
        "study.yaml",
        '{seeds: [0, 1, 2, 6], datasets: [iris], algorithms: ["mine.py:Faulty"], plots: []}',
    )
    mended = project.write("mended", "")
    project("run", "study.yaml")
    good = project.runs()

    mended.unlink()
    messages = project("run", "study.yaml", "--fresh", status=1).stderr
    assert "boom" in messages and "2 refits failed" in messages
    assert project.runs()["status"].tolist() == ["ok", "error", "crash", "ok"]

    assert "0 fits to do" in project("run", "study.yaml").stderr
    assert project.runs()[1:3].equals(good[1:3])


def test_an_import_that_the_warm_up_missed_is_not_timed(project):
    project.write("slow.py", "import time\ntime.sleep(0.3)")
    project.write(
        "mine.py",
        """
        class Mine:
            def __init__(self, seed=0):
                self.seed = seed
            def fit_predict(self, X):
                if self.seed:
                    import slow
                return [0] * len(X)
        """,
    )
    project.write(
        "study.yaml", '{seeds: 2, datasets: [iris], algorithms: ["mine.py:Mine"], plots: []}'
    )
    project("run", "study.yaml")
    assert project.runs()["time"].max() < 0.3


def test_two_plugins_each_get_their_own_helper(project):
    for folder, clusters in ("a", 1), ("b", 150):
        project.write(f"{folder}/helper.py", f"CLUSTERS = {clusters}")
        project.write(
            f"{folder}/mine.py",
            """
            class Mine:
                def __init__(self, seed=0): ...
                def fit_predict(self, X):
                    import helper
                    return [i % helper.CLUSTERS for i in range(len(X))]
            """,
        )
    project.write(
        "study.yaml",
        """
        seeds: 3
        datasets: [iris]
        algorithms: [{name: a, use: "a/mine.py:Mine"}, {name: b, use: "b/mine.py:Mine"}]
        plots: []
        """,
    )
    project("run", "study.yaml")
    assert (project.runs()["cost"] > 0).tolist() == [True] * 3 + [False] * 3

    project.write("a/helper.py", "CLUSTERS = 150")
    forecast = project("run", "study.yaml", "--dry-run").stdout
    assert re.search(r"b +3 +0", forecast)
    project.write("a/helper.py", "CLUSTERS = 75 * 2")
    assert re.search(r"a +0 +3 +code changed", project("run", "study.yaml", "--dry-run").stdout)
    project("run", "study.yaml")
    assert (project.runs()["cost"] == 0).all()


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("mine.py", "class Mine(:", "SyntaxError"),
        ("mine.py", "\nimport not_installed", "'not_installed' (mine.py, line 2)"),
        ("mine.py", "class Mien: ...", "did you mean 'Mien'?"),
        ("random.py", "class Mine: ...", "rename it"),
    ],
)
def test_a_broken_plugin_is_bad_input(project, name, source, words):
    project.write(name, source)
    project.write("study.yaml", f'{{datasets: [iris], algorithms: [{{use: "{name}:Mine"}}]}}')
    assert words in project("run", "study.yaml", status=2).stderr


def test_an_edit_to_a_compiled_helper_is_not_hidden_by_numbas_cache(project):
    project.write("lib/__init__.py", "")
    project.write("lib/helper.py", "from numba import njit\nlabel = njit(lambda row: row // 50)")
    project.write(
        "lib/mine.py",
        """
        from numba import njit
        from helper import label

        @njit(cache=True)
        def labels(n):
            return [label(row) for row in range(n)]

        class Mine:
            def fit_predict(self, X):
                return labels(len(X))
        """,
    )
    project.write("study.yaml", '{datasets: [iris], algorithms: ["lib/mine.py:Mine"], plots: []}')
    project("run", "study.yaml")
    assert project.runs()["ari"].item() == 1
    project.edit("lib/helper.py", "// 50", "% 3")
    project("run", "study.yaml")
    assert project.runs()["ari"].item() < 0
    project("run", "study.yaml", "--check", "--reference", "results")


def test_plot_draws_the_last_runs_fits_after_their_code_has_changed(project):
    project.write("faulty.py", FAULTY)
    config = "{seeds: 1, datasets: [iris], algorithms: [{name: Mine, use: 'faulty.py:Faulty'}]}"
    project.write("study.yaml", config)
    project("run", "study.yaml")
    fitted = project.runs()
    project.edit("faulty.py", "% self.k", "% 2")
    assert "earlier code or files (Mine)" in project("plot").stderr
    assert project.runs().equals(fitted)
    assert "fitted before its code" in project.read("results/study/report.html")
    project.edit("study.yaml", "seeds: 1", "seeds: [0, 7]")
    assert "2 fits to do; run it first" in project("plot", status=2).stderr
