from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn import datasets

from clusterbench.datasets import download
from clusterbench.datasets.catalogue import CATALOGUE, Entry, UciFile
from clusterbench.datasets.named import digest, load_named
from clusterbench.errors import InputError, UnavailableError
from tests.datasets.fake_uci import api_path, zipped

pytestmark = pytest.mark.usefixtures("uci")

FEATURES, CLASSES = np.array([[1, 2.5], [3, 0.1], [0, 7]]), np.array(["a", "b", "a"])
FILE = b"a,1,2.5\nb,3,0.1\na,0,7\n"
CSV = "x,y,class\n1,2.5,a\n3,0.1,b\n0,7,a\n"
ROLES = {"x": "Feature", "y": "Feature", "class": "Target"}
ZIP = "/static/public/7/toy.zip"
WITH_FILES = [name for name, entry in CATALOGUE.items() if entry.file]


@pytest.fixture
def path(monkeypatch, tmp_path):
    """Catalogue a made-up set, and give the place of its file."""
    file = UciFile("uci/toy/toy.data", "toy.zip", first_feature=1, class_column=0)
    entry = Entry("Toy", 3, ("x", "y"), 2, 7, digest(FEATURES, CLASSES), file)
    monkeypatch.setitem(CATALOGUE, "toy", entry)
    return tmp_path / file.path


def put(path, content):
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


def assert_loads(folder):
    data = load_named("toy", folder)
    np.testing.assert_array_equal(data.features, FEATURES, strict=True)
    np.testing.assert_array_equal(data.classes, CLASSES)
    assert data.features.flags.c_contiguous


def failure(folder, name="toy"):
    with pytest.raises(UnavailableError) as caught:
        load_named(name, folder)
    return str(caught.value)


@pytest.mark.parametrize("name", ["iris", "wine", "digits"])
def test_sets_from_scikit_learn_need_no_file_or_network(name, tmp_path, uci):
    data = load_named(name, tmp_path)
    np.testing.assert_array_equal(data.features, getattr(datasets, f"load_{name}")().data)
    assert data.n_classes == CATALOGUE[name].k
    assert uci.requests == []


def test_sets_from_scikit_learn_are_verified_too(monkeypatch, tmp_path):
    monkeypatch.setitem(CATALOGUE, "iris", replace(CATALOGUE["iris"], digest="0"))
    assert "wrong digest" in failure(tmp_path, "iris")


def test_a_misspelt_name(tmp_path):
    with pytest.raises(InputError, match="did you mean 'letter'"):
        load_named("leter", tmp_path)


@pytest.mark.parametrize(
    "content", [FILE, b"\xef\xbb\xbf" + FILE.replace(b"\n", b"\r\n") + b"\r\n", FILE.rstrip()]
)
def test_the_data_folder_comes_first(content, path, tmp_path, uci):
    put(path, content)
    assert_loads(tmp_path)
    assert uci.requests == []


@pytest.mark.usefixtures("path")
def test_ucimlrepo_comes_second_and_is_cached(tmp_path, uci, capsys):
    uci.serve_table(7, CSV, ROLES)
    assert_loads(tmp_path)
    assert_loads(tmp_path)
    assert uci.requests == [api_path(7), "/static/public/7/data.csv"]
    printed = capsys.readouterr()
    assert printed.out == ""
    assert f"Downloading {uci.url}" in printed.err


def test_the_zip_comes_last_and_is_cached(path, tmp_path, uci):
    uci.serve(ZIP, zipped("folder/toy.data", FILE))
    assert_loads(tmp_path)
    assert_loads(tmp_path)
    assert uci.requests == [api_path(7), ZIP]
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == FILE


@pytest.mark.parametrize(
    ("csv", "roles"),
    [
        (CSV.replace("2.5", "2.6"), ROLES),
        (CSV.replace(",b", ",a"), ROLES),
        (CSV.replace("2.5", "tall"), ROLES),
        (CSV + "1,1,a\n", ROLES),
        (CSV, {"x": "Feature", "y": "Feature"}),
        (CSV, {"class": "Target"}),
    ],
)
def test_other_values_are_not_kept_and_the_next_route_is_tried(csv, roles, path, tmp_path, uci):
    uci.serve_table(7, csv, roles)
    uci.serve(ZIP, zipped("toy.data", FILE))
    assert_loads(tmp_path)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FILE.replace(b"2.5", b"2.4"), "wrong digest"),
        (FILE[:8], "has 1 × 2 values, not 3 × 2"),
        (FILE[:11], "not in UCI's layout"),
        (b"\xff\xfe\x00", "not in UCI's layout"),
        (b"", "has no rows"),
    ],
)
def test_a_damaged_file_is_named_and_never_overwritten(content, cause, path, tmp_path, uci, capsys):
    put(path, content)
    assert cause in failure(tmp_path).splitlines()[1]
    capsys.readouterr()
    uci.serve(ZIP, zipped("toy.data", FILE))
    assert_loads(tmp_path)
    assert f"{path} is damaged" in capsys.readouterr().err
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (403, "HTTP 403"),
        (b"<html>Back soon</html>", "not a readable zip"),
        (zipped("other.data", FILE), "does not hold 'toy.data'"),
        (zipped("toy.data", FILE.replace(b"7", b"8")), "wrong digest"),
        (zipped("toy.data", bytes(2000)), "over the limit of 1,000 bytes"),
    ],
    ids=["forbidden", "html", "other file", "other values", "expands too far"],
)
def test_the_error_gives_each_cause_and_the_remedy(reply, cause, path, tmp_path, uci, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 1000)
    uci.serve(api_path(7), 502)
    uci.serve(ZIP, reply)
    _, local, _, api, archive, remedy = failure(tmp_path).splitlines()
    assert f"{path}: not found" in local
    assert "HTTP 502" in api
    assert cause in archive
    assert remedy.endswith(f"{download.UCI}{ZIP} and put it at {path}")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("route", ["ucimlrepo", "zip"])
def test_a_read_only_data_folder_works(route, tmp_path, uci, monkeypatch, capsys):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "mkdir", refuse)  # File modes would not stop an administrator.
    if route == "ucimlrepo":
        uci.serve_table(7, CSV, ROLES)
    else:
        uci.serve(ZIP, zipped("toy.data", FILE))
    assert_loads(tmp_path)
    assert "Permission denied" in capsys.readouterr().err


@pytest.mark.parametrize("name", WITH_FILES)
def test_real_files_match_the_catalogue_locally_and_zipped(name, data_dir, tmp_path, uci):
    entry = CATALOGUE[name]
    local = load_named(name, data_dir)
    assert (local.n_classes, uci.requests) == (entry.k, [])
    file = data_dir / entry.file.path
    address = f"/static/public/{entry.uci_id}/{entry.file.archive}"
    uci.serve(address, zipped(file.name, file.read_bytes()))
    np.testing.assert_array_equal(load_named(name, tmp_path).features, local.features)


# UCI offers no such route to the MFCCs, and pandas 2 would misround their long decimals.
@pytest.mark.parametrize("name", [name for name in WITH_FILES if name != "mfccs"])
def test_real_files_match_the_catalogue_through_ucimlrepo(name, data_dir, tmp_path, uci):
    entry, file = CATALOGUE[name], CATALOGUE[name].file
    lines = (data_dir / file.path).read_text().strip().splitlines()[file.header_lines :]
    rows = [line.split(file.delimiter) for line in lines]
    # As UCI has it, columns before the features (Wholesale's Channel) count as features too.
    roles = ["Feature"] * (file.first_feature + entry.n_features)
    roles += ["Other"] * (len(rows[0]) - len(roles))
    roles[file.class_column] = "Target"
    header = [f"column {index}" for index in range(len(roles))]
    csv = "\n".join(",".join(row) for row in [header, *rows])
    uci.serve_table(entry.uci_id, csv, dict(zip(header, roles, strict=True)))
    data = load_named(name, tmp_path)
    assert digest(data.features, data.classes) == entry.digest
