"""Cells, their lines and their numbers, in files that mix plain and odd ones."""

import re

import pytest

from clusterbench.errors import InputError
from tests.tableio.samples import values, xlsx

ARFF_HEAD = "@attribute x real\n@attribute y real\n@data\n"


def test_ragged_and_quoted_rows_keep_their_cells(read):
    file = read('x,y,note\n1.5,2,"a\r\n""b"""\n3,4\n\xa0,,\n5,6,5",\n7,8,"a,b"\n')
    assert values(file) == [[1.5, 2], [3, 4], [5, 6], [7, 8]]
    assert file.table.columns[2].to_pylist() == ['a\r\n"b"', "", '5"', "a,b"]


def test_runs_of_spaces_are_one_separator(read):
    assert values(read("x y\n  1 \t 2  \r\n\n3\t4\n   \n 5    6 ")) == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize(("gap", "line"), [("", 4), ("\n", 5), (",,\r", 5), ('"a\nb",1,2\n', 6)])
def test_a_line_is_found_whether_or_not_each_is_a_row(read, gap, line):
    with pytest.raises(InputError, match=f"line {line}, column 'y'"):
        read(f"name,x,y\na,1.5,2\nb,3,4\n{gap}c,5,n/a\n")


@pytest.mark.parametrize("comment", ["", "% a comment\n"])
def test_arff_is_read_alike_with_and_without_comments(read, comment):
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
