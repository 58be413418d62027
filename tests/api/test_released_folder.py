"""A project and its output folder, as release 0.2.0 wrote them."""

from pathlib import Path
from zipfile import ZipFile

import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

import clusterbench


@pytest.fixture
def released(project):
    with ZipFile(Path(__file__).with_name("written-by-0.2.0.zip")) as archive:
        archive.extractall(project.folder)
    return project.runs()


def test_load_gives_every_run_and_its_labels(released):
    results = clusterbench.load("results/study")
    assert results.runs["algorithm"].tolist() == released["algorithm"].tolist()
    for metric in "cost", "time", "ari":
        assert results.runs[metric].tolist() == pytest.approx(
            released[metric].tolist(), nan_ok=True
        )
    labels = results.labels("iris", "kmeans", seed=2)
    assert adjusted_rand_score(load_iris().target, labels) == pytest.approx(released["ari"][2])
    assert results.labels("shop", "Mine", k=2).tolist() == [0] * 4 + [1] * 4


def test_plot_draws_its_fits_and_run_refits_them_all(released, project):
    names = {path.name for path in Path("results/study").iterdir()}
    drawn = project("plot")
    assert "clusters.png" in drawn.stdout and "earlier code or files (kmeans, ward" in drawn.stderr
    assert project.runs().equals(released)
    assert names <= {path.name for path in Path("results/study").iterdir()}

    # A plug-in may have affected any of them. Its `rng` now gets the seeds.
    assert "21 fits to do, 0 cached" in project("run", "study.yaml").stderr
    refitted = project.runs().query("algorithm != 'Mine'")
    assert refitted["cost"].tolist() == released.query("algorithm != 'Mine'")["cost"].tolist()
