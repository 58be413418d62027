"""Files that hold a matrix: MATLAB's, .npz, LIBSVM, sparse ARFF, and vectors."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from clusterbench.datasets.userfile import read_file, write_clusters
from clusterbench.errors import InputError
from clusterbench.tableio.limits import LIMITS
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.write import check_output

X = np.array([[1.5, 0, 2], [0, 0, 0], [3, 4, 0], [0, 5.5, 6], [7, 0, 8], [9, 1, 0]])
Y = np.array([1, 1, 2, 2, 3, 3])
CLASSES = list("112233")
ARFF = "@relation t\n@attribute c {u, v}\n@attribute a real\n@attribute b real\n@data\n"


def saved(save):
    save(stream := io.BytesIO())
    return stream.getvalue()


def mat(**arrays):
    return saved(lambda stream: savemat(stream, arrays, do_compression=True))


def npz(**arrays):
    return saved(lambda stream: np.savez_compressed(stream, **arrays))


def sparse_npz(matrix):
    return saved(lambda stream: sparse.save_npz(stream, matrix))


def libsvm(x=X, y=Y, **options):
    return saved(lambda stream: dump_svmlight_file(x, y, stream, **options))


def values(found):
    features = found.dataset.features
    return (features.toarray() if sparse.issparse(features) else features).tolist()


@pytest.mark.parametrize("save", [mat, npz])
@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "Y": Y[:, None].astype(float)},
        {"fea": X, "gnd": Y[None].astype(np.uint8), "other": X},
        {"X": X.T, "y": Y},
        {"X": X, "y": np.eye(3)[Y - 1]},
        {"X": X, "y": np.eye(3)[Y - 1].T},
        {"arr_0": X, "arr_1": np.array(CLASSES)},
    ],
)
def test_features_and_classes_are_found_however_they_lie(read, save, arrays):
    found = read(save(**arrays))
    assert values(found) == X.tolist()
    assert found.dataset.classes.tolist() == CLASSES
    assert found.dataset.features.flags.c_contiguous


def test_a_transposed_matrix_is_pointed_out(read):
    assert "Transposed 'X'" in read(mat(X=X.T, Y=Y)).notes[0]


def test_matlab_has_names_in_cells_and_an_older_format(read):
    names = np.array(["a", "a", "bb", "bb", "c", "c"], object)
    assert read(mat(X=X, Y=names)).dataset.classes.tolist() == names.tolist()
    old = saved(lambda stream: savemat(stream, {"X": X}, format="4"))
    assert values(read(old, "old.mat")) == X.tolist()


@pytest.mark.parametrize(
    "content",
    [
        mat(fea=sparse.csc_array(X), gnd=Y),
        *[sparse_npz(sparse.csr_array(X).asformat(kind)) for kind in ("csr", "csc", "coo")],
        libsvm(zero_based=True, comment="about", query_id=Y),
        gzip.compress(libsvm(zero_based=False).replace(b"\n", b"\r\n")),
        libsvm().decode().encode("utf-16"),
    ],
    ids=range(7),
)
def test_sparse_files_stay_sparse(read, content):
    found = read(content)
    assert isinstance(found.dataset.features, sparse.csr_array)
    assert values(found) == X.tolist()


def test_a_wide_sparse_matrix_has_a_short_account_and_is_not_written_out(read, tmp_path):
    found = read(sparse_npz(sparse.eye_array(200_000, format="csr")))
    assert found.dataset.features.shape == (200_000, 200_000)
    assert len("".join(found.account())) < 500
    with pytest.raises(InputError, match=r"zeros written out.*20,000 columns"):
        check_output(tmp_path / "out.csv", found.table)


def test_libsvm_keeps_its_indices_and_takes_no_fractions_for_classes(read):
    found = read("+1 1:2 3:4\n-1 2:5\n", drop=["2"])
    assert (found.dataset.feature_names, values(found)) == (("1", "3"), [[2, 4], [0, 0]])
    assert found.dataset.classes.tolist() == ["1", "-1"]
    assert read(libsvm(y=Y / 4)).dataset.classes is None


def test_a_column_of_the_matrix_can_be_the_label(read):
    found = read(npz(X=np.c_[X, Y]), label="4")
    assert (values(found), found.dataset.classes.tolist()) == (X.tolist(), CLASSES)
    assert values(read(npz(X=X, y=Y), columns=["1"])) == X[:, :1].tolist()


def test_sparse_arff_omits_zeros_and_the_first_category(read):
    found = read(ARFF + "{1 1.5}\n% note\n{0 'v', 2 3} % more\n{}\nv,4,5\n")
    assert values(found) == [[1.5, 0], [0, 3], [0, 0], [4, 5]]
    assert found.dataset.classes.tolist() == list("uvuv")
    assert found.dataset.feature_names == ("a", "b")


def test_gaps_in_a_sparse_matrix_follow_the_option(read):
    content = ARFF + "{1 1}\n{1 ?, 2 7}\n{0 v, 1 5}\n{0 v}\n"
    with pytest.raises(InputError, match="line 7, column 'a'"):
        read(content)
    assert values(read(content, missing="drop")) == [[1, 0], [5, 0], [0, 0]]
    assert values(read(content, missing="impute")) == [[1, 0], [1, 7], [5, 0], [0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (mat(X=X, Y=Y[:5]), "'Y' has 5 values, but 'X' is 6 × 3"),
        (mat(X=X, Y=np.ones((6, 2))), "'Y' is 6 × 2 and not one-hot"),
        (mat(A=X, B=X), "'A' .6 × 3.*name the features X"),
        (mat(X={"a": X}), "'X' is a struct"),
        (mat(X=X * 1j), "real numbers"),
        (mat(X=X, Y=Y)[:-20], "damaged MATLAB"),
        (npz(X=X, y=Y)[:-20], "damaged .npz"),
        (npz(X=X, y=Y.astype(object)), "'y' holds pickled"),
        (npz(x=X[:, 0], y=np.arange(6)), "coordinates"),
        (npz(X=np.zeros((2, 3, 4))), "2 × 3 × 4"),
        (npz(X=np.where(X == 4, np.inf, X)), "row 3, column '2': 'inf'"),
        (npz(format="csr", shape=[1, 2], data=[1], indices=[9], indptr=[0, 1]), "damaged sparse"),
        (sparse_npz(sparse.coo_array((10**12, 2))), "limit of 5,000,000"),
        ("1 1:2\n\n1 1:3\n2 1:x\n2 1:4\n", "line 4: '2 1:x'"),
        ("1 1:2\n1 1:3\n1 2:3 1:4\n", "line 3"),
        (ARFF + "{1 2}\n{3 1}\n", "line 7: an index"),
        (ARFF + "{1 2}\n{1 2\n", "line 7: .* no sparse row"),
        (ARFF + "{1 2}\n{1 x}\n", "line 7: .*'x'"),
        (ARFF + "{1 2}, {2}\n{1 3}\n", "line 7: .*unequal row weights"),
        ("4 2\na 1 2\nb 3 4\nc 5 6\n", "'4' as the number of rows"),
    ],
    ids=range(20),
)
def test_bad_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "content", [libsvm(), mat(X=sparse.csc_array(X)), ARFF + "{1 1, 2 2}\n" * 3], ids=range(3)
)
def test_sparse_files_are_limited_by_their_non_zeros(read, monkeypatch, content):
    monkeypatch.setitem(LIMITS, "non-zeros", 5)
    with pytest.raises(InputError, match="limit of 5 non-zeros"):
        read(content)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_matrix_is_written_back_as_columns(read, tmp_path, suffix):
    write_clusters(read(libsvm(zero_based=False)), Y + 3, out := tmp_path / f"out.{suffix}")
    table = getattr(pd, f"read_{suffix}")(out)
    assert list(table) == ["1", "2", "3", "class", "cluster"]
    assert table.to_numpy().tolist() == np.c_[X, Y, Y + 3].tolist()


@pytest.mark.parametrize(("sizes", "copies"), [("6 3\n", 1), ("", 10)])
def test_any_word_may_have_a_vector(read, sizes, copies):
    words, vectors = ["the", ",", '"', "#", "1990", "a\xa0b"], np.tile(X, copies)
    rows = [
        f"{word} {' '.join(map(str, row))} \n" for word, row in zip(words, vectors, strict=True)
    ]
    found = read(sizes + "".join(rows))
    assert values(found) == vectors.tolist()
    assert found.table.columns[0].to_pylist() == words


def test_word_vectors_cut_off_after_their_sizes(read):
    with pytest.raises(InputError, match="gives '400' as the number of rows, but it has 0 rows"):
        read("400 50\n")


def test_a_column_of_vectors_is_clustered_on_and_written_back_whole(read, tmp_path):
    frame = pd.DataFrame({"size": Y * 1.5, "emb": list(X), "label": Y})
    content = saved(frame.to_parquet)
    for found in (read(content), read_file(frame, ReadOptions())):
        assert (values(found), found.dataset.classes.tolist()) == (X.tolist(), CLASSES)
        assert "size" in found.left_out
    assert values(read(content, columns=["emb", "size"])) == np.c_[X, Y * 1.5].tolist()
    assert read(content, drop=["emb"]).dataset.feature_names == ("size",)
    write_clusters(read(content), Y, tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "out.parquet"), frame.assign(cluster=Y)
    )


def test_short_vectors_and_tokens_do_not_displace_measurements():
    frame = pd.DataFrame(X, columns=list("abc"))
    frame = frame.assign(place=list(X[:, :2]), tokens=[[1] * (9 + n) for n in Y])
    assert values(read_file(frame, ReadOptions())) == X.tolist()


def test_vectors_that_are_absent_uneven_or_several():
    frame = pd.DataFrame({"emb": [None, *X[1:]]})
    assert values(read_file(frame, ReadOptions(missing="drop"))) == X[1:].tolist()
    for bad, message in [
        (frame, "row 1, column 'emb"),
        (pd.DataFrame({"emb": [*X, X[0, :2]]}), "row 7, column 'emb': the vector has 2"),
        (pd.DataFrame({"a": list(X), "b": list(X)}), "'a', 'b'; choose"),
    ]:
        with pytest.raises(InputError, match=message):
            read_file(bad, ReadOptions())


def test_the_ids_of_nodes_with_vectors_are_no_feature(read):
    found = read("3 2\n907 0.5 1.5\n12 2.5 3.5\n340 4.5 5.5\n")
    assert values(found) == [[0.5, 1.5], [2.5, 3.5], [4.5, 5.5]]


def test_ids_with_colons_are_not_taken_for_libsvm(read):
    assert values(read("1:12345,0.5,2\n2:6789,1.5,3\n")) == [[0.5, 2], [1.5, 3]]


def test_a_damaged_type_in_a_matlab_file_does_not_kill_the_process(read):
    content = bytearray(saved(lambda stream: savemat(stream, {"X": X})))
    assert values(read(bytes(content))) == X.tolist()
    content[176] = 95
    with pytest.raises(InputError, match="damaged MATLAB file: byte 176"):
        read(bytes(content))
