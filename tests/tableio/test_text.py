import gzip

import numpy as np
import pandas as pd
import pytest

from clusterbench.datasets.userfile import read_file
from clusterbench.errors import InputError
from clusterbench.tableio.options import ReadOptions
from tests.tableio.samples import CLEAN, VALUES, values

GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\xa0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "currency": CLEAN.replace("1234.5", '"$1,234.50"').replace("-61.5", "($61.50)"),
    "typographic minus": CLEAN.replace("-", "−"),
    "trailing minus": CLEAN.replace("-61.5", "61.5-"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "space after commas": CLEAN.replace(",", ", "),
    "title": "Customers, 2024\n\n" + CLEAN,
    "padded title": "Customers,,\nRows,3,\n,,\n" + CLEAN,
    "comments": "# made by hand, with care, in May\n" + CLEAN + "# the end\n",
    "groups above the names": ",money,money\n" + CLEAN,
    "units below the names": CLEAN.replace("age\n", "age\n,EUR,years\n"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "line of spaces": CLEAN.replace("Ann", "  \nAnn"),
    "totals": CLEAN + "Total,2153.25,108\n\nSource: our shop\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the data": CLEAN.replace("\n", ",\n").replace("age,", "age"),
    "separator line": "sep=;\n" + GERMAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "line break in a cell": CLEAN.replace("Ann", '"Ann\nLee"'),
    "inch mark": CLEAN.replace("Ann", 'Ann 5"'),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    file = read(SAVED_AS[way], label="name")
    assert values(file) == VALUES
    assert file.dataset.feature_names == ("income", "age")
    assert file.dataset.classes[:2].tolist() == ["Zoë", "José"]
    assert file.dataset.source == "table.csv"
    assert list(file.left_out) == ["name"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,5\n2,7\n", [[1, 5], [2, 7]]),
        ("1,2,3\n4.5,5.5,6.5\n", [[1, 2, 3], [4.5, 5.5, 6.5]]),
        ("a,1.5\nb,2.5\n", [[1.5], [2.5]]),
        ("1,5;2,5\n3,5;4,5\n", [[1.5, 2.5], [3.5, 4.5]]),
        ("1,5 2,5\n3,5 4,5\n", [[1.5, 2.5], [3.5, 4.5]]),
        ("1\t\t2\n3\t4\n5\t6", [[1, 2], [3, 4], [5, 6]]),
        ("My readings\n1,5\n2,7.5\n", [[1, 5], [2, 7.5]]),
        ("7\n", [[7]]),
    ],
)
def test_no_row_is_lost_without_a_header(read, text, expected):
    assert values(read(text)) == expected


@pytest.mark.parametrize("first", ["n/a,n/a", ",2", "1.x,2", "?,?"])
def test_a_faulty_first_row_is_not_taken_for_a_header(read, first):
    with pytest.raises(InputError, match="line 1, column '1'"):
        read(f"{first}\n3,4\n5,6\n7,8\n")


@pytest.mark.parametrize("header", ["0,1", "2019,2020", "400nm,410nm", "# x,y"])
def test_headers_that_look_like_data(read, header):
    assert values(read(header + "\n" + "0.5,1.5\n" * 20)) == [[0.5, 1.5]] * 20


def test_the_header_option_overrides_the_detection(read):
    assert read("10,20\n3,4\n", header=True).dataset.feature_names == ("10", "20")
    assert len(values(read("0,1\n" + "0.5,1.5\n" * 20, header=False))) == 21


@pytest.mark.parametrize("cells", ["1\n2\n3.5", "1\n2\n3,5", "1\n\n2\n3.5"])
def test_one_column_headed_value(read, cells):
    file = read(f"value\n{cells}\n")
    assert (file.dataset.feature_names, values(file)) == (("value",), [[1], [2], [3.5]])


@pytest.mark.parametrize("last", ["1.5", "1,5"])
def test_a_late_fraction_is_kept(read, last):
    assert values(read("x;y\n" + "3;4\n" * 30_000 + f"{last};4\n"))[-1] == [1.5, 4]


@pytest.mark.parametrize("text", ['x,y\n"1,234",5\n', "x;y\n1.234;5\n", "x;y\n1,234;5\n"])
def test_an_ambiguous_mark_is_asked_about(read, text):
    with pytest.raises(InputError, match=r"line 2, column 'x': '1.234' is ambiguous.*`decimal`"):
        read(text)
    assert {values(read(text, decimal=mark))[0][0] for mark in ".,"} == {1.234, 1234}


def test_a_fraction_among_percentages_is_asked_about(read):
    assert values(read("x,y\n12%,5\n0.5%,6\n0,7\n")) == [[12, 5], [0.5, 6], [0, 7]]
    with pytest.raises(InputError, match=r"line 3, column 'x': '0.13' is ambiguous.*percentages"):
        read("x,y\n12%,5\n0.13,6\n")


def test_another_column_settles_the_mark(read):
    assert values(read("x;y\n1.234;0,5\n")) == [[1234, 0.5]]
    assert values(read("x;y\n1.234;0.5\n")) == [[1.234, 0.5]]


@pytest.mark.parametrize("name", ["°C", "€5", "é", "搐法"])
def test_short_utf8_is_not_taken_for_windows_1252(read, name):
    assert read("n,x,y\n" + f"{name};1,1,2\n" * 3, label="n").dataset.classes[0] == f"{name};1"


def test_the_encoding_option(read):
    raw = "вес\n1.5\n".encode("cp1251")
    assert read(raw, encoding="cp1251").dataset.feature_names == ("вес",)
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(InputError, match=f"encoding '{wrong}'"):
            read(raw, encoding=wrong)


@pytest.mark.parametrize("n_before", [2, 500])
@pytest.mark.parametrize(
    ("line", "message"), [("1,2,a,b", "has 4 cell"), ('1,2,"a', "a quotation mark is not closed")]
)
def test_a_broken_line_is_named(read, n_before, line, message):
    with pytest.raises(InputError, match=f"line {n_before + 2}:? {message}"):
        read("x,y,z\n" + "1,2,a\n" * n_before + line + "\n" + "1,2,a\n" * 5)


@pytest.mark.parametrize("separator", [",", ", ", "   "])
def test_two_stray_quotation_marks_swallow_no_rows(read, separator):
    text = 'x,y,z\n1,2,a\n3,4,"b\n5,6,c\n7,8,"d\n'.replace(",", separator)
    with pytest.raises(InputError, match="line 3: a quotation mark is not closed"):
        read(text)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_rows_of_other_widths_keep_their_order_and_their_lines(read, newline):
    text = 'Title\n\nx,y,note\n1,2,"a\nb"\n3,4\n \n5,6,"c\n\nd",,\n7,8,e\n9,10,f\n11,12,g\n'
    file = read(text.replace("\n", newline))
    assert values(file) == np.arange(1, 13).reshape(6, 2).tolist()
    assert [file.table.place(row) for row in range(4)] == [f"line {n}" for n in (4, 6, 8, 11)]
    assert file.table.columns[2].to_pylist()[:2] == [f"a{newline}b", ""]


def test_a_row_of_every_width(read):
    rows = [",".join(["1.5"] * width) for width in range(1, 201)]
    with pytest.raises(InputError, match="line 101 has 101 cells, but the table has 100 columns"):
        read("\n".join(rows), header=False)


@pytest.mark.parametrize("separator", [", ", "  "])
def test_spaces_within_quotes_are_no_padding(read, separator):
    file = read('x,y,note\n1,2," a;  b \n c"\n3,4,d\n'.replace(",", separator).replace(";", ","))
    assert file.table.columns[2].to_pylist() == [" a,  b \n c", "d"]


@pytest.mark.parametrize(
    ("text", "message"), [("", "is empty"), ("x,y\n", "no rows"), ("a,b\nc,d\n", "no column of")]
)
def test_nothing_to_cluster(read, text, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(text)


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: cannot be read"):
        read_file(tmp_path / "absent.csv", ReadOptions())


@pytest.mark.parametrize(
    ("name", "label", "shape", "n_classes"),
    [
        ("iris/iris.data", "5", (150, 4), 3),
        ("iris/bezdekIris.data", "5", (150, 4), 3),
        ("wine/wine.data", "1", (178, 13), 3),
        ("seeds/seeds_dataset.txt", "8", (210, 7), 3),
        ("letter/letter-recognition.data", "1", (20_000, 16), 26),
        ("wholesale/Wholesale customers data.csv", "Region", (440, 7), 3),
        ("anuran/Frogs_MFCCs.csv", "Species", (7195, 22), 10),
        ("soybean-small/soybean-small.data", "36", (47, 35), 4),
        ("segment/segment.dat", "20", (2310, 19), 7),
        ("segment/segmentation.data", "1", (210, 19), 7),
        ("segment/segmentation.test", "1", (2100, 19), 7),
    ],
)
def test_uci_files_read_as_they_are(data_dir, name, label, shape, n_classes):
    data = read_file(data_dir / "uci" / name, ReadOptions(label=label)).dataset
    assert (data.features.shape, data.n_classes) == (shape, n_classes)


def test_sipu_files_read_as_numpy_reads_them(data_dir):
    paths = sorted(data_dir.glob("sipu/*.data.gz"))
    if not paths:
        pytest.skip("needs the SIPU files")
    for path in paths:
        assert np.array_equal(read_file(path, ReadOptions()).dataset.features, np.loadtxt(path))


def test_aligned_names_may_have_spaces(read):
    file = read("sepal length  sepal width\n1.5  2.5\n3.5  4.5\n")
    assert file.dataset.feature_names == ("sepal length", "sepal width")


def test_decimal_commas_between_commas_are_refused(read):
    with pytest.raises(InputError, match="line 1 has 2 names, but the rows below have 4 cells"):
        read("x,y\n1,5,2,5\n3,5,4,5\n")


@pytest.mark.parametrize("index", [False, True])
def test_whole_numbers_saved_by_pandas(read, index):
    table = np.random.default_rng(0).integers(0, 99, (30, 3))
    assert values(read(pd.DataFrame(table).to_csv(index=index))) == table.tolist()


@pytest.mark.parametrize("mark", ",.")
def test_a_price_without_cents_is_not_negative(read, mark):
    text = "c;price\na;13,-\nb;9,50\nc;2,50-\n".replace(",", mark)
    assert values(read(text)) == [[13], [9.5], [-2.5]]
