import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clusterbench
from clusterbench.algorithms.builtin import BUILTINS, SHORT_NAMES
from clusterbench.cli.assign import assign
from clusterbench.segments import regions
from clusterbench.segments.options import AssignOptions

SAVED = Path(__file__).parent / "saved_models"


def shop(n=120, seed=0):
    rng, is_large = np.random.default_rng(seed), np.arange(n) % 3 == 0
    return pd.DataFrame(
        {
            "spend": rng.lognormal(3 + 3 * is_large, 0.6).round(2),
            "age": rng.normal(30 + 25 * is_large, 4).round(),
            "plan": np.where(is_large, rng.choice(["pro", "2"], n), "basic"),
        }
    )


@pytest.fixture
def saved(project):
    shop().to_csv("may.csv", index=False)
    project("cluster", "may.csv", "-k", 2, "--categories", "--save", "m.json", "-o", "may-out.csv")

    def run(text, *options, status=0):
        project.write("new.csv", text)
        return project("assign", "m.json", "new.csv", "-o", "out.csv", *options, status=status)

    return run


def clusters(path="out.csv"):
    return pd.read_csv(path, dtype={"cluster": "Int64"})["cluster"].tolist()


def test_the_training_file_gets_the_same_output(project, saved):
    printed = saved(project.read("may.csv")).stdout
    assert project.read("out.csv") == project.read("may-out.csv")
    assert "120 of 120 rows" in printed and "Unlike" not in printed


@pytest.mark.filterwarnings("ignore:Un", "ignore:Wild")
@pytest.mark.parametrize("algorithm", [*BUILTINS, *SHORT_NAMES])
def test_every_algorithm_gives_its_clusters_back(project, algorithm):
    frame = shop().assign(noise=np.random.default_rng(1).integers(0, 5, 120))
    frame.loc[0, "age"], frame.loc[1, "age"], frame.loc[2, "spend"] = 99999, 400, np.nan
    frame.loc[3, "plan"] = None
    options = {"categories": True, "missing": "impute", "save": "m.json"}
    segments = clusterbench.cluster(frame, 5, algorithm=algorithm, **options)
    assert clusterbench.load_model("m.json").assign(frame).equals(segments.labels)


@pytest.mark.parametrize("scale", ["none", "minmax", "standard", "l2"])
def test_every_scale_gives_its_clusters_back_despite_ties(scale):
    grid = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (300, 2)) + 1e9 * (scale != "l2"))
    segments = clusterbench.cluster(grid, 6, scale=scale, algorithm="kmeans")
    assert segments.assign(grid).equals(segments.labels)


def test_new_rows_follow_shapes_that_have_no_centres():
    def rings(start):
        angles, radii = np.arange(200) / 10 + start, np.tile([1, 5, 5, 5], 50)
        return pd.DataFrame({"a": radii * np.cos(angles), "b": radii * np.sin(angles)})

    segments = clusterbench.cluster(rings(0), 2, algorithm="single")
    assert segments.assign(rings(0.01)).tolist() == [2, 1, 1, 1] * 50


def test_a_model_of_too_many_rows_is_refused_before_fitting(project, monkeypatch):
    monkeypatch.setattr(regions, "MOST_STORED_NUMBERS", 100)
    project.write("mine.py", "class Mine:\n def fit_predict(self, X):\n  open('fitted', 'w')\n")
    with pytest.raises(ValueError, match="no limit for split-merge") as refusal:
        clusterbench.cluster(shop(), 2, algorithm="mine.py:Mine", save="m.json")
    assert not Path("fitted").exists()
    for name in str(refusal.value).split("no limit for ")[1].replace(" and", ",").split(", "):
        clusterbench.cluster(shop(), 2, algorithm=name, save="m.json")


def test_equal_rows_in_different_clusters_are_reported(project):
    project.write("mine.py", "class Mine:\n def fit_predict(self, X):\n  return [0, 1, 1]\n")
    project.write("a.csv", "value\n1\n1\n5\n")
    with pytest.warns(match="gives 1 row the cluster of an equal one"):
        clusterbench.cluster("a.csv", 2, scale="none", algorithm="mine.py:Mine", save="m.json")


@pytest.mark.parametrize(
    "text",
    [
        "PLAN,note,age,spend\n2,x,55,400\n",
        "spend;age;plan\n400,5;55;2.0\n",
        "spend,age,plan\n400,55,Pro\n",
    ],
)
def test_one_row_matches_by_name_and_the_model_knows_the_kinds(saved, text):
    assert "Un" not in saved(text).stdout
    assert pd.read_csv("out.csv", sep=None, engine="python")["cluster"].tolist() == [2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("spend,plan\n1,pro\n", "new.csv: lacks 1 column that the model needs: 'age'"),
        ("spend,age,plan\n1,,pro\n", "line 2, column 'age': the cell is empty"),
        ("spend,age,plan,age\n1,2,pro,3\n", "more than one column 'age'"),
        ("spend,age,plan\n1,old,pro\n2,young,pro\n", "'age' should hold numbers, but has 'old'"),
    ],
)
def test_bad_tables_are_refused_and_nothing_is_written(saved, text, message):
    assert message in saved(text, status=2).stderr
    assert not Path("out.csv").exists()


def test_missing_cells_follow_the_training():
    new = pd.DataFrame({"spend": [np.nan, 400, 500], "age": [42, 55, 56]})
    trained = shop().drop(columns="plan")
    assert clusterbench.cluster(trained, 2, missing="impute").assign(new).tolist() == [1, 2, 2]
    dropping = clusterbench.cluster(trained, 2, missing="drop")
    assert dropping.assign(new).tolist() == [pd.NA, 2, 2]
    assert dropping.assign(new, missing="impute").tolist() == [1, 2, 2]


def test_unseen_categories_and_unlike_rows_are_reported(saved):
    text = "spend,age,plan\n20,30,basic\n20,30,gold\n20,95,basic\n400,1e300,pro\n"
    printed = saved(text).stdout
    assert "Unseen in column 'plan': 'gold', in 1 row. The first is line 3." in printed
    assert "line 4, line 5). Put in the nearest; see --unlike." in printed
    assert "Wild in column 'age': 1e+300 (line 5)" in printed
    assert clusters()[:2] == [1, 1] and clusters()[3] == 2
    saved(text, "--unlike", "blank")
    assert clusters()[2:] == [pd.NA] * 2


def test_python_warns_and_keeps_the_frames_index():
    segments = clusterbench.cluster(shop(), 2)
    new = pd.DataFrame({"age": [30, 95], "spend": [20, 20]}, index=["a", "b"])
    with pytest.warns(match=r"Unlike any segment: 1 row \(row 2\)"):
        assert segments.assign(new).index.tolist() == ["a", "b"]


def test_columns_without_names_must_keep_their_positions(project):
    values = shop()[["spend", "age"]].to_numpy()
    np.savetxt("a.txt", values)
    segments = clusterbench.cluster("a.txt", 2)
    np.save("a.npy", values)
    assert segments.assign("a.npy").equals(segments.labels)
    np.save("b.npy", np.c_[np.ones(120), values])
    for moved in "b.npy", pd.DataFrame(np.load("b.npy")):
        with pytest.raises(ValueError, match="by their positions"):
            segments.assign(moved)


def test_vectors_and_sparse_files(project):
    vectors = np.random.default_rng(0).normal(np.tile([[0], [5]], (10, 4)))
    segments = clusterbench.cluster(frame := pd.DataFrame({"v": list(vectors)}), 2)
    assert segments.assign(frame).equals(segments.labels)
    with pytest.raises(ValueError, match="longer than the model's"):
        segments.assign(pd.DataFrame({"v": [np.zeros(5)]}))
    project.write("a.libsvm", "1 1:1 2:1\n1 1:1.2 2:1\n1 1:1 2:1.1\n2 3:1\n2 3:1.2\n")
    project.write("b.libsvm", "1 1:1.1 2:1\n")
    assert clusterbench.cluster("a.libsvm", 2).assign("b.libsvm").tolist() == [1]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:300], "is a damaged model: EOF"),
        (lambda text: "spend,age\n1,2\n", "is not a model"),
        (lambda text: "[1]", "is not a model"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "upgrade clusterbench"),
        (lambda text: text.replace('"centre": [', '"centre": [1,', 1), "should have 5 numbers"),
        (lambda text: text.replace('"spread": ', '"spread": -', 1), "spread: Input should be"),
        (lambda text: text.replace('"centre": [', '"centre": [NaN,', 1), "finite number"),
    ],
)
def test_a_bad_model_is_refused_by_its_cause(project, saved, damage, message):
    project.write("m.json", damage(project.read("m.json")))
    printed = saved("spend,age,plan\n1,2,pro\n", status=2).stderr
    assert printed.startswith("Error: m.json: ") and message in printed


def test_neither_inputs_nor_unrelated_files_are_replaced(project, saved):
    project.write("mine.csv", "mine")
    project.write("mine.json", "{}")
    Path("link.csv").symlink_to("m.json")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for options in ["may.csv"], ["mine.csv"], ["link.csv", "--overwrite"]:
        project("assign", "m.json", "may.csv", "-o", *options, status=2)
    project("cluster", "may.csv", "-k", 2, "--save", "mine.json", status=2)
    with pytest.raises(ValueError, match="overwrite=True"):
        clusterbench.load_model("m.json").save("mine.json")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("nearest", ["centre", "row"])
def test_models_of_version_1_still_assign_as_they_did(project, nearest):
    """Never save these files again: they stand for the models that users have."""
    path = SAVED / f"version-1-{nearest}.json"
    assert json.loads(path.read_text())["nearest"] == nearest
    project("assign", path, SAVED / "rows.csv", "-o", "out.csv")
    assert clusters() == pd.read_csv(SAVED / "rows.csv", dtype={nearest: "Int64"})[nearest].tolist()


def test_the_options_match_the_librarys():
    names = {option.name for option in assign.params}
    assert names == {"model_file", "file", *AssignOptions.model_fields}
