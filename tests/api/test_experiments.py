from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

import clusterbench
from clusterbench.errors import InputError

CONFIG = {
    "seeds": range(3),
    "datasets": ["iris", {"name": "007", "blobs": {"n": 60, "k": 2}, "k": np.array([2, 3])}],
    "algorithms": [
        "kmeans",
        {"use": "sklearn.cluster.DBSCAN", "grid": {"eps": (0.5, np.float64(1e-10))}},
    ],
    "metrics": ["cost", "ari"],
    "plots": [],
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return clusterbench.run(CONFIG, tmp_path_factory.mktemp("out"), name="study")


def test_runs_have_the_sizes_and_the_parameters(results):
    first = results.runs.drop_duplicates(["dataset", "algorithm"])
    assert first[["n", "features"]].to_numpy().tolist() == [[150, 4]] * 3 + [[60, 2]] * 3
    assert first["eps"].fillna(0).tolist() == [0, 0.5, 1e-10] * 2
    assert results.is_complete and repr(results).endswith("3 algorithms, 2 data sets, 15 runs>")


def test_a_table_holds_the_means_under_plain_names(results):
    table = results.table("ari")
    assert table.columns.tolist() == ["kmeans", "DBSCAN (eps=0.5)", "DBSCAN (eps=1e-10)"]
    assert table.index.tolist() == [("iris", 3), ("007", 2), ("007", 3)]
    mean = results.runs.query("dataset == 'iris' and algorithm == 'kmeans'")["ari"].mean()
    assert table.loc[("iris", 3), "kmeans"] == pytest.approx(mean)
    assert results.table("datasets").loc["007", "Rows"] == 60
    assert all(len(results.table(name)) for name in results.tables)


def test_labels_are_those_that_were_scored(results):
    iris = load_iris()
    for seed, ari in enumerate(results.runs["ari"][:3]):
        labels = results.labels("iris", "kmeans", seed=seed)
        assert adjusted_rand_score(iris.target, labels) == pytest.approx(ari)
    expected = DBSCAN().fit_predict(iris.data)
    assert results.labels("iris", "DBSCAN (eps=0.5)", seed=2).tolist() == expected.tolist()
    assert results.labels("007", "kmeans", k=3).max() == 2


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda results: results.labels("007", "kmeans"), r"give k= as one of \[2, 3\]"),
        (lambda results: results.labels("iris", "kmeans", seed=5), "no seed 5"),
        (lambda results: results.labels("iris", "kmean"), "did you mean 'kmeans'"),
        (lambda results: results.table("air"), "did you mean 'ari'"),
        (lambda results: results.figure("cluster"), "did you mean 'clusters'"),
        (lambda results: clusterbench.load(results.folder.with_name("stud")), "mean 'study'"),
        (lambda results: clusterbench.load(results.folder.parent), "an experiment's folder"),
        (lambda _: clusterbench.run(CONFIG | {"seed": 1}), "^experiment: seed: unknown key"),
        (lambda _: clusterbench.run(CONFIG | {"algorithms": [DBSCAN()]}), "not DBSCAN"),
        (lambda _: clusterbench.run(CONFIG, name="../x"), "cannot be a path"),
    ],
)
def test_a_wrong_request_says_what_is_right(results, ask, words):
    with pytest.raises(InputError, match=words):
        ask(results)


def test_load_gives_the_same_and_writes_nothing(results, capsys):
    def files():
        return {
            path: path.read_bytes() for path in results.folder.parent.rglob("*.*") if path.is_file()
        }

    before = files()
    loaded = clusterbench.load(results.folder)
    assert loaded.runs.equals(results.runs)
    assert len(loaded.figure("clusters").axes) >= 9
    assert files() == before and capsys.readouterr().out == ""


def test_load_opens_the_config_as_it_was_run(project):
    project.write("study.yaml", "{seeds: 2, datasets: [iris], algorithms: [kmeans], plots: []}")
    results = clusterbench.run(Path("study.yaml"))
    project.edit("study.yaml", "seeds: 2", "seeds: 5")
    assert clusterbench.load("results/study").runs.equals(results.runs)


def test_plot_redraws_what_a_dict_ran(results, project):
    (results.folder / "ari.md").unlink()
    project("plot", "--out", results.folder.parent)
    assert (results.folder / "ari.md").exists()
