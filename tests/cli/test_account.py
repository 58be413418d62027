"""`run` and `cluster` tell what they used and left out."""

import pytest

from tests.datasets.fake_uci import api_path, csv_path, description

SHOP = ",a,b,class\n0,0,1,1\n1,1,1,1\n0,10,5,2\n1,11,5,2\n2,,,2\n"


def test_run_and_cluster_give_the_same_account_of_a_file(project):
    project.write("shop.csv", SHOP)
    project.write(
        "study.yaml",
        "datasets: [{file: shop.csv, missing: impute}]\nalgorithms: [ward]\nscale: none",
    )
    told = project("run", "study.yaml").stderr
    printed = project("cluster", "shop.csv", "-k", 2, "--missing", "impute", "-o", "out.csv").stdout
    for line in [
        "shop.csv: 4 of 5 rows and 2 columns to cluster. Classes: 2.",
        "Used: 'a', 'b'.",
        "Left out '1': it is an index",
        "Left out 'class': it holds the classes, to judge by its name.",
        "Dropped 1 row with no number at all. The first is line 6.",
    ]:
        assert f"shop: {line}" in told
        assert line in printed
    run = project.runs().iloc[0]
    assert (run["k"], run["cost"], run["ari"]) == (2, pytest.approx(1), 1)
    assert project.read("out.csv").endswith("\n2,,,2,\n")


def test_run_gives_an_account_of_a_uci_set(project, uci):
    roles = {"id": "ID", "x": "Feature", "y": "Feature", "area": "Feature", "kind": "Target"}
    uci.serve(api_path(42), description(42, roles, {"area": "Categorical"}))
    uci.serve(csv_path(42), b"id,x,y,area,kind\n1,0.5,1,1,u\n2,1.5,2,2,u\n3,9.5,3,1,v\n")
    project.write("study.yaml", "datasets: [{uci: 42, drop: y}]\nalgorithms: [ward]")
    assert project("run", "study.yaml", "--dry-run").stderr.splitlines()[-6:] == [
        "uci-42: UCI 42: 3 rows and 1 column to cluster. Classes: 2.",
        "uci-42: Used: 'x'.",
        "uci-42: Left out 'id': UCI does not mark it as a feature.",
        "uci-42: Left out 'y': named in `drop`.",
        "uci-42: Left out 'area': UCI declares it as Categorical.",
        "uci-42: Left out 'kind': it holds the classes.",
    ]
