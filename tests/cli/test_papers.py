"""The bundled configs, against values that were measured with other programs."""

import shutil

import pandas as pd

from tests.conftest import ROOT


def test_table4_agrees_with_the_check_values(project, data_dir):
    project("run", "table4", "--data-dir", data_dir)
    costs = project.runs("table4").pivot(index=["dataset", "seed"], columns="algorithm")["cost"]
    assert (costs["pifkm"] <= costs["kmeans"]).all()
    means = costs.groupby("dataset").mean()
    ratios = means["pifkm"] / means["kmeans"]
    assert 0.92 <= ratios["MFCCs"] <= 0.98
    assert 0.995 <= ratios["Letter"] < 1
    assert 0.99 <= ratios["Wholesale"] <= 1


def test_reproduce_without_the_uci_files_judges_what_it_can(project):
    shutil.copytree(ROOT / "results" / "reference", "results")  # ours, though it has no store
    result = project("reproduce", "dissimilarity", status=1)
    assert "seeds_dataset.txt" in result.stderr
    claims = pd.read_csv("results/claims.csv").set_index("claim")
    assert list(claims.columns[:4]) == ["paper", "published", "measured", "verdict"]
    assert claims.loc["Accuracy on Iris", "verdict"] == "calibrated"
    assert claims.loc["Mean accuracy of k-means on Iris", "verdict"] == "reproduced"
    assert claims.loc["Accuracy on Seeds", "verdict"] == "not testable"
    assert claims.loc["Accuracy on Seeds", "measured"] == "Seeds was unavailable"
    assert "(dissimilarity/README.md)" in project.read("results/README.md")
    project.edit("results/README.md", "Verdicts", "My verdicts")
    assert "has been edited" in project("reproduce", status=2).stderr
