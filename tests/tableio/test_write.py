import datetime
import gzip

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest

from clusterbench.datasets.userfile import write_clusters
from clusterbench.errors import InputError
from clusterbench.tableio.formats.workbook import Share
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.read import read_table
from clusterbench.tableio.write import check_output, write_table
from tests.tableio.samples import CLEAN, npy, parquet, xlsx

TRICKY = 'id,kind,x\n007,NA,1.50\n008,"a, ""b""",n/a\n009,=1+1,1e3\n'


@pytest.fixture
def write(tmp_path):
    def write(file, name):
        write_clusters(file, np.arange(len(file.dataset.features)), tmp_path / name)
        return tmp_path / name

    return write


def sheet_rows(path):
    return list(openpyxl.load_workbook(path, data_only=True).active.values)


def test_cells_are_kept_as_written_and_dropped_rows_stay(read, write):
    file = read(TRICKY, missing="drop")
    expected = b'id,kind,x,cluster\n007,NA,1.50,0\n008,"a, ""b""",n/a,\n009,=1+1,1e3,1\n'
    assert write(file, "out.csv").read_bytes() == expected
    assert gzip.decompress(write(file, "out.csv.gz").read_bytes()) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_keeps_its_style(read, write, encoding):
    file = read("name;x\r\nZoë;1,5\r\n".encode(encoding))
    assert write(file, "o.csv").read_bytes() == "name;x;cluster\r\nZoë;1,5;0\r\n".encode(encoding)


@pytest.mark.parametrize(("name", "separator"), [("o.csv", ","), ("o.TSV", "\t"), ("o.txt", " ")])
def test_the_suffix_chooses_the_separator(read, write, name, separator):
    written = write(read("1  2\n3  4\n"), name).read_text()
    assert written == "1 2 0\n3 4 1\n".replace(" ", separator)


def test_a_users_own_cluster_column_is_kept(read, write):
    assert write(read("Cluster,x\na,1\n"), "o.csv").read_text() == "Cluster,x,cluster_2\na,1,0\n"


def test_xlsx_has_numbers_as_numbers_and_text_as_text(read, write):
    assert sheet_rows(write(read(TRICKY, missing="drop"), "o.xlsx")) == [
        ("id", "kind", "x", "cluster"),
        ("007", "NA", 1.5, 0),
        ("008", 'a, "b"', "n/a", None),
        ("009", "=1+1", 1000, 1),
    ]


def test_a_workbook_keeps_its_types(read, write):
    row = (datetime.datetime(2024, 1, 31, 9, 30), True, "12", 1.5)
    file = read(xlsx(S=[["a", "b", "c", "d"], row]))
    assert sheet_rows(write(file, "o.xlsx"))[1] == (*row, 0)
    assert write(file, "o.csv").read_text().splitlines()[1] == "2024-01-31 09:30:00,True,12,1.5,0"


def test_parquet_from_text(read, write):
    file = read("id;n;x\n007;1;1,5\n008;2;\n", missing="drop")
    assert pyarrow.parquet.read_table(write(file, "o.parquet")).to_pydict() == {
        "id": ["007", "008"],
        "n": [1, 2],
        "x": [1.5, None],
        "cluster": [0, None],
    }


def test_parquet_keeps_its_types(read, write):
    columns = {"id": [2**60 + 1], "code": ["12"], "tags": [[1]], "x": [0.1]}
    file = read(parquet(**columns))
    written = pyarrow.parquet.read_table(write(file, "o.parquet")).to_pydict()
    assert written == columns | {"cluster": [0]}
    assert sheet_rows(write(file, "o.xlsx"))[1] == (str(2**60 + 1), "12", "[1]", 0.1, 0)


def test_outputs_that_cannot_be_written_are_refused_early(read, tmp_path):
    with pytest.raises(InputError, match=r"must end in \.xlsx"):
        check_output(tmp_path / "o.pdf")
    with pytest.raises(InputError, match="a sheet holds at most"):
        check_output(tmp_path / "o.xlsx", read(npy(np.zeros(2**20 + 1, np.int8))).table)


def test_dates_that_excel_lacks_stay_as_text(read, write):
    days = [datetime.date(1850, 6, 1), datetime.date(1900, 1, 1), datetime.date(1900, 3, 1)]
    times = [datetime.datetime.combine(day, datetime.time(9, 30)) for day in days]
    file = read(parquet(day=days, time=times, x=[0.5, 1.5, 4.0]))
    assert [row[:2] for row in sheet_rows(write(file, "o.xlsx"))[1:]] == [
        ("1850-06-01", "1850-06-01 09:30:00"),
        ("1900-01-01", "1900-01-01 09:30:00"),
        (datetime.datetime(1900, 3, 1), times[2]),
    ]


LONG = "a" * 40_000


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (f"x,note\n0.5,b\n1.5,{LONG}\n", "line 3, column 'note'"),
        (f"x,{LONG}\n0.5,b\n1.5,c\n", "a heading"),
        (parquet(x=[0.5], note=pyarrow.array([LONG]).dictionary_encode()), "'note'"),
        (parquet(x=[0.5], note=[[0.25] * 10_000]), "'note'"),
        (parquet(x=[0.5], note=[b"\x01" * 10_000]), "'note'"),
    ],
    ids=["text", "heading", "category", "list", "bytes"],
)
def test_a_cell_too_long_for_a_sheet_is_refused(read, tmp_path, content, place):
    with pytest.raises(InputError, match=f"32,767 characters in a cell, and .*{place} has more"):
        check_output(tmp_path / "o.xlsx", read(content).table)


def test_a_failed_write_leaves_the_old_file(read, write, monkeypatch, tmp_path):
    def fail(*_):
        raise OSError(28, "No space left on device")

    file = read(CLEAN)
    (tmp_path / "o.csv").write_text("old")
    monkeypatch.setattr("pyarrow.compute.binary_join_element_wise", fail)
    with pytest.raises(OSError, match="No space left") as caught:
        write(file, "o.csv")
    assert caught.value.filename == str(tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"o.csv", "table.csv"}


def test_a_column_of_dates_above_a_total_is_wide_enough_to_show_them(read, write):
    day = datetime.date(2024, 1, 31)
    file = read(xlsx(S=[["when", "x"], [day, 1.5], [day, 2], ["Total", 3.5]]))
    widths = dict(openpyxl.load_workbook(write(file, "o.xlsx")).active.column_dimensions)
    assert widths["A"].width > len("2024-01-31")


PROFILES = [["Cluster", "=A1 (median)", "Share"], [1, 2.5, Share(0.25)], ["=1+1", 3, Share(1)]]


def test_profiles_go_on_a_second_sheet_as_text_and_numbers(read, tmp_path):
    clusters = pyarrow.chunked_array([[1, 1]])
    write_table(read("x\n1\n2\n").table, "cluster", clusters, tmp_path / "o.xlsx", PROFILES)
    rows, profiles = openpyxl.load_workbook(tmp_path / "o.xlsx").worksheets
    assert list(rows.values) == [("x", "cluster"), (1, 1), (2, 1)]
    assert list(map(list, profiles.values)) == PROFILES
    assert profiles["B1"].data_type == profiles["A3"].data_type == "s"
    assert profiles["C2"].number_format == "0.0%"


def test_an_output_with_profiles_is_read_from_its_first_sheet(read, tmp_path):
    # So few numbers would not pass for a table, if there were another sheet to choose.
    table = read("kind,x\na,1\nb,\nc,\nd,\ne,\n", missing="drop").table
    clusters = pyarrow.chunked_array([[1, None, None, None, None]])
    write_table(table, "cluster", clusters, tmp_path / "o.xlsx", PROFILES)
    again = read_table(tmp_path / "o.xlsx", ReadOptions(header=True))
    assert (again.names, again.n_rows, again.notes) == (["kind", "x", "cluster"], 5, [])
    assert read_table(tmp_path / "o.xlsx", ReadOptions(sheet="2")).names[0] == "Cluster"
