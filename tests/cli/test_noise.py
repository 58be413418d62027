"""Noise labels and reference noise, from a config to its tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import minmax_scale

from clusterbench.datasets.blobs import Blobs

LEFT_OUT = "Reference noise is left out"


def save(project, points, classes):
    pd.DataFrame(points).add_prefix("x").assign(kind=classes).to_csv(
        project.folder / "set.csv", index=False
    )


def suite_set(data_dir, name):
    return (np.loadtxt(data_dir / "suite" / f"{name}.{part}.gz") for part in ("data", "labels0"))


def test_hdbscan_on_pathbased_gets_scikit_learns_ari(project, data_dir):
    points, classes = suite_set(data_dir, "sipu/pathbased")
    save(project, points, classes)
    project.write(
        "study.yaml",
        """
        scale: minmax
        datasets: [{file: set.csv, label: kind}]
        algorithms: [{use: sklearn.cluster.HDBSCAN, params: {min_cluster_size: 10, copy: true}}]
        metrics: [ari]
        plots: []
        """,
    )
    printed = project("run", "study.yaml").stdout
    labels = HDBSCAN(min_cluster_size=10, copy=True).fit_predict(minmax_scale(points))
    assert (labels == -1).any()
    assert project.runs()["ari"].item() == pytest.approx(adjusted_rand_score(classes, labels))
    assert "(noise: group)" in " ".join(printed.split())


def test_the_reference_labels_of_zigzag_noisy_score_one_at_k_three(project, data_dir):
    points, classes = suite_set(data_dir, "graves/zigzag_noisy")
    save(project, points, classes)  # The noise class is written as 0.0.
    project.write(
        "oracle.py",
        f"""
        class Oracle:
            def fit_predict(self, X):
                return {(classes - 1).astype(int).tolist()}
        """,
    )
    project.write(
        "study.yaml",
        """
        datasets: [{file: set.csv, label: kind, noise_class: 0}]
        algorithms: ["oracle.py:Oracle"]
        metrics: [ari, nmi, accuracy]
        plots: []
        """,
    )
    project("run", "study.yaml")
    assert project.runs().loc[0, ["k", "ari", "nmi", "accuracy"]].tolist() == [3, 1, 1, 1]
    (data,) = pd.read_csv("results/study/datasets.csv").to_dict("records")
    assert (data["Classes"], data["Noise rows"]) == (3, (classes == 0).sum())


def test_isolating_the_generated_outliers_is_perfect_and_every_table_says_how(project):
    blobs = {"centers": [[0, 0], [30, 0], [15, 25]], "n": 90, "spread": 0.2, "outliers": 8}
    data = Blobs(**blobs).draw(0)
    assert ((DBSCAN(eps=1).fit_predict(data.features) == -1) == data.is_noise).all()
    project.write(
        "study.yaml",
        f"""
        seeds: 2
        noise: singletons
        datasets: [{{name: strays, blobs: {blobs}}}, {{name: plain, blobs: {{n: 90, k: 2}}}}]
        algorithms: [{{use: sklearn.cluster.DBSCAN, params: {{eps: 1}}}}, kmeans++]
        metrics: [ari, accuracy, time]
        plots: []
        claims:
          - {{says: No worse, where: here, metric: ari, algorithm: DBSCAN, is: at-least,
             against: kmeans++, datasets: strays}}
        """,
    )
    project("run", "study.yaml")
    runs = project.runs().query("dataset == 'strays' and algorithm == 'DBSCAN'")
    assert runs[["k", "ari", "accuracy"]].to_numpy().tolist() == [[3, 1, 1]]
    assert pd.read_csv("results/study/claims.csv")["Verdict"].item() == "reproduced"
    for name in "ari", "claims", "statistics-ranks", "statistics-control", "statistics-intervals":
        for suffix in "md", "tex":
            text = " ".join(project.read(f"results/study/{name}.{suffix}").split())
            # DBSCAN has one fit, and so no interval that its noise could affect.
            assert ("(noise: singletons)" in text) == (name != "statistics-intervals")
            assert LEFT_OUT in text and "strays (8 of 98 rows)" in text
    assert "count as wrong" in project.read("results/study/accuracy.md")
    assert "noise" not in project.read("results/study/time.md")


def test_a_reference_of_nothing_but_noise_is_like_none(project):
    save(project, np.random.default_rng(0).normal(size=(20, 2)), 0)
    project.write(
        "study.yaml",
        """
        seeds: 1
        datasets: [{file: set.csv, label: kind, noise_class: 0}]
        algorithms: [kmeans]
        metrics: [cost, ari, accuracy]
        plots: []
        """,
    )
    assert "has no classes to count" in project("run", "study.yaml", status=2).stderr
    project.edit("study.yaml", "noise_class: 0", "noise_class: 0, k: 2")
    project("run", "study.yaml")
    assert project.runs().loc[0, ["cost", "ari", "accuracy"]].isna().tolist() == [False, True, True]
