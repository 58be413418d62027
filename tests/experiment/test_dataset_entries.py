"""Entries that stand for several data sets, and label files."""

import numpy as np
import pytest
from scipy import sparse

from clusterbench.errors import InputError
from clusterbench.experiment.config.load import load_experiment
from clusterbench.experiment.plan import make_plan

TABLE = "x,y,note\n0.5,1.5,a\n0.7,1.1,b\n5.5,6.5,c\n5.1,6.2,d\n"


@pytest.fixture
def load(tmp_path):
    def load(*entries, rest="", files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        lines = ["algorithms: [kmeans]", "datasets:", *(f"  - {one}" for one in entries), rest]
        (tmp_path / "study.yaml").write_text("\n".join(lines))
        return load_experiment(tmp_path / "study.yaml")

    return load


@pytest.fixture
def plan(load, tmp_path):
    return lambda *entries, **more: make_plan(load(*entries, **more), tmp_path / "data")


def names(experiment):
    return [spec.title for spec in experiment.config.datasets]


def test_a_battery_stands_for_its_sets(load):
    experiment = load(
        "{suite: [wut/smile, fcps, fcps/hepta], max_rows: 400}",
        "{name: scaled, suite: fcps, max_rows: 300, scale: standard}",
        "{name: face, suite: wut/smile}",
        rest="tables: [{name: a, datasets: [fcps, face]}, {name: b, datasets: scaled}]",
    )
    small = ["fcps/hepta", "fcps/lsun", "fcps/tetra"]
    assert names(experiment) == [*small, "fcps/hepta (scaled)", "face"]
    shown = [table.datasets for table in experiment.config.tables]
    assert shown == [[*small, "face"], ["fcps/hepta (scaled)"]]


def test_a_suite_set_runs_at_each_references_k_unless_k_is_given(load, data_dir):
    experiment = load("{suite: [sipu/compound, fcps/atom]}", "{suite: wut/smile, k: [2, 3]}")
    found = [(case.ks, case.ks_from_references) for case in make_plan(experiment, data_dir).cases]
    assert found == [([6, 4, 5], True), ([2], False), ([2, 3], False)]


def test_a_pattern_gives_a_data_set_a_file_and_says_each_remark_once(plan, tmp_path, capsys):
    files = {"in/b.csv": TABLE, "in/a.csv": TABLE, "in/.hidden.csv": ""}
    files |= {"in/a-y.csv": "1\n1\n2\n2\n", "in/b-y.csv": "1\n2\n3\n3\n"}
    made = plan(
        '{name: mine, file: "in/*.csv", label_files: "in/{dataset}-y.csv"}',
        "iris",
        rest="plots: [{name: p, datasets: mine}]",
        files=files,
    )
    assert [(case.name, case.ks) for case in made.cases] == [("a", [2]), ("b", [3]), ("iris", [3])]
    assert made.experiment.config.plots[0].datasets == ["a", "b"]
    assert {tmp_path / name for name in files if "hidden" not in name} <= set(made.input_files)
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("a, b: Left out 'note'")


def test_only_some_files_of_a_pattern_need_noise(plan):
    files = {"a.csv": TABLE, "a.y": "0\n1\n2\n2\n", "b.csv": TABLE, "b.y": "1\n1\n2\n2\n"}
    made = plan('{file: "*.csv", label_files: "{dataset}.y", noise_class: 0}', files=files)
    assert [(case.ks, case.data.n_noise) for case in made.cases] == [([2], 1), ([2], 0)]


def test_fcps_classes_find_their_rows_by_key(plan):
    files = {
        "t.lrn": "% 3\n% 2\n% 9\t1\n% Key\tx\n3\t0.5\n1\t1.5\n2\t2.5\n",
        "other.cls": "% 3\n1\t1\n2\t1\n3\t2\n",
    }
    (case,) = plan("{file: t.lrn, label_files: other.cls}", files=files).cases
    assert case.data.reference_labels.tolist() == [1, 0, 0]


def test_a_sparse_file_too_wide_to_be_dense_needs_pca(plan, tmp_path):
    sparse.save_npz(tmp_path / "t.npz", sparse.random_array((50, 30_000), density=0.01, rng=0))
    with pytest.raises(InputError, match=r"datasets\[0\].* 20,000 columns.* 'pca'"):
        plan("{file: t.npz, k: 2}")
    (case,) = plan("{file: t.npz, k: 2, scale: l2, pca: 5}").cases
    np.testing.assert_allclose(np.linalg.norm(case.data.features, axis=1), np.ones(50))


def test_a_file_with_brackets_in_its_name_is_no_pattern(load):
    assert names(load('{file: "t[1].csv"}', files={"t[1].csv": TABLE, "t1.csv": TABLE})) == ["t[1]"]


def test_label_files_are_references_and_lose_the_rows_that_the_data_loses(plan):
    (case,) = plan(
        "{file: t.csv, label_files: [a.txt, b.txt], noise_class: 0, missing: drop}",
        files={
            "t.csv": TABLE.replace("0.7", "") + "9.5,9.1,e\n",
            "a.txt": "1\n4\n2\n2\n3\n",
            "b.txt": "0\n1\n1\n2\n2\n",
        },
    ).cases
    assert [labels.tolist() for labels in case.data.references] == [[0, 1, 1, 2], [-1, 0, 1, 1]]
    assert (case.ks, case.ks_from_references) == ([3, 2], True)


def test_a_sweep_gives_the_data_of_separate_entries(plan):
    made = plan(
        "{name: size, blobs: {n: [20, 1e2], outliers: [0, 5], k: 2}}",
        "{blobs: {n: 100, outliers: 5, k: 2}}",
        rest="tables: [{name: t, datasets: size}]",
    )
    *swept, single = made.cases
    assert [len(case.data.features) for case in swept] == [20, 25, 100, 105]
    assert made.experiment.config.tables[0].datasets == [case.name for case in swept]
    last = swept[-1]
    assert (last.name, last.digest) == ("size (n=100, outliers=5)", single.digest)
    assert (last.spec.sweep, last.spec.swept) == ("size", {"n": 100, "outliers": 5})
    assert not single.spec.sweep


def test_l2_counts_the_rows_that_it_cannot_scale(plan, capsys):
    files = {"t.csv": "x,y\n3.0,4.0\n0,0\n0.5,0\n"}
    (case,) = plan("{file: t.csv, k: 2, scale: l2}", files=files).cases
    np.testing.assert_allclose(case.data.features, [[0.6, 0.8], [0, 0], [1, 0]])
    assert "t: Zeros fill 1 row" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("{suite: fpcs}", "did you mean 'fcps'"),
        ("{suite: mnist/digits}", "no digests here"),
        ("fcps", "write {suite: fcps}"),
        ("{suite: fcps, max_rows: 9}", "more than 9 rows"),
        ("{use: iris, max_rows: 9}", "only to 'suite'"),
        ("{suite: fcps, noise_class: 0}", "its own noise"),
        ("{use: iris, label_files: a.txt}", "only to a 'file'"),
        ('{file: "*.arff"}', r"no file matches .*\*\.arff"),
        ('{file: "**/t.csv"}', "in.t.csv and t.csv would both be named 't'"),
        ('{file: "t*.csv", k: 5}', "t: k = 5 is more than the 4 rows"),
        ("{file: t.csv, label_files: gone.txt}", "no file .*gone.txt"),
        ("{file: t.csv, label_files: 3.txt}", "3.txt has 3 labels, but .*t.csv has 4 rows"),
        ("{file: t.csv, label_files: 4.txt, noise_class: 0}", "unknown class '0'"),
        ('{file: "t*.csv", label_files: 4.txt, noise_class: 0}', "none of its files has"),
        ("{name: size, use: iris}", "'size' is taken"),
        ("{blobs: {n: [], k: 2}}", "empty"),
        ("{blobs: {n: [9, 9], k: 2}}", "given twice"),
        ("{blobs: {n: [9, 1], k: 2}}", "more than the 1 points"),
        ("{blobs: {n: 9, k: 2, outliers: [0, 0.1]}}", "outliers: should be a whole number"),
        ("{blobs: {n: [9e7, 8e7], k: 2}}", "limit of 200,000,000"),
    ],
)
def test_errors_give_the_cause_and_the_line_of_the_entry(plan, entry, words):
    files = {"t.csv": TABLE, "in/t.csv": TABLE, "3.txt": "1\n1\n2\n", "4.txt": "1\n1\n2\n2\n"}
    with pytest.raises(InputError, match=rf"study.yaml:4:\d+: datasets\[1\].*{words}"):
        plan("{name: size, blobs: {n: [10, 20, 30], k: 2}}", entry, files=files)
