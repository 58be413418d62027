"""A data set with several references is one row, with its best score."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterbench

SETS = ["graves/fuzzyx", "graves/zigzag", "wut/x2", "fcps/hepta"]


@pytest.fixture
def run(data_dir, tmp_path):
    def run(algorithms):
        config = {"seeds": 3, "datasets": [{"suite": SETS}], "metrics": ["ari", "cost"]}
        config |= {"algorithms": algorithms, "plots": []}
        return clusterbench.run(config, tmp_path, data_dir=data_dir)

    return run


def references_of(name, data_dir):
    return [np.loadtxt(path, int) for path in sorted(data_dir.glob(f"suite/{name}.labels*"))]


def best_ari(results, references, name, algorithm, seed=None):
    scores = []
    for classes in references:
        labels = results.labels(name, algorithm, seed, k=classes.max())
        scores.append(adjusted_rand_score(classes[classes > 0], labels[classes > 0]))
    return max(scores)


def test_each_seed_has_its_best_score_and_the_cost_at_the_first_k(run, data_dir):
    results = run(["kmeans", "ward"])
    assert results.table("ari").index.tolist() == SETS
    for name in SETS:
        references = references_of(name, data_dir)
        scores = [best_ari(results, references, name, "kmeans", seed) for seed in range(3)]
        assert results.table("ari").loc[name, "kmeans"] == pytest.approx(np.mean(scores))
        first = results.runs.query(f"dataset == @name and k == {references[0].max()}")
        costs = first.groupby("algorithm")["cost"].mean()
        assert results.table("cost").loc[name].tolist() == pytest.approx(costs.tolist())
    assert "the best score over them" in (results.folder / "ari.md").read_text()
    assert "at the first one's k" in (results.folder / "cost.md").read_text()
    assert "Data sets,4,4" in (results.folder / "statistics-ranks.csv").read_text()


def test_only_the_same_set_again_counts_as_a_repeat(data_dir, tmp_path):
    # The last two sets have the same size and the same classes, row for row.
    datasets = [
        {"suite": "wut/x1"},
        {"name": "again", "suite": "wut/x1", "scale": "standard"},
        {"suite": "graves/ring", "scale": "standard"},
        {"suite": "other/square"},
    ]
    config = {"datasets": datasets, "algorithms": ["ward", "single"], "plots": []}
    results = clusterbench.run(config, tmp_path, data_dir=data_dir)
    notes = (results.folder / "statistics-ranks.md").read_text()
    assert "counts once: again with wut/x1." in notes


def test_a_set_that_is_unavailable_is_one_row_too(project):
    config = {"datasets": ["iris", {"suite": "wut/smile"}], "algorithms": ["ward"], "plots": []}
    assert clusterbench.run(config).table("ari").index.tolist() == ["iris", "wut/smile"]


def test_one_setting_serves_every_reference(run, data_dir):
    linkages = ["ward", "single"]
    tree = {"name": "Tree", "use": "sklearn.cluster.AgglomerativeClustering", "select": "ari"}
    results = run([tree | {"grid": {"linkage": linkages}}])
    for name in SETS:
        references = references_of(name, data_dir)
        best = max(best_ari(results, references, name, f"Tree (linkage={one})") for one in linkages)
        assert results.table("ari").loc[name, "Tree"] == pytest.approx(best)
        assert best_ari(results, references, name, "Tree") == best
    assert (results.runs.query("chosen").groupby("dataset")["linkage"].nunique() == 1).all()
