"""How k and the seed reach a class."""

import pytest

from tests.cli.test_isolation import study


def test_a_seed_may_be_named_rng(project):
    project.write(
        "mine.py",
        """
        import numpy as np
        class Mine:
            def __init__(self, n_clusters, rng=None):
                self.k, self.rng = n_clusters, np.random.default_rng(rng)
            def fit_predict(self, X):
                return self.rng.integers(self.k, size=len(X))
        """,
    )
    study(project, '"mine.py:Mine"', seeds=3)
    project("run", "study.yaml")
    assert project.runs()["cost"].nunique() == 3
    project("run", "study.yaml", "--check", "--reference", "results")


def test_a_slow_class_that_is_random_only_on_large_data_is_not_called_deterministic(project):
    project.write(
        "mine.py",
        """
        import time, numpy as np
        class Mine:
            def fit_predict(self, X):
                time.sleep(0.25)
                return np.random.default_rng().integers(1 + (len(X) > 4000), size=len(X))
        """,
    )
    project.write(
        "study.yaml",
        '{datasets: [iris, {blobs: {n: 5000, k: 2}}], algorithms: ["mine.py:Mine"], plots: []}',
    )
    assert "two fits gave different labels" in project("run", "study.yaml", status=1).stderr
    assert project.runs()["status"].tolist() == ["ok", "error"]


NEIGHBOURS = """
    class Mine:
        def __init__(self, k=10, groups=1, state=0):
            self.clusters = k * groups + state
        def fit_predict(self, X):
            return [row % self.clusters for row in range(len(X))]
"""


def test_the_run_and_the_report_say_what_is_passed_and_a_config_can_say_otherwise(project):
    project.write("mine.py", NEIGHBOURS)
    study(
        project,
        '{name: A, use: "mine.py:Mine"}',
        '{name: B, use: "mine.py:Mine", k_parameter: none}',
        '{name: C, use: "mine.py:Mine", k_parameter: groups, seed_parameter: state}',
    )
    messages = project("run", "study.yaml").stderr
    assert "A gets the number of clusters as 'k', and no seed." in messages
    assert "C gets the number of clusters as 'groups', and the seed as 'state'." in messages
    assert project.runs()["clusters"].tolist() == [3, 10, 30, 31]
    assert "mine.Mine(k=&lt;number of clusters&gt;)" in project.read("results/study/report.html")


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("k_parameter: group", "algorithms[0].k_parameter: unknown parameter 'group'"),
        ("depends: setings.json", "algorithms[0].depends: no file"),
    ],
)
def test_a_misspelt_name_is_refused(project, entry, words):
    project.write("mine.py", NEIGHBOURS)
    study(project, f'{{use: "mine.py:Mine", {entry}}}')
    assert words in project("run", "study.yaml", status=2).stderr


def test_a_pydantic_model_gets_k_and_the_seed(project):
    project.write(
        "mine.py",
        """
        from pydantic import BaseModel, ConfigDict
        class Mine(BaseModel):
            model_config = ConfigDict(extra="allow")
            n_clusters: int = 5
            random_state: int | None = None
            def fit(self, X):
                self.trained = True
            def predict(self, X):
                return [row % (self.n_clusters + self.random_state) for row in range(len(X))]
        """,
    )
    study(project, '"mine.py:Mine"')
    project("run", "study.yaml")
    assert project.runs()["clusters"].tolist() == [3, 4]
