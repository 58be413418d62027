import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clusterbench.datasets.userfile import read_file, write_clusters
from clusterbench.errors import InputError
from clusterbench.tableio.options import ReadOptions
from tests.tableio.samples import values


def read(frame, **options):
    return read_file(frame, ReadOptions(**options))


@pytest.fixture
def frame():
    columns = {
        "x": [1.5, 2.5, 4.0],
        "n": pd.array([7, None, 3], "Int64"),
        "region": pd.Categorical([10, 20, 10]),
        "zone": ["01", "02", "03"],
        "month": pd.PeriodIndex(["2024-01", None, "2024-03"], freq="M"),
        "day": pd.date_range("2024-01-01", periods=3),
        "band": pd.interval_range(0, 3),
        "member": [True, False, True],
    }
    return pd.DataFrame(columns, pd.Index([0.5, 0.25, 8.0], name="weight"))


@pytest.mark.parametrize(
    "options", [{"missing": "drop"}, {"missing": "impute", "label": "region"}, {"columns": ["x"]}]
)
def test_a_frame_is_read_like_its_parquet_file(frame, tmp_path, options):
    before = frame.copy()
    frame.to_parquet(tmp_path / "DataFrame")
    direct, saved = read(frame, **options), read(tmp_path / "DataFrame", **options)
    assert set(direct.dataset.feature_names) <= {"x", "n"}
    assert values(direct) == values(saved)
    assert direct.account() == saved.account()
    assert direct.clustered.tolist() == saved.clustered.tolist()
    pd.testing.assert_frame_equal(frame, before)


def test_no_level_of_the_index_is_a_feature():
    index = pd.MultiIndex.from_tuples([(1.5, 2), (3.5, "b")], names=["x", None])
    file = read(pd.DataFrame({"x": [5.0, 6.5]}, index))
    assert values(file) == [[5], [6.5]]
    assert list(file.left_out.values()) == ["it is declared as the index"] * 2


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (None, ("0", "1")),
        (["a", "a"], ("a", "a (column 2)")),
        ([1, "1"], ("1", "1 (column 2)")),
        (pd.MultiIndex.from_tuples([("a", "min"), ("b", "")]), ("a min", "b")),
    ],
)
def test_any_column_names_will_do(names, expected):
    file = read(pd.DataFrame([[1.5, 2.5], [3.5, 1.0]], columns=names))
    assert file.dataset.feature_names == expected
    assert values(file) == [[1.5, 2.5], [3.5, 1.0]]


def test_the_cells_decide_in_a_column_of_several_types():
    frame = pd.DataFrame({"x": [1.5, "2.5", 3], "note": ["a", "b", 1], "z": [1j, 2j, 3j]})
    frame["y"] = pd.arrays.SparseArray([0, 0, 2.5], fill_value=0)
    assert values(read(frame)) == [[1.5, 0], [2.5, 0], [3, 2.5]]
    frame.loc[1, "x"] = "2.o"
    with pytest.raises(InputError, match=r"DataFrame: row 2, column 'x': '2\.o' is not a finite"):
        read(frame)


def test_an_empty_frame_is_refused():
    with pytest.raises(InputError, match="DataFrame: has no rows"):
        read(pd.DataFrame({"x": []}))


def test_periods_are_written_as_periods(frame, tmp_path):
    frame.to_parquet(tmp_path / "in.parquet")
    # A new process, in which pandas has not yet handed Arrow a period.
    command = ["cluster", "in.parquet", "-k", "1", "--columns", "x", "-o", "out.csv"]
    subprocess.run([sys.executable, "-m", "clusterbench", *command], cwd=tmp_path, check=True)
    assert pd.read_csv(tmp_path / "out.csv")["month"].fillna("").tolist() == [
        "2024-01",
        "",
        "2024-03",
    ]
    file = read(tmp_path / "in.parquet", columns=["x"])
    for name in "out.xlsx", "out.parquet":
        write_clusters(file, np.zeros(3, int), tmp_path / name)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["E2"].value == "2024-01"
    assert pd.read_parquet(tmp_path / "out.parquet")["month"].array.equals(frame["month"].array)
