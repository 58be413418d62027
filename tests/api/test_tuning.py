"""`select`, and data sets with several references, through `clusterbench.run`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score, silhouette_score

import clusterbench
from clusterbench.errors import InputError

LINKAGES = ["single", "complete", "ward"]
TREE = {"name": "Tree", "use": "sklearn.cluster.AgglomerativeClustering"}
TUNED_TREE = TREE | {"grid": {"linkage": LINKAGES}, "select": "ari"}
# On wine, which is in large units, each of these finds only noise.
DENSE = {"use": "sklearn.cluster.DBSCAN", "grid": {"eps": [0.01, 0.4, 0.9]}, "select": "silhouette"}
CONFIG = {
    "seeds": 2,
    "datasets": ["iris", "wine"],
    "algorithms": ["kmeans", TUNED_TREE, DENSE],
    "control": "Tree",
    "metrics": ["ari", "ch", "time"],
    "plots": [{"name": "ranks", "kind": "critical-difference", "metric": "ari"}],
    "claims": [
        {"says": "Wins", "where": "p. 1", "metric": "ari", "algorithm": "Tree", "is": "higher",
         "against": "DBSCAN"}
    ],
}  # fmt: skip


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return clusterbench.run(CONFIG, tmp_path_factory.mktemp("out"))


def tree(X, k, linkage):
    return AgglomerativeClustering(k, linkage=linkage).fit_predict(X)


def test_the_best_setting_of_each_data_set_stands_under_the_name_of_the_entry(results):
    assert results.table("ari").columns.tolist() == ["kmeans", "Tree", "DBSCAN"]
    for name, data in {"iris": load_iris(), "wine": load_wine()}.items():
        scores = {
            one: adjusted_rand_score(data.target, tree(data.data, 3, one)) for one in LINKAGES
        }
        best = max(scores, key=scores.get)
        assert results.table("settings").loc[name, "Tree"] == f"linkage={best}"
        assert results.table("ari").loc[name, "Tree"] == pytest.approx(scores[best])
        assert results.labels(name, "Tree").tolist() == tree(data.data, 3, best).tolist()


def test_a_metric_that_is_not_listed_selects_but_gets_no_table(results):
    X = load_iris().data
    labels = DBSCAN(0.9).fit_predict(X)
    assert results.labels("iris", "DBSCAN").tolist() == labels.tolist()
    chosen = results.runs.query("dataset == 'iris' and reported_as == 'DBSCAN' and chosen")
    assert chosen["silhouette"].item() == pytest.approx(silhouette_score(X, labels))
    assert "silhouette" not in results.tables


def test_a_data_set_with_no_valid_setting_still_counts(results):
    assert results.table("settings").loc["wine", "DBSCAN"] == "eps=0.01 (none valid)"
    assert results.table("ari").loc["wine", "DBSCAN"] == 0
    assert np.isnan(results.table("ch").loc["wine", "DBSCAN"])
    ranks = pd.read_csv(results.folder / "statistics-ranks.csv", index_col=0)
    assert ranks.loc["Data sets"].tolist() == [2, 2, 2]
    assert results.table("statistics-ranks").loc["DBSCAN", "CH"] == 3
    assert "No setting was valid on wine" in (results.folder / "statistics-ranks.md").read_text()


def test_every_run_is_kept_and_the_time_is_that_of_the_search(results):
    runs = pd.read_csv(results.folder / "runs.csv")
    assert runs["chosen"].tolist() == results.runs["chosen"].tolist()
    own = runs.query("dataset == 'iris' and reported_as == 'Tree'")
    assert own["algorithm"].tolist() == [f"Tree (linkage={one})" for one in LINKAGES]
    assert own["chosen"].tolist() == [False, False, True]
    assert results.table("time").loc["iris", "Tree"] == pytest.approx(own["time"].sum())
    single = results.labels("iris", "Tree (linkage=single)")
    assert single.tolist() == tree(load_iris().data, 3, "single").tolist()


def test_the_true_labels_and_a_larger_grid_are_named_wherever_it_shows(results):
    names = ["ari", "time", "settings", "claims", "statistics-ranks", "statistics-control"]
    texts = [(results.folder / f"{name}.md").read_text() for name in names]
    for text in [*texts, " ".join(results.figure("ranks").notes)]:
        assert "Tree: Tuned with the true labels" in text
        assert "DBSCAN: Tuned: the best of 3 settings by Silhouette" in text
        assert "more settings to choose from than kmeans (1), which" in text


FLAKY = """
import numpy as np

class Flaky:
    def __init__(self, mode, random_state):
        self.mode, self.seed = mode, random_state

    def fit_predict(self, X):
        if self.mode == "never" or len(X) < 50 or self.mode == "perfect" and self.seed == 1:
            raise ValueError("no luck")
        return np.arange(len(X)) // (50 if self.mode == "perfect" else 75)
"""


def test_a_setting_cannot_win_by_failing_and_the_first_of_a_tie_wins(project):
    project.write("flaky.py", FLAKY)
    project.write(
        "study.yaml",
        """
        seeds: 2
        datasets: [iris]
        algorithms:
          - {use: "flaky.py:Flaky", grid: {mode: [never, perfect, fair, alike]}, select: ari}
        metrics: [ari]
        plots: []
        """,
    )
    results = clusterbench.run("study.yaml")
    assert results.table("settings").loc["iris", "Flaky"] == "mode=fair"
    assert not results.is_complete
    assert "3 runs gave no result" in project.read("results/study/README.md")


def test_data_without_k_missing_data_and_a_set_on_which_the_whole_grid_fails(project, uci):
    project.write("flaky.py", FLAKY)
    project.write("bare.csv", "x\n1\n1.1\n1.2\n1.3\n1.35\n5\n5.1\n5.2\n5.3\n5.35\n")
    flaky = {"use": "flaky.py:Flaky", "grid": {"mode": ["fair"]}, "select": "ch"}
    config = {"datasets": [{"file": "bare.csv"}, {"uci": 9}, "wine"], "algorithms": [DENSE, flaky]}
    results = clusterbench.run(config | {"seeds": 1, "metrics": ["cost"], "plots": []})
    settings = results.table("settings").to_numpy().tolist()
    assert settings[:2] == [["eps=0.4", "mode=fair (none valid)"], ["n/a", "n/a"]]
    against = results.table("statistics-control").loc["Cost", "DBSCAN"]
    assert against[["Wins", "Ties", "Losses"]].tolist() == [1, 0, 1]


def test_each_k_of_a_sweep_has_its_own_setting_and_draws_share_one(tmp_path):
    data = {"name": "b", "blobs": {"n": 80, "k": 4, "box": 2}, "k": [2, 6], "draws": 3}
    config = {"datasets": [data], "algorithms": [TUNED_TREE | {"select": "cost"}], "plots": []}
    results = clusterbench.run(config | {"metrics": ["cost"]}, tmp_path)
    means = results.runs.groupby(["k", "linkage"])["cost"].mean().unstack()
    assert results.table("cost")["Tree"].tolist() == pytest.approx(means.min(axis=1).tolist())
    assert results.runs.groupby("k")["chosen"].sum().tolist() == [3, 3]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"algorithms": [TUNED_TREE | {"select": "air"}]}, "select: .*did you mean 'ari'"),
        ({"algorithms": [TUNED_TREE | {"select": "outliers"}]}, "select: .*no best value"),
        ({"control": "Tree (linkage=ward)"}, "control: .*unknown algorithm"),
        ({"tables": [{"name": "Settings"}]}, "'Settings' is taken"),
        ({"datasets": [{"file": "bare.csv", "k": 2}]}, "no classes.*Tree"),
    ],
)
def test_a_selection_that_cannot_work_is_refused(project, change, words):
    project.write("bare.csv", "x,y\n1,2\n3,5\n4,1\n")
    with pytest.raises(InputError, match=words):
        clusterbench.run({"datasets": ["iris"], "algorithms": [TUNED_TREE]} | change)
