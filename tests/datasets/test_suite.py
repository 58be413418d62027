import gzip

import numpy as np
import pytest
from click.testing import CliRunner

from clusterbench.cli.fetch import fetch
from clusterbench.datasets.suite import SUITE, SuiteLoader, SuiteSet, digest
from clusterbench.errors import UnavailableError

REMOTE = "/gagolews/clustering-data-v1/raw/v1.1.0/toy"
FILES = {
    "a.data.gz": gzip.compress(b"1 7 2\n3 7 4\n5 7 6\n"),
    "a.labels0.gz": gzip.compress(b"1\n0\n2\n"),
    "a.labels1.gz": gzip.compress(b"0\n1\n1\n"),
}
FEATURES = [[1, 2], [3, 4], [5, 6]]


@pytest.fixture
def server(uci, monkeypatch):
    checksum = digest(np.array(FEATURES), [np.array([1, 0, 2]), np.array([0, 1, 1])])
    monkeypatch.setitem(SUITE, "toy/a", SuiteSet(3, 2, (2, 1), "Made up", checksum))
    for name, content in FILES.items():
        uci.serve(f"{REMOTE}/{name}", content)
    return uci


def test_a_set_is_downloaded_once_and_follows_the_protocol(server, tmp_path):
    for _ in range(2):
        data = SuiteLoader(tmp_path).load("toy/a")
        assert (data.features.tolist(), data.feature_names) == (FEATURES, ("x1", "x3"))
        assert [labels.tolist() for labels in data.references] == [[0, -1, 1], [-1, 0, 0]]
        assert "Made up" in data.source
        assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (gzip.compress(b"1\n1\n1\n"), "wrong digest"),
        (gzip.compress(b""), "empty"),
        (b"<html>", "not a gzipped table"),
        (FILES["a.labels1.gz"][:-9], "not a gzipped table"),
        (404, "HTTP 404"),
    ],
    ids=["values", "empty", "page", "cut", "missing"],
)
def test_a_bad_download_is_explained_and_not_kept(server, tmp_path, reply, cause):
    server.serve(f"{REMOTE}/a.labels1.gz", reply)
    with pytest.raises(UnavailableError, match=cause):
        SuiteLoader(tmp_path).load("toy/a")
    assert not list(tmp_path.iterdir())


def test_a_damaged_file_is_reported_and_left(server, tmp_path, capsys):
    SuiteLoader(tmp_path).load("toy/a")
    (file := tmp_path / "suite/toy/a.data.gz").write_bytes(b"mine")
    assert SuiteLoader(tmp_path).load("toy/a").features.tolist() == FEATURES
    assert "damaged" in capsys.readouterr().err
    assert file.read_bytes() == b"mine"


def test_after_a_failed_connection_only_the_folder_is_tried(server, tmp_path):
    suite = SuiteLoader(tmp_path)
    suite.load("toy/a")
    server.serve(REMOTE.replace("toy", "fcps/atom.data.gz"), lambda handler: None)
    with pytest.raises(UnavailableError, match="fcps/atom is unavailable"):
        suite.load("fcps/atom")
    server.requests.clear()
    with pytest.raises(UnavailableError, match="not tried"):
        suite.load("fcps/hepta")
    assert suite.load("toy/a").n_classes == 2
    assert server.requests == []


def test_fetch_downloads_what_it_can(server, tmp_path):
    result = CliRunner().invoke(fetch, ["graves", "toy/a", "--data-dir", str(tmp_path)])
    assert "toy/a: ready, 3 × 2" in result.stdout
    assert "could not fetch graves/dense, graves/fuzzyx" in str(result.exception)
    assert {file.name for file in (tmp_path / "suite/toy").iterdir()} == set(FILES)


def test_the_real_files_match_the_catalogue(data_dir, uci):
    if not (data_dir / "suite").is_dir():
        pytest.skip("needs the suite in the data folder")
    for name, entry in SUITE.items():
        data = SuiteLoader(data_dir).load(name)
        assert data.features.shape == (entry.rows, entry.n_features)
        assert tuple(labels.max() + 1 for labels in data.references) == entry.ks
    assert uci.requests == []
