"""The text formats that benchmarks come in, and files of labels."""

import gzip

import numpy as np
import pytest

from clusterbench.errors import InputError
from clusterbench.tableio.labels import read_labels

POINTS = [[1.5, 2], [3, 4], [5, 6.5]]
LRN = "# about\n% 3\n% 4\n% 9\t1\t1\t0\n% Key\tC1\tC2\tC3\n"
LRN += "7\t1.5\t2\t0.1\n2\t3\t4\t0.2\n5\t5\t6.5\t0\n"
CLS = "% 3\n%1 first 255 0 0\n2\t1\n5\t1\n7\t2\n"
TSP = "NAME: t\nDIMENSION: 3\nNODE_COORD_SECTION\n 1 1.5 2\n 2 3 4\n 3 5 6.5\n"
ARFF = "@relation t\n@attribute a real[0,9]\n@attribute b real [0, 9]\n@attribute c{u, v}\n"
KEEL = ARFF + "@attribute d real\n@inputs a, b\n@outputs c\n@data\n1.5, 2, u, 1\n3, 4, u, 2\n"


@pytest.fixture
def labels(tmp_path):
    def labels(content, *arguments, name="labels.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(tmp_path / name, *arguments)

    return labels


@pytest.mark.parametrize(
    "content",
    [
        LRN,
        TSP,
        TSP + "DEMAND_SECTION\n1 0\n2 5\n3 5\nEOF\n",
        KEEL + "5, 6.5, v, 3\n",
        ARFF + "@data\n1.5,2,u,{2}\n3,4,u, {2.0} % note\n5,6.5,v,{2}\n",
    ],
    ids=range(5),
)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_only_the_features_are_clustered_on(read, content, newline, encoding):
    found = read(content.replace("\n", newline).encode(encoding))
    assert found.dataset.features.tolist() == POINTS


def test_keel_names_its_classes_and_its_gaps(read):
    found = read(KEEL + "5, 6.5, <null>, 3\n", missing="drop")
    assert found.dataset.classes.tolist() == ["u", "u"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LRN.replace("% 3", "% 4"), "'4' as the number of rows, but it has 3"),
        (LRN.replace("\t3\t4", "\t3"), "line 7 has 3 cells"),
        (CLS, "label_files"),
        (TSP.replace(": 3", ": 9"), "'9' as the number of rows"),
        (TSP.replace("3 4", "3 x"), "line 5, column 'y'"),
        (KEEL.replace("@outputs c", "@outputs cc"), "line 7: unknown attribute 'cc'"),
        (ARFF + "@data\n1,2,u,{2}\n3,4,u,{3}\n", "line 7: .*unequal row weights"),
    ],
    ids=range(7),
)
def test_damage_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_classes_find_their_rows_by_key(read, labels):
    with pytest.raises(InputError, match="keys do not count the rows"):
        labels(CLS, name="set.cls")
    found = read(LRN, "set.lrn")
    assert found.dataset.classes.tolist() == labels(CLS, name="set.cls") == ["2", "1", "1"]
    assert labels(CLS, 3, found.table.keys, name="other.cls") == ["2", "1", "1"]
    with pytest.raises(InputError, match="no class for the key '7'"):
        labels(CLS.replace("7", "8"), name="set.cls")


@pytest.mark.parametrize(
    "content",
    [
        "1\n1\n2\n",
        "1.000e+00\r\n1.000e+00\r\n2.000e+00\r\n\r\n",
        '"x"\n"1"\n"1"\n"2"',
        "1E+00\n\uff11\n+2\n",
        "0\n1\n1\n2\n",
        gzip.compress(b"species\n1\n1\n2\n", mtime=0),
        "VQ PARTITIONING 2.0\n2\n3\n# made by hand\n------\n1\n1\n2\n",
        "% 3\n1\t1\n2\t1\n3\t2\n",
    ],
)
def test_labels_are_read_one_a_row(labels, content):
    assert labels(content, 3) == ["1", "1", "2"]


def test_labels_in_npy(tmp_path):
    np.save(tmp_path / "y.npy", [[1.0], [2.0]])
    assert read_labels(tmp_path / "y.npy") == ["1", "2"]


def test_a_label_too_many_is_not_taken_for_a_header(labels):
    assert labels("a\nb\na\nb\n", 3) == list("abab")
    assert labels("topic\nb\na\nb\n", 3) == list("bab")
    assert labels("rare\nb\nb\n", 3) == ["rare", "b", "b"]
    assert labels("1\nnoise\n007\n", 3) == ["1", "noise", "007"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no labels"),
        (",label\n0,a\n1,b\n", "several cells"),
        ("1\nNaN\n2\n", "line 2: 'NaN' is no label"),
        ("1\n1o\n2\n", "line 2: '1o' is no label"),
        ("topic\na\n\nb\n", "line 3 has no label"),
        ("1\n?\n2\n", "line 2 has no label"),
        ("VQ PARTITIONING 2.0\n2\n3\n---\n1\n2\n", "'3' as the number of rows"),
    ],
)
def test_bad_labels_are_refused(labels, content, message):
    with pytest.raises(InputError, match=f"labels.txt: .*{message}"):
        labels(content)
