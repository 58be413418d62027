import re

import pytest

from clusterbench.errors import InputError
from tests.tableio.samples import CLEAN, values


def beside_a_measurement(name, cells):
    return f"{name},x\n" + "".join(f"{cell},{i}.5\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("id", [17, 4, 9], "id"),
        ("CustomerID", [17, 4, 4], "id"),
        ("order no.", [17, 4, 9], "id"),
        ("", [17, 4, 9], "index"),
        ("Kundennummer", [17, 4, 9], "id"),
        ("PLZ", [50667, 10115, 50667], "id"),
        ("n", range(1, 7), "numbers the rows"),
        ("customer", range(1050, 1000, -1), "numbers the rows"),
        ("agent", ["007", "120", "007"], "codes, such as '007'"),
        ("when", ["2024-01-31", "2024-02-01"], "dates"),
        ("when", ["31.01.2024", "01.02.2024"], "dates"),
        ("when", [20240131, 20240201, 20231130], "dates"),
        ("joined", [45306, 45325], "dates"),
        ("town", ["Ulm", "12", "Bonn"], "text, such as 'Ulm'"),
        ("storenum", [2819, 877, 4170], "id"),
        ("Sample Number", [*range(1, 16), *range(1, 11)], "starting again"),
        ("X", [61_600 + 37 * i % 101 for i in range(60)], "nearly consecutive"),
        ("cluster", [1, 2, 1], "earlier run"),
        ("cluster_2", [1, "", 2], "earlier run"),
        ("order_date", [45306.5, 45325.25], "dates"),
        ("timestamp", [1_700_000_000_123, 1_700_000_500_000], "dates"),
        ("date", [31012024, 1022024], "dates"),
        ("date", [240131, 240201, 231130], "dates"),
        ("spare", ["", "", ""], "no values"),
    ],
)
def test_other_columns_than_measurements_are_left_out_with_a_reason(read, name, cells, reason):
    file = read(beside_a_measurement(name, cells))
    assert file.dataset.feature_names == ("x",)
    assert reason in file.left_out[name or "1"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("age", [34, 45, 29, 61, 38, 52]),
        ("age", range(20, 30)),
        ("income", range(30_000, 50_000, 137)),
        ("rooms", [1, 2, 3]),
        ("No. of rooms", [4, 2, 3]),
        ("humid", [40, 52, 33]),
        ("heat index", [40, 52, 33]),
        ("phone calls", [40, 52, 33]),
        ("spend_to_date", [533.12, 20.5]),
        ("spend_to_date", [25_000, 41_000]),
        ("YearToDate", [819, 758]),
        ("days_since_order_date", [38, 12, 400]),
        ("platinum", [40, 52, 33]),
        ("month", [*range(1, 13)] * 3),
        ("dose", range(0, 100, 2)),
        ("score", [*range(40, 80), 41]),
        ("cluster size", [40, 52, 33]),
        ("target", [1.5, 2.5] * 3),
        ("target", [3 * i * i for i in range(30)]),
        ("ID", [2.5, 3.75, 4]),
    ],
)
def test_a_measurement_is_not_taken_for_anything_else(read, name, cells):
    assert read(beside_a_measurement(name, cells)).dataset.feature_names == (name, "x")


def test_a_first_column_that_may_be_an_id_is_pointed_out(read):
    assert "If it is an id" in read(beside_a_measurement("who", range(5, 50, 3))).notes[0]


def test_options_choose_the_columns(read):
    text = "id,x,y\n1,2,3\n4,5,6\n"
    assert values(read(text, columns=["y", "id"])) == [[3, 1], [6, 4]]
    assert values(read(text, drop="X")) == [[3], [6]]
    assert values(read("1,2\n3,4\n", drop=[1])) == [[2], [4]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": ["incme"]}, "did you mean 'income'"),
        ({"columns": ["name"]}, "'name' holds no numbers"),
        ({"columns": ["age"], "label": "age"}, "also in `label`"),
    ],
)
def test_wrong_columns_are_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


def test_repeated_headings_stay_apart(read):
    assert read("x,x\n1,2\n").dataset.feature_names == ("x", "x (column 2)")
    assert read("x,,2\n5,6,7\n", header=True).dataset.feature_names == ("x", "column 2", "2")


def test_classes_are_kept_as_written(read):
    classes = ["NA", "007", "7", "null", "Aa", "AA", "AaBb", "aabb"]
    assert read(beside_a_measurement("c", classes), label="c").dataset.classes.tolist() == classes


def test_spellings_of_a_word_are_one_class(read):
    file = read(beside_a_measurement("c", ["café", " cafe\u0301 ", "Café.", "bar"]), label="c")
    assert file.dataset.n_classes == 2
    assert file.notes == ["Took 'Café.' and 'café' for one class."]


@pytest.mark.parametrize("cell", ["n/a", "NaN", "inf", "1e999", "12O", "1.2.3", "#DIV/0!", "12²"])
def test_a_cell_that_is_no_number_is_named(read, cell):
    text = f'Title\n\nnote,x\n"two\nlines",1\n\nb,{cell}\nc,3\n'
    with pytest.raises(InputError, match=re.escape(f"line 7, column 'x': '{cell}'")):
        read(text)


def test_missing_values_are_dropped_or_imputed_on_request(read):
    text = "x,y,c\n1,10,a\n,20,b\n2,30,a\n9,40,b\n"
    with pytest.raises(InputError, match="line 3, column 'x': the cell is empty"):
        read(text)
    dropped, imputed = (read(text, label="c", missing=way) for way in ("drop", "impute"))
    assert values(dropped) == [[1, 10], [2, 30], [9, 40]]
    assert dropped.dataset.classes.tolist() == ["a", "a", "b"]
    assert values(imputed)[1] == [2, 20]
    assert "line 3" in dropped.notes[0] and "line 3" in imputed.notes[0]


def test_a_row_without_a_class(read):
    with pytest.raises(InputError, match="line 3, column 'c': the class is empty"):
        read("x,c\n1,a\n2,\n", label="c")
    assert values(read("x,c\n1,a\n2,\n", label="c", missing="drop")) == [[1]]


def test_a_record_named_total_is_no_row_of_totals(read):
    assert len(values(read("firm,x\nShell,5\nBP,4\nTotal,3\n"))) == 3
    assert len(values(read("1,1\n" * 5 + "5,5\n"))) == 6
    assert len(values(read("c,x\naverage,2\nlow,1\nhigh,3\naverage,2\n"))) == 4


@pytest.mark.parametrize("last", ["Average,3,30", "Yhteensä,15,150"])
def test_a_summary_row_is_known_by_its_arithmetic(read, last):
    file = read(f"c,x,y\na,1,10\nb,2,20\nc,3,30\nd,4,40\ne,5,50\n{last}\n")
    assert len(values(file)) == 5
    assert "totals" in file.notes[0]


def test_a_total_at_the_top_or_under_a_longer_name_is_no_record(read):
    head, body = "c,x\n", "a,1\nb,13\nc,9\n"
    assert values(read(f"{head}Total,23\n{body}")) == [[1], [13], [9]]
    assert values(read(f"{head}{body}Total sales,23\n")) == [[1], [13], [9]]
    assert len(values(read(f"{head}Total,5\n{body}"))) == 4


def test_several_summary_rows_are_all_set_aside(read):
    file = read("c,x,y\na,1,10\nb,2,20\nc,6,30\nTotal,9,60\nAverage,3,20\nMax,6,30\n")
    assert values(file) == [[1, 10], [2, 20], [6, 30]]
    assert "3 rows of totals" in file.notes[0]


@pytest.mark.parametrize("options", [{}, {"drop": ["c"]}])
def test_subtotals_are_known_by_their_arithmetic(read, options):
    text = "c,x,y\nN,1,10\nN,2,25\nN Total,3,35\nS,4,30\nS,7,5\nS Total,11,35\nGrand Total,14,70\n"
    file = read(text, **options)
    assert values(file) == [[1, 10], [2, 25], [4, 30], [7, 5]]
    assert "2 rows of subtotals. The first is line 4" in file.notes[0]
    firms = "c,x,y\nBP,1,10\nTotal Gas,3,35\nEni,4,30\nTotal Oil,9,31\n"
    assert len(values(read(firms, **options))) == 4


@pytest.mark.parametrize("dashes", ["-,-,-", ",[-],[-]", "----,---,---"])
def test_a_row_of_dashes_below_the_header_is_no_record(read, dashes):
    file = read(f"c,x,y\n{dashes}\na,1,10\nb,2,20\n")
    assert values(file) == [[1, 10], [2, 20]]
    assert "units" in file.notes[0]


def test_a_record_with_dashes_for_its_numbers_is_named(read):
    with pytest.raises(InputError, match="line 2, column 'x': '-'"):
        read("c,x,y\nAnn,-,-\na,1,10\nb,2,20\n")
