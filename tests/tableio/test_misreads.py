"""Tables that would give a result, but a wrong one, if they were taken at face value."""

import numpy as np
import pandas as pd
import pytest

from clusterbench.errors import InputError
from tests.tableio.samples import saved, values

POINTS = np.random.default_rng(0).normal(5, 1, (30, 3)).round(2)
FRAME = pd.DataFrame(POINTS, columns=list("abc"))
SHOPS = FRAME.set_axis(pd.Index([f"s{i}" for i in range(30)], name="shop"))
CLASSES = [1, 2, 3] * 10
REPEATING = [*range(10)] * 3
SHUFFLED = [i * 37 % 1000 for i in range(30)]


def with_columns(names, *columns):
    """`FRAME` as CSV, after some leading columns."""
    frame = pd.concat([*map(pd.Series, columns), FRAME], axis=1)
    return frame.to_csv(index=False, header=[*names, *FRAME])


def arff(attributes, rows):
    head = "".join(f"@attribute {attribute}\n" for attribute in attributes)
    return f"@relation t\n{head}@data\n{rows}"


@pytest.mark.parametrize(
    "names",
    [
        [""],
        ["index"],
        ["", ""],
        ["", "Unnamed: 0.1", "Unnamed: 0"],
        ["Unnamed: 0", "Unnamed: 1"],
        ["level_0", "index"],
        ["", "X.1", "X"],
        ["...1", "...2"],
    ],
    ids=str,
)
@pytest.mark.parametrize("index", [REPEATING, SHUFFLED], ids=["repeating", "shuffled"])
def test_a_saved_index_is_no_feature(read, names, index):
    assert values(read(with_columns(names, *[index] * len(names)))) == POINTS.tolist()


def test_an_index_of_fractions_is_no_feature(read):
    assert values(read(FRAME.set_axis(np.arange(30) / 10).to_csv())) == POINTS.tolist()


def test_coordinates_beside_an_index_are_features(read):
    file = read(with_columns(["", "X", "Y"], SHUFFLED, range(30), REPEATING))
    assert file.dataset.feature_names == ("X", "Y", "a", "b", "c")


@pytest.mark.parametrize("name", ["class", "Label", "target", "class_label"])
@pytest.mark.parametrize("cells", [CLASSES, [1.0, 2.0, 3.0] * 10, list("uvw") * 10])
def test_a_few_values_under_a_name_like_class_are_the_classes(read, name, cells):
    file = read(with_columns([name], cells))
    assert (values(file), file.dataset.n_classes) == (POINTS.tolist(), 3)
    assert "holds the classes" in file.left_out[name]


def test_the_options_overrule_a_guess_at_the_classes(read):
    text = with_columns(["class", "kind"], CLASSES, list("uv") * 15)
    assert read(text, drop="class").dataset.classes is None
    assert read(text, columns=["class", "a"]).dataset.feature_names == ("class", "a")
    file = read(text, label="kind")
    assert (values(file), file.dataset.n_classes) == (POINTS.tolist(), 2)


def test_of_two_columns_like_classes_neither_is_chosen(read):
    file = read(with_columns(["class", "label"], CLASSES, CLASSES))
    assert (values(file), file.dataset.classes) == (POINTS.tolist(), None)


@pytest.mark.parametrize("missing", ["refuse", "drop", "impute"])
@pytest.mark.parametrize("gap", ["", "?", "NA"])
def test_a_guess_at_the_classes_costs_no_record(read, gap, missing):
    file = read(with_columns(["class"], [*CLASSES[:29], gap]), missing=missing)
    assert (values(file), file.dataset.classes) == (POINTS.tolist(), None)
    assert "line 31 has none" in file.left_out["class"]


def test_spellings_of_a_whole_number_are_one_class(read):
    file = read("a,y\n0.1,1\n0.2,1.0\n9.1,2.00\n9.2,2\n9.3,2.5\n", label="y")
    assert file.dataset.classes.tolist() == ["1", "1", "2.00", "2.00", "2.5"]


def test_the_last_nominal_attribute_holds_the_classes(read):
    text = arff(["sex {1,2}", "a real", "kind {low,Low}"], "1,0.5,low\n1,1.5,Low\n2,2.5,low\n")
    file = read(text, "a.arff")
    assert file.dataset.classes.tolist() == ["low", "Low", "low"]
    assert "last nominal attribute" in file.left_out["kind"]
    assert file.dataset.feature_names == ("a",)


def test_a_question_mark_is_no_class(read):
    text = arff(["a real", "kind {u,v}"], "0.1,u\n0.3,?\n9.1,v\n")
    with pytest.raises(InputError, match="line 6, column 'kind': the class is unknown"):
        read(text, "a.arff", label="kind")
    assert read(text, "a.arff", label="kind", missing="drop").dataset.n_classes == 2


@pytest.mark.parametrize("separator", [",", " , ", " ", "\t"])
def test_arff_values_are_read_as_weka_reads_them(read, separator):
    spellings = {
        "'u 1'": "u 1",
        '"u 1"': "u 1",
        "v % a comment, with 'quotes": "v",
        "'v'% another": "v",
        r"'it\'s'": "it's",
        '"it\'s"': "it's",
        r"'5\%, or 5%'": "5%, or 5%",
        r"'u\t1'": "u 1",
    }
    rows = "".join(f"{i}.5{separator}{cell}\n" for i, cell in enumerate(spellings))
    data = read(arff([r"'a\'s' real", "kind {v}"], rows), "a.arff").dataset
    assert data.classes.tolist() == list(spellings.values())
    assert data.feature_names == ("a's",)


def test_arff_is_known_without_its_suffix_and_its_numbers_are_numbers(read):
    rows = "00202,20240131,45306\n00043,20240201,45325\n00280,20231130,45300\n"
    file = read("% about\n\n" + arff(["a real", "b integer", "date numeric"], rows), "a.txt")
    assert values(file)[0] == [202, 20240131, 45306]


def test_parquet_columns_are_what_pandas_declared(read):
    frame = FRAME.assign(
        region=pd.Categorical(CLASSES),
        month=pd.period_range("2020-01", periods=3, freq="M").repeat(10),
        code=list("123") * 10,
    ).set_axis(pd.Index(np.arange(30) / 7, name="depth"))
    file = read(saved(frame.to_parquet))
    assert values(file) == POINTS.tolist()
    assert {
        name: why.removeprefix("it is declared as ") for name, why in file.left_out.items()
    } == {
        "region": "categories",
        "month": "dates or times",
        "code": "text",
        "depth": "the index",
    }


@pytest.mark.parametrize("separator", " ,")
@pytest.mark.parametrize(
    ("size", "width"), [("30 2", 2), ("2 30", 2), ("30 3", 3), ("30", 3), ("30", 1), ("30 3 5", 3)]
)
def test_a_first_line_with_the_size_is_no_record(read, size, width, separator):
    rows = pd.DataFrame(POINTS[:, :width]).to_csv(sep=separator, index=False, header=False)
    file = read(f"{size.replace(' ', separator)}\n{rows}\n")
    assert values(file) == POINTS[:, :width].tolist()
    assert "size of the table" in file.notes[0]


@pytest.mark.parametrize(("first", "header"), [("29 2", None), ("30 7", None), ("30 2", False)])
def test_other_first_lines_are_records(read, first, header):
    assert len(values(read(f"{first}\n" + "1.5 2.5\n" * 30, header=header))) == 31


@pytest.mark.parametrize(
    ("how", "name"), [("mean", "All"), ("median", "All"), ("sum", "All"), ("sum", "Grand Total")]
)
def test_a_pivots_margins_are_no_record_and_no_feature(read, how, name):
    long = SHOPS.melt(ignore_index=False).reset_index()
    pivot = long.pivot_table("value", "shop", "variable", how, margins=True, margins_name=name)
    assert values(read(pivot.to_csv())) == SHOPS.sort_index().to_numpy().tolist()
    rearranged = pivot.reset_index().iloc[:, ::-1].rename(columns=str.upper)
    assert read(rearranged.to_csv(index=False)).dataset.features.shape == POINTS.shape


def test_a_measured_total_is_no_margin(read):
    file = read("item,n,price,Total\na,2,1.5,3\nb,3,2.5,7.5\nTotal,5,,10.5\n")
    assert values(file) == [[2, 1.5, 3], [3, 2.5, 7.5]]


@pytest.mark.parametrize("missing", ["refuse", "impute"])
@pytest.mark.parametrize(
    "head",
    [
        'id,Q1,Q2,Q3\nID,1. Fast?,Good?,Cheap?\n"{""a"":1}","{""a"":2}","{""a"":3}","{""a"":4}"\n',
        ",spend,spend,visits\n,mean,max,mean\nshop,,,\n",
        ",spend,spend,visits\n,low,high,all\nshop,,,\n",
        "what,spend,spend,visits\nyear,2019,2020,2019\nshop,,,\n",
        ",spend,spend,visits\n,2019,2020,2019\n",
        "shop,a,b,c\n,EUR,kg,m\n---,---,---,---\n",
    ],
)
def test_further_header_rows_are_no_records(read, head, missing):
    assert values(read(head + SHOPS.to_csv(header=False), missing=missing)) == POINTS.tolist()


@pytest.mark.parametrize("separator", ",; ")
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize(
    "foot",
    [
        "Notes\nRounded\nDraft\n",
        "\nConfidential\nExported by our shop system\n",
        "Source: survey, 2024\nPrices are net, rounded, in euros, and final, we hope\n",
        "* see the appendix\n" * 12,
    ],
)
def test_notes_at_the_foot_are_no_records(read, foot, index, separator):
    file = read(SHOPS.to_csv(sep=separator, index=index) + foot, missing="impute")
    assert values(file) == POINTS.tolist()
    assert "notes at the foot" in file.notes[0]


def test_records_with_long_names_are_no_notes(read):
    with pytest.raises(InputError, match="line 4, column 'y'"):
        read("film,x,y\nUp,1,2\nJaws,3,4\nStar Wars: A New Hope,5,\n")
    words = ",".join(["a few more words"] * 60)
    assert len(values(read("".join(f"{words},{i}.5\n" for i in range(5))))) == 5


def test_a_record_without_numbers_is_not_imputed(read):
    file = read("name,a,b\np,1,2\nq,,\nr,3,\ns,5,6\n", missing="impute")
    assert values(file) == [[1, 2], [3, 4], [5, 6]]
    assert file.clustered.tolist() == [True, False, True, True]
    assert "line 3" in file.notes[0] and "1 cell" in file.notes[1]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("NAME : t\nEDGE_WEIGHT_SECTION\n0 1\n1 0\nEOF\n", "TSPLIB"),
        ("VQ PARTITIONING 2.0\n2\n2\n---\n1\n2\n", "SIPU"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1.5\n", "Matrix Market"),
        ('{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', "JSON"),
        (b"MATLAB 7.3 MAT-file\0\xff", "MATLAB 7.3"),
        ("# Created by Octave 8\n# name: X\n# type: matrix\n1 2\n", "Octave"),
        (b"\x89HDF\r\n", "HDF5"),
        (b"\x80\x04K\x01.", "pickle"),
        (b"1 2\nthe " + np.float32([1, 2]).tobytes(), "binary word2vec"),
        (b"BZh91AY&SY", "bzip2"),
    ],
    ids=range(10),
)
def test_other_formats_are_refused_by_name(read, content, name):
    with pytest.raises(InputError, match=f"{name}.* not supported"):
        read(content)


def test_times_are_not_taken_for_libsvm(read):
    assert values(read("1.5 10:30\n2.5 9:05\n")) == [[1.5], [2.5]]


@pytest.mark.parametrize("n_before", [2, 500])
def test_the_limit_of_a_cell_holds_in_every_row(read, n_before):
    head = "x,note\n" + "1.5,a\n" * n_before
    assert len(values(read(f"{head}2.5,{'é' * 131_072}\n"))) == n_before + 1
    with pytest.raises(InputError, match=f"line {n_before + 2}: .*too long"):
        read(f"{head}2.5,{'a' * 131_073}\n")


def test_an_index_that_was_moved_to_the_right_is_left_out(read):
    file = read("a,b,\n" + "".join(f"{row}.5,{row % 7}.5,{row % 10}\n" for row in range(30)))
    assert file.dataset.feature_names == ("a", "b")


def test_the_name_of_an_index_is_a_heading_in_any_column(read):
    file = read("a,a,b,b,\nmin,max,min,max,\n,,,,shop\n1.5,2,3,4,s0\n5.5,6,7,8,s1\n")
    assert values(file) == [[1.5, 2, 3, 4], [5.5, 6, 7, 8]]
