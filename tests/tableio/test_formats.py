import datetime
import gzip

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

from clusterbench.errors import InputError
from clusterbench.tableio.limits import LIMITS
from tests.tableio.samples import ARFF, CLEAN, ROWS, VALUES, npy, parquet, saved, values, xlsx


def test_a_workbook_with_notes_a_title_and_a_margin(read):
    sheet = [[], [None, "Customers"], [], *([None, *row] for row in ROWS)]
    file = read(xlsx(Notes=[["Read me"]], Data=sheet), "a.xlsx")
    assert values(file) == VALUES
    assert file.dataset.feature_names == ("income", "age")
    assert "Read the sheet 'Data'" in file.notes[0]


def test_the_sheet_option(read):
    book = xlsx(First=ROWS, Second=[["x"], [7]])
    assert values(read(book, sheet="Second")) == values(read(book, sheet=2)) == [[7]]
    with pytest.raises(InputError, match="did you mean 'Second'"):
        read(book, sheet="Secnd")


def test_a_sheets_numbers_are_not_read_by_the_decimal_mark_of_its_text(read):
    assert values(read(xlsx(S=[["x"], [1.234], ["2,5"]]))) == [[1.234], [2.5]]


def test_a_sheets_dates_are_left_out_and_its_gaps_named(read):
    day = datetime.date(2024, 1, 31)
    assert "dates" in read(xlsx(S=[["when", "x"], [day, 1], [day, 2]])).left_out["when"]
    with pytest.raises(InputError, match="row 5, column 'x'"):
        read(xlsx(S=[[], ["when", "x"], [day, 1], [], [day, None], [day, 2]]))


def test_arff(read):
    file = read(ARFF, "a.arff", label="name")
    assert values(file) == VALUES
    assert file.dataset.feature_names == ("net income", "age")
    assert file.dataset.classes.tolist() == ["Zoë, Jr", "O'Neil", "Ann"]
    assert list(file.left_out) == ["name", "grade"]
    with pytest.raises(InputError, match=r"line 12, column 'age': '\?'"):
        read(gzip.compress(ARFF.replace("29", "?").encode()), "a.arff.gz")


def test_parquet(read):
    others = {
        "tags": [[1], [2], []],
        "when": [datetime.datetime(2024, 1, 1)] * 3,
        "kind": pa.array(["1", "2", "1"]).dictionary_encode(),
    }
    file = read(parquet(income=[1234.5, 980.25, -61.5], age=[34, 45, 29], **others))
    assert (values(file), list(file.left_out)) == (VALUES, list(others))
    with pytest.raises(InputError, match="row 2, column 'x': the cell is empty"):
        read(parquet(x=[1, None, 3]))


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "f4"])
@pytest.mark.parametrize("order", "CF")
def test_npy(read, dtype, order):
    assert values(read(npy(np.array(VALUES, dtype, order=order)))) == VALUES


def test_npy_vectors_and_records(read):
    assert values(read(npy(np.arange(6)))) == [[i] for i in range(6)]
    records = np.array([("a", 1.5)], [("name", "U1"), ("x", "f8")])
    assert read(npy(records)).dataset.feature_names == ("x",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy(np.array([{}])), "pickled"),
        (npy(np.zeros((2, 2, 2))), "shape"),
        (npy(np.array([[1, np.nan], [2, 3]])), "row 1, column '2'"),
        (npy(np.zeros(9))[:-8], "damaged"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (xlsx(S=ROWS)[:-99], "not a readable xlsx"),
    ],
    ids=["pickle", "cube", "nan", "short npy", "short gzip", "short xlsx"],
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("bytes", CLEAN),
        ("bytes when unpacked", gzip.compress(CLEAN.encode())),
        ("bytes when unpacked", xlsx(S=ROWS)),
        ("cells", CLEAN),
        ("cells", CLEAN.replace("\n", "\r")),
        ("cells", parquet(x=[1, 2, 3])),
        ("cells", npy(np.zeros(3))),
        ("columns", CLEAN),
    ],
    ids=range(8),
)
def test_limits(read, monkeypatch, limit, content):
    monkeypatch.setitem(LIMITS, limit, 2)
    with pytest.raises(InputError, match=f"limit of 2 {limit}$"):
        read(content)


def test_a_stray_cell_far_out_is_refused_before_the_sheet_is_loaded(read):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    with pytest.raises(InputError, match="cells in a sheet"):
        read(saved(book.save))
