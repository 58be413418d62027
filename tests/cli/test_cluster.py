import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from clusterbench.cli.cluster import cluster
from clusterbench.segments.options import ClusterOptions
from clusterbench.segments.recipe import Scale
from clusterbench.segments.sample import DEFAULT_MAX_K
from clusterbench.tableio.options import ReadOptions

SHOP = """\
id,name,age,spend,kind
007,"Li, A.",20,100.0,NA
008,Bo,60,900,b
009,Cy,22,110,NA
010,Di,62,910.50,b
011,Ed,21,120,NA
"""


@pytest.fixture
def shop(project):
    project.write("shop.csv", SHOP)
    return lambda *options, status=0: project("cluster", "shop.csv", *options, status=status)


def save(features):
    np.savetxt("data.csv", features, delimiter=",")
    return "data.csv"


def test_writes_the_rows_as_they_were_with_their_clusters(project, shop):
    shop("-k", 2, "-o", "new/out.csv")
    rows = zip(SHOP.splitlines(), ["cluster", 1, 2, 1, 2, 1], strict=True)
    assert project.read("new/out.csv").splitlines() == [f"{row},{number}" for row, number in rows]


def test_accounts_for_the_columns_and_gives_profiles_in_their_own_units(shop):
    printed = shop("-k", 2, "--label", "KIND").stdout
    for line in [
        "Used: 'age', 'spend'.",
        "Left out 'id': its name says that it is an id.",
        "Left out 'name': it holds text",
        "Left out 'kind': it holds the classes",
        "Scaling: each column standardised",
        "Method: split-merge, k = 2",
        "Accuracy 1.0000, ARI 1.0000",
    ]:
        assert line in printed
    assert re.search(r"1 +3 +60.0% +0% +low age \(median 21\), low spend \(110", printed)
    assert re.search(r"age +21 +61 +22\n", printed) and "kind=b" in printed


def test_writes_a_report_and_a_workbook_that_can_be_clustered_again(project, shop):
    shop("-k", 2, "--report", "shop.html", "-o", "out.xlsx")
    assert "<h1>2 clusters in shop.csv</h1>" in project.read("shop.html")
    profiles = pd.read_excel("out.xlsx", "Cluster profiles", engine="calamine")
    assert profiles["age (median)"].tolist() == [21, 61, 22]
    assert "out.xlsx: 5 rows and 2 columns" in project("cluster", "out.xlsx", "-k", 2).stdout


def test_says_what_the_options_left_out(shop):
    printed = shop("-k", 2, "--columns", "age", "--drop", "name").stdout
    assert "'id', 'spend', 'kind': not named in --columns" in printed
    assert "'name': named in --drop" in printed


def test_points_out_a_column_that_may_hold_categories(project):
    file = save(np.c_[np.random.default_rng(0).normal(size=(30, 2)), [1, 2, 3] * 10])
    assert "whole numbers fill '3'." in project("cluster", file, "-k", 2).stdout
    assert "whole numbers" not in project("cluster", file, "-k", 2, "--label", 3).stdout


def test_a_dropped_row_stays_without_a_cluster(project, shop):
    project.edit("shop.csv", "22", "n/a")
    assert "line 4, column 'age'" in shop("-k", 2, status=2).stderr
    assert "4 of 5 rows" in shop("-k", 2, "--missing", "drop", "-o", "out.csv").stdout
    assert project.read("out.csv").splitlines()[3] == "009,Cy,n/a,110,NA,"


def test_scaling_decides_which_column_counts(project):
    rng = np.random.default_rng(0)
    file = save(np.c_[np.tile([0, 0.1], 50), rng.normal(0, 100, 100)])
    for options, splits_by_first in ([], True), (["--scale", "none"], False):
        project("cluster", file, "-k", 2, "-o", "out.csv", *options)
        assert (np.loadtxt("out.csv", delimiter=",")[:, 2] == [1, 2] * 50).all() == splits_by_first


def test_results_repeat_until_the_seed_changes(project):
    file, outputs = save(np.random.default_rng(0).random((300, 5))), []
    for options in [], [], ["--seed", 1]:
        project("cluster", file, "-k", 12, "-o", "out.csv", *options)
        outputs.append(project.read("out.csv"))
    assert outputs[0] == outputs[1] != outputs[2]


def test_auto_gives_the_candidates_and_its_choice(project):
    centres = np.repeat([[0, 0], [20, 0], [0, 20]], 30, axis=0)
    file = save(np.random.default_rng(0).normal(centres))
    printed = project("cluster", file, "-k", "auto", "--max-k", 6).stdout
    assert re.search(r"^ *3\* +natural +2 of 2 +1.00 +1.00 +33.3%$", printed, re.MULTILINE)
    assert "Chose k = 3" in printed


def test_auto_uses_every_column_though_only_a_price_has_gaps(project):
    rng = np.random.default_rng(0)
    measured = rng.normal(np.tile([[0], [2]], (300, 6)))
    file = save(np.c_[measured, rng.choice([9.99, 19.99, 29.99, 39.99, 49.99], 600)])
    printed = project("cluster", file, "-k", "auto", "--max-k", 10).stdout
    assert "Used: '1', '2', '3', '4', '5', '6', '7'." in printed and "Left out" not in printed


def test_the_readers_advice_names_the_flags(project, shop):
    project.write("shop.csv", SHOP.replace("110", "n/a"))
    assert "set --missing to drop or impute" in shop("-k", 2, status=2).stderr


def test_auto_without_structure_says_so_and_still_writes(project):
    file = save(np.random.default_rng(0).random((300, 2)))
    printed = project("cluster", file, "-k", "auto", "-o", "out.csv").stdout
    k = pd.read_csv("out.csv", header=None)[2].nunique()
    assert "as slices of the data" in printed
    assert f"Chose k = {k}:" in printed


def test_other_algorithms_and_their_notes(shop):
    assert "Method: ward, k = 2.\n" in shop("-k", 2, "--algorithm", "ward").stdout
    assert "not their method" in shop("-k", 2, "--algorithm", "cao-stand-in").stdout
    assert "effort thorough" in shop("-k", 2, "--effort", "thorough").stdout


def test_a_class_without_k_finds_its_own_and_its_noise_is_no_cluster(project):
    values = np.r_[-30, np.linspace(0, 1, 20), np.linspace(10, 11, 30), 50]
    options = "--algorithm", "sklearn.cluster.DBSCAN", "--scale", "none", "--plot", "p.png"
    printed = project("cluster", save(np.c_[values, values]), "-k", 5, "-o", "o.csv", *options)
    clusters = [line.split(",")[2] for line in project.read("o.csv").splitlines()]
    assert clusters == ["", *"2" * 20, *"1" * 30, ""]
    assert "It takes no k, and found 2 clusters" in printed.stdout
    assert re.search(r"Noise +2 +3.8%", printed.stdout)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "Mine failed: ZeroDivisionError: division by zero (mine.py, line 4)"),
        ("return [0]", "expected one label for each of the 5 rows"),
        ("os._exit(3)", "ended with status 3"),
        ("return [-1] * 5", "labelled every row as noise"),
        ("return (", "cannot import 'mine': SyntaxError"),
    ],
)
def test_a_faulty_plug_in_gives_one_line(project, shop, body, message):
    project.write("mine.py", f"import os\nclass Mine:\n def fit_predict(self, X):\n  {body}\n")
    printed = shop("-k", 2, "--algorithm", "mine.py:Mine", "-o", "out.csv", status=2).stderr
    assert message in printed and printed.count("\n") == 1
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("width", [1, 2, 5])
def test_the_plot_has_a_colour_for_each_cluster(project, width):
    centres = np.repeat([0, 10, 20], 200)[:, None]
    file = save(np.random.default_rng(0).normal(centres, size=(600, width)))
    project("cluster", file, "-k", 3, "--plot", "p.png")
    pixels = np.asarray(Image.open("p.png").convert("RGB"), int).reshape(-1, 3)
    assert set(pixels[np.ptp(pixels, axis=1) > 80].argmax(axis=1)) == {0, 1, 2}


@pytest.mark.parametrize(
    "spelling", ["shop.csv", "./shop.csv", "new/../shop.csv", "soft.csv", "hard.csv"]
)
def test_never_overwrites_the_input_unasked(project, shop, spelling):
    Path("soft.csv").symlink_to("shop.csv")
    os.link("shop.csv", "hard.csv")
    assert "--overwrite" in shop("-k", 2, "-o", spelling, status=2).stderr
    assert project.read("shop.csv") == SHOP


def test_overwrites_the_input_when_asked(project, shop):
    shop("-k", 2, "-o", "shop.csv", "--overwrite")
    assert project.read("shop.csv").startswith("id,name,age,spend,kind,cluster\n007,")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-k 0", "at least 1"),
        ("-k three", "nor 'auto'"),
        ("-k 2 --max-k 5", "goes with -k auto"),
        ("-k 2 --algorithm splitmerge", "did you mean 'split-merge'"),
        ("-k 2 --algorithm sklearn.cluster.DBScan", "did you mean 'DBSCAN'"),
        ("-k 2 --algorithm ward --effort fast", "no --effort"),
        ("-k 2 -o out.doc", "must end in .xlsx"),
        ("-k 2 -o shop.csv/out.csv", "cannot be written"),
        ("-k 2 --save model.pkl", "--save must end in .json"),
        ("-k 2 --plot out.pdf", "must end in .png"),
    ],
)
def test_bad_options_are_refused_before_the_file_is_read(project, shop, options, message):
    project.write("shop.csv", "")
    assert message in shop(*options.split(), status=2).stderr


def test_an_estimators_refusal_is_bad_input(project):
    project.write("few.csv", "value\n1\n1\n1\n5\n5\n")
    message = project("cluster", "few.csv", "-k", 3, "-o", "out.csv", status=2).stderr
    assert "few.csv: cannot make k = 3 clusters from only 2 distinct rows" in message
    assert not Path("out.csv").exists()


def test_the_options_match_the_librarys():
    options = {option.name: option for option in cluster.params}
    assert options.keys() == {"file", *ClusterOptions.model_fields}
    assert f"[default: {DEFAULT_MAX_K}]" in options["max_k"].help
    assert options["scale"].type.choices == get_args(Scale)
    for name, field in ReadOptions.model_json_schema()["properties"].items():
        assert options[name].opts == [f"--{name}"]
        choices = field.get("anyOf", [field])[0].get("enum", [])
        assert list(getattr(options[name].type, "choices", [])) == choices


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "clusterbench", "cluster", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--max-k" in result.stdout
    assert not re.search(r"numpy|pydantic", result.stderr)


def test_every_uci_file_clusters_as_it_is(project, data_dir):
    files = [path for path in (data_dir / "uci").glob("*/*") if path.is_file()]
    assert files
    for file in files:
        project("cluster", file, "-k", 3, "-o", "out.parquet")
        assert set(pd.read_parquet("out.parquet")["cluster"]) == {1, 2, 3}
