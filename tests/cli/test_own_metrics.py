"""A user's function as a metric."""

import os

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import silhouette_score, v_measure_score

import clusterbench

MINE = """
    import os, time
    from pathlib import Path

    def log(name):
        with open(Path(__file__).with_name("calls.log"), "a") as file:
            print(name, os.getpid(), file=file)

    def rows(classes, labels):
        log("rows")
        return len(labels) * float(Path(__file__).with_name("weight.txt").read_text())

    def discarded(X, labels):
        log("discarded")
        X[:] = 0
        return (labels == -1).sum()

    def fussy(classes, labels):
        if labels.max() == 1:
            FAULT
        return 1
"""


def study(project, metrics, fault="pass", datasets="[iris]", algorithms="[kmeans]", more=""):
    project.write("mine.py", MINE.replace("FAULT", fault))
    project.write("weight.txt", "1")
    project.write(
        "study.yaml",
        f"seeds: 1\ndatasets: {datasets}\nalgorithms: {algorithms}\nmetrics: [{metrics}]\n"
        f"{more or 'plots: []'}",
    )


def own(function, name=None):
    return f"{{name: {name or function}, use: 'mine.py:{function}', best: highest}}"


def calls(project):
    return [line.split() for line in project.read("calls.log").splitlines()]


def test_scikit_learns_functions_are_metrics_in_tables_figures_and_claims(project):
    study(
        project,
        "{name: v_measure, use: sklearn.metrics.v_measure_score, best: highest}, "
        "{name: cost, use: sklearn.metrics.silhouette_score, best: highest}",
        more="tables: [{name: t, metrics: v_measure}]\n"
        "plots: [{name: p, kind: bars, metric: v_measure}]\n"
        "claims: [{says: s, where: w, metric: v_measure, algorithm: kmeans, published: 0.7}]",
    )
    results = clusterbench.run("study.yaml")
    (X, classes), labels = load_iris(return_X_y=True), results.labels("iris", "kmeans")
    assert results.runs["v_measure"].item() == pytest.approx(v_measure_score(classes, labels))
    assert results.runs["cost"].item() == pytest.approx(silhouette_score(X, labels), abs=0.005)
    assert r"v\_measure" in project.read("results/study/t.tex")
    assert results.figures == ["p"]


def test_scores_are_kept_until_the_code_or_what_it_read_changes(project):
    def rows_after_run():
        assert "0 fits to do" in project("run", "study.yaml").stderr
        return project.runs()["rows"].item(), len(calls(project))

    study(project, "ari")
    project("run", "study.yaml")
    study(project, own("rows"))
    assert rows_after_run() == rows_after_run() == (150, 1)
    project.write("weight.txt", "2")
    assert rows_after_run() == (300, 2)
    project.edit("mine.py", "len(labels) *", "1 + len(labels) *")
    assert rows_after_run() == (301, 3)


def test_each_runs_apart_and_sees_the_rows_and_the_noise_that_it_should(project):
    study(
        project,
        f"{own('rows')}, {own('discarded')}, outliers, cost",
        datasets="[{blobs: {n: 200, k: 2, outliers: 20}}]",
        algorithms="[{use: sklearn.cluster.DBSCAN, params: {eps: 1}}]",
    )
    assert "have the label −1" in project("run", "study.yaml").stdout
    (run,) = clusterbench.load("results/study").runs.itertuples()
    assert run.rows == run.n - 20
    assert run.discarded == run.outliers > 0
    assert run.cost > 0
    assert len({str(os.getpid()), *(pid for _, pid in calls(project))}) == 3
    project.edit("study.yaml", "seeds", "noise: nearest\nseeds")
    project("run", "study.yaml")
    assert project.runs()["discarded"].item() == 0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (mine.py, line 20)"),
        ("time.sleep(600)", "stopped after the timeout of 3 s"),
        ("os._exit(7)", "the process that ran it ended with status 7"),
        ("return '0.5'", "it should return one number, but gave '0.5'"),
        ("return labels", "it should return one number, but gave array(["),
    ],
)
def test_a_failure_costs_only_its_own_cells(project, fault, cause):
    datasets = "[{name: iris, k: [2, 3]}]"
    study(project, f"{own('fussy')}, ari", fault, datasets, more="timeout: 3\nplots: []")
    printed = project("run", "study.yaml", status=1)
    assert f"kmeans on iris: in 1 run the metric 'fussy' failed: {cause}" in printed.stderr
    runs = project.runs()
    np.testing.assert_equal(runs["fussy"].tolist(), [np.nan, 1])
    assert runs["ari"].notna().all()
    assert "fussy failed in 1 run" in project.read("results/study/fussy.md")
    assert cause.partition("'")[0] in project.read("results/study/report.html")


def test_nan_means_undefined_and_is_no_failure(project):
    study(project, own("fussy"), "return float('nan')", "[{name: iris, k: 2}]")
    project("run", "study.yaml")
    assert project.runs()["fussy"].isna().all()


@pytest.mark.parametrize(
    ("metrics", "problem"),
    [
        ("{name: a, use: 'mine.py:rows'}", "needs 'best'"),
        ("{name: ari, best: lowest}", "needs 'use'"),
        ("mine.py:rows", "write a function as"),
        (own("rows", "../a"), "must start with a letter"),
        (own("rows", "Seed"), "is taken"),
        (f"ari, {own('rows', 'ARI')}", "given twice"),
        (own("row"), "'rows'"),
        (own("log"), "f(classes, labels) or f(X, labels), not log(name)"),
    ],
)
def test_a_bad_entry_is_refused_before_any_fit(project, metrics, problem):
    study(project, metrics)
    message = project("run", "study.yaml", status=2).stderr
    assert problem in message
    assert "study.yaml:4:" in message
    assert not (project.folder / "results").exists()


def test_no_column_of_the_runs_can_be_a_metrics_name(project):
    study(project, "ari", algorithms="[{use: kmeans, grid: {max_iter: [1, 9]}, select: ari}]")
    for column in set(clusterbench.run("study.yaml").runs) - {"ari", "max_iter", "init"}:
        study(project, own("rows", column))
        assert "is taken" in project("run", "study.yaml", status=2).stderr


def test_a_file_that_a_metric_reads_is_not_replaced(project):
    study(project, "ari")
    project("run", "study.yaml")
    earlier = project.read("results/study/runs.csv")
    study(project, own("fussy"), "open('results/study/runs.csv')", "[{name: iris, k: 2}]")
    for _ in "scored", "stored":
        assert "runs.csv is an input" in project("run", "study.yaml", status=2).stderr
        assert project.read("results/study/runs.csv") == earlier
