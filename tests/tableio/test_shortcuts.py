"""Each quick way through the reader gives what the slow one does."""

import random
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from clusterbench.datasets.userfile import write_clusters
from clusterbench.errors import InputError
from clusterbench.tableio import delimited, quick_split
from clusterbench.tableio.text import checked_rows
from tests.tableio.samples import values, xlsx

CELLS = ["1", "2.5", "é", "", " ", "\xa0", '"a,b"', '"a\r\n""b"""', '""', '5"', '"x"y']
ARFF_HEAD = "@attribute x real\n@attribute y real\n@data\n"


@pytest.fixture
def tiny_blocks(monkeypatch):
    for module in delimited, quick_split:
        monkeypatch.setattr(module, "BLOCK_BYTES", 7)


def rows_of(columns):
    return [list(row) for row in zip(*(column.to_pylist() for column in columns), strict=True)]


def test_arrow_splits_ragged_and_quoted_rows_as_python_does(tiny_blocks):
    chance, n_quick = random.Random(0), 0
    for _ in range(200):
        widths = chance.choices([3, 0, 1, 2, 4], [9, 1, 1, 1, 1], k=5)
        lines = [",".join(chance.choices(CELLS, [9] * 9 + [1, 1], k=k)) for k in [3, *widths]]
        data = chance.choice(["\n", "\r\n", "\r"]).join(lines).encode()
        assert delimited.count_lines(data, 0) == len(data.splitlines())
        if columns := quick_split.split_quickly(data, 0, ",", 3, ragged=True):
            slow = checked_rows(delimited.records(data, ","), 3, ragged=True)
            assert rows_of(columns) == [[*row, "", ""][:3] for row in slow]
            n_quick += 1
    assert n_quick > 80


def test_runs_of_spaces_are_one_separator_in_every_block(tiny_blocks):
    data = b"x y\n  1 \t 2  \r\n\n3\t4\n   \n 5    6 "
    columns = quick_split.split_quickly(data, 4, delimited.SPACE, 2, ragged=False)
    assert rows_of(columns) == [["1", "2"], ["3", "4"], ["5", "6"]]


@pytest.mark.parametrize(("gap", "line"), [("", 4), ("\n", 5), (",,\r", 5), ('"a\nb",1,2\n', 6)])
def test_a_line_is_found_whether_or_not_each_is_a_row(read, gap, line):
    with pytest.raises(InputError, match=f"line {line}, column 'y'"):
        read(f"name,x,y\na,1.5,2\nb,3,4\n{gap}c,5,n/a\n")


@pytest.mark.parametrize("comment", ["", "% Arrow cannot skip this\n"])
def test_plain_arff_is_read_like_any_other(read, comment):
    file = read(f"{ARFF_HEAD}1.5,2\n\n,\n?,3\n-4e1,5\n{comment}", "a.arff", missing="drop")
    assert values(file) == [[1.5, 2], [-40, 5]]
    assert "line 7, column 'x'" in file.notes[0]
    for body, problem in [
        ("", "no rows"),
        ("\n\n", "no rows"),
        (",\n", "no rows"),
        ("1,2\n3\n", "line 5 has 1 cell"),
        (f"1,{'2' * 131_073}\n", "too long"),
    ]:
        with pytest.raises(InputError, match=problem):
            read(ARFF_HEAD + body + comment, "a.arff")


def test_plain_numbers_keep_their_values_beside_other_spellings(read):
    cells = {"1.5": 1.5, "-2e3": -2000, "(3)": -3, "4.": 4, "5-": -5, " .5 ": 0.5}
    for more in {}, {"1'234.5": 1234.5, "−7": -7}:
        for mark in ".,":
            text = "\n".join(f"{cell};2.5" for cell in [*cells, *more, "NA"]).replace(".", mark)
            file = read(f"x;y\n{text}", missing="drop")
            assert [x for x, _ in values(file)] == [*cells.values(), *more.values()]


def test_a_sheets_numbers_are_spelt_as_python_does(read):
    numbers = [sign * 1.25 * 10.0**power for power in range(-8, 18) for sign in (1, -1)]
    file = read(xlsx(S=[["x"], *([n] for n in [*numbers, 0.0, 1e-4, 1e9])]), "a.xlsx")
    spelt = [re.sub(r"\.0$", "", repr(x)) for (x,) in values(file)]
    assert file.table.columns[0].to_pylist() == spelt


def test_parquet_keeps_a_dictionary_only_where_values_repeat(read, tmp_path):
    file = read("x,y\n" + "".join(f"{row}.5,{row % 2}.5\n" for row in range(30)))
    write_clusters(file, np.zeros(30, int), tmp_path / "a.parquet")
    group = pa.parquet.read_metadata(tmp_path / "a.parquet").row_group(0)
    assert [group.column(i).has_dictionary_page for i in range(3)] == [False, True, True]
