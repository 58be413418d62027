"""Baselines that are no classes: functions, programs and labels computed elsewhere."""

import gzip
import json
import shutil
import sys

import pytest
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_iris

import clusterbench
from clusterbench.errors import InputError

PROGRAM = """
    import sys, time
    data, k, seed, labels, seconds = sys.argv[1:]
    rows = [line.split(",") for line in open(data)]
    assert len(rows) == 150 and float(rows[0][0]) == 5.1
    open(data, "w").close()
    if seed == "1":
        sys.exit("out of coffee")
    if seed == "2":
        time.sleep(600)
    answer = [row // 50 % int(k) + 1 for row in range(150)]
    answer = {"3": ["x", *answer], "4": answer[1:], "5": []}.get(seed, answer)
    print(*answer, sep="\\n", file=open(labels, "w"))
    print(12.5, file=open(seconds, "w"))
"""


def run(*algorithms, **keys):
    config = {"seeds": 2, "datasets": ["iris"], "metrics": ["ari", "time"], "plots": []}
    return clusterbench.run(config | keys | {"algorithms": list(algorithms)})


def test_a_function_gets_the_data_k_the_seed_and_its_parameters(project):
    project.write(
        "mine.py",
        """
        def cluster(k_nearest, n_clusters, more, seed=0):
            return [row % (n_clusters + more + seed) for row in range(len(k_nearest))]
        """,
    )
    mine = {"use": "mine.py:cluster", "params": {"more": 0}, "per_dataset": {"wine": {"more": 5}}}
    runs = run(mine, datasets=["iris", "wine"]).runs
    assert runs["clusters"].tolist() == [3, 4, 8, 9] and runs["more"].tolist() == [0, 0, 5, 5]
    assert "on wine, mine.cluster(more=5, n_clusters=" in project.read(
        "results/experiment/report.html"
    )

    del mine["params"]
    with pytest.raises(InputError, match="per_dataset: iris gets no 'more'"):
        run(mine, datasets=["iris", "wine"])


def test_a_short_name_is_scikit_learns_class_and_the_report_gives_its_version(project):
    labels = run({"use": "dbscan", "params": {"eps": 0.4}}).labels("iris", "dbscan")
    assert labels.tolist() == DBSCAN(0.4).fit_predict(load_iris().data).tolist()
    assert "DBSCAN(eps=0.4); scikit-learn 1." in project.read("results/experiment/report.html")


def test_a_programs_faults_cost_one_run_each_and_an_edit_refits_it(project, capsys):
    project.write("a b;c.py", PROGRAM)
    words = [sys.executable, "a b;c.py", "{data}", "{k}", "{seed}", "{labels}", "{time}"]
    entry = {"name": "P", "command": words}
    runs = run(entry, {"name": "Absent", "command": ["no-such", "{data}"]}, seeds=7, timeout=3).runs
    assert runs["status"].tolist() == ["ok", "error", "timeout", *["error"] * 3, "ok", "error"]
    assert runs.loc[[0, 6], ["ari", "time"]].to_numpy().tolist() == [[1, 12.5]] * 2
    causes = ["status 1: out of coffee", "3 s", "line 1 of", "150 rows", "wrote no labels"]
    assert all(cause in runs["message"][row] for row, cause in enumerate(causes, 1))
    assert "no program no-such" in runs["message"][7]

    run(entry, seeds=1)
    assert "0 fits to do" in capsys.readouterr().err
    project.edit("a b;c.py", "// 50", "// 75")
    assert run(entry, seeds=1).runs["clusters"].item() == 2


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_a_program_may_print_its_labels(project):
    script = "f <- function(x) {{x}}; cat(f(cutree(hclust(dist(read.csv('{data}', FALSE))), {k})))"
    results = run({"name": "R", "command": ["Rscript", "-e", script]}, "complete")
    assert results.table("ari").loc["iris"].nunique() == 1


def test_labels_from_elsewhere_have_no_time_and_follow_their_files(project):
    project.write("theirs/iris.k3.txt", "\n".join("aa" * 25 + "b" * 50 + "c" * 50))
    project.write("theirs/wine.k3.txt", "1\n2\n")
    entry = {"name": "Theirs", "precomputed": "theirs/{dataset}.k{k}.txt"}
    datasets = ["iris", "wine", {"name": "absent", "use": "iris"}]
    runs = run(entry, "kmeans", datasets=datasets, plots=None).runs.query("algorithm == 'Theirs'")
    assert runs["ari"].iloc[0] == 1 and runs["time"].isna().all()
    assert "wine.k3.txt" in runs["message"].iloc[1] and "178" in runs["message"].iloc[1]
    assert "absent.k3.txt" in runs["message"].iloc[2]
    assert "unlike ways" not in project.read("results/experiment/time.md")

    project.write("theirs/iris.k3.txt", "-1\n" * 50 + "7\n" * 100)
    assert run(entry).labels("iris", "Theirs")[49:51].tolist() == [-1, 7]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"command": "Rscript pam.R"}, "not a line for a shell"),
        ({"command": ["a", "{dat}"]}, "command: unknown placeholder 'dat'; did you mean 'data'"),
        ({"command": ["a"]}, "needs .{data}"),
        ({"command": ["a", "{data}"], "params": {"eps": 1}}, "unknown parameter 'eps'"),
        ({"use": "kmeans", "precomputed": "a"}, "both 'use' and 'precomputed'"),
        ({"use": "kmeans", "per_dataset": {"irs": {}}}, "per_dataset.irs: unknown data set"),
        ({"use": "kmeans", "per_dataset": {"iris": {"n_init": 0}}}, "per_dataset.iris: KMeans"),
    ],
)
def test_a_wrong_entry_is_refused(project, entry, words):
    project.write(
        "study.yaml", json.dumps({"datasets": ["iris"], "algorithms": [{"name": "A", **entry}]})
    )
    with pytest.raises(InputError, match=words):
        clusterbench.run("study.yaml")


def test_memory_is_a_fits_peak_and_adding_it_refits_nothing(project):
    project.write(
        "mine.py",
        """
        import sys
        def cluster(X, megabytes):
            held = b"x" * (megabytes * 10**6)
            return [0] * 150
        if __name__ == "__main__":
            print(*cluster(None, 200))
        """,
    )
    entries = [
        {"use": "mine.py:cluster", "grid": {"megabytes": [40, 1]}},
        {"name": "P", "command": [sys.executable, "mine.py", "{data}"]},
    ]
    times = run(*entries).runs["time"]
    results = run(*entries, metrics=["time", "memory"])
    runs = results.runs
    assert len(results.labels("iris", "P")) == 150
    assert runs["time"].equals(times)
    assert (runs["memory"][:2] / 1e6).tolist() == pytest.approx([40, 1], abs=1)
    assert sys.platform == "win32" or 200e6 < runs["memory"][2] < 240e6


def test_a_script_is_followed_however_the_command_names_it(project):
    for name, clusters in ("a.py", 2), ("b.py", 3):
        project.write(name, f"print(*[row % {clusters} for row in range(150)])")
    grid = {"script": ["a.py", "b.py"]}
    entry = {"name": "P", "command": [sys.executable, "{script}", "{data}"], "grid": grid}
    assert run(entry).runs["clusters"].tolist() == [2, 3]
    project.edit("b.py", "% 3", "% 5")
    assert run(entry).runs["clusters"].tolist() == [2, 5]
    project.edit("b.py", "print", "open('b.py', 'a').write(' '); print")
    assert "b.py changed during the run" in run(entry).runs["message"][1]


def test_labels_from_elsewhere_skip_the_rows_that_were_dropped(project):
    project.write("shop.csv", "x,y\n1.5,2\n,3\n8,9.5\n9,9\n")
    project.write("theirs.txt", "a\nb\nc\n-1\n")
    entry, shop = {"name": "T", "precomputed": "theirs.txt"}, {"file": "shop.csv", "k": 2}
    results = run(entry, datasets=[shop | {"missing": "drop"}], metrics=["cost"])
    assert results.labels("shop", "T").tolist() == [1, 2, -1]
    with pytest.raises(InputError, match=r"needs .data_seed"):
        run(entry, datasets=[{"blobs": {"n": 4, "k": 2}, "draws": 2}])


def test_per_dataset_takes_a_sweeps_name_and_a_single_set_wins(project):
    own = {"size (n=30)": {"n_init": 3}, "size": {"n_init": 2}}
    sweep = {"name": "size", "blobs": {"n": [20, 30], "k": 2}}
    runs = run({"use": "kmeans", "per_dataset": own}, datasets=[sweep], seeds=1).runs
    assert runs["n_init"].tolist() == [2, 3]


def test_a_pattern_does_not_take_our_own_tables_for_data(project):
    project.write("data/a.csv", "x,y\n1.5,2\n8,9.5\n9,9\n")
    for _ in "first", "second":
        runs = run("ward", datasets=[{"file": "**/*.csv", "k": 2}]).runs
        assert runs["dataset"].tolist() == ["a"]


LOGGER = """
    import os, sys
    log, settings = (word.partition("=")[2] for word in sys.argv[3:])
    print(os.getpid(), file=open(log, "a"))
    clusters = int(open(settings).read())
    if clusters == 9:  # As if the user saved it just now.
        open(settings, "w").write("5 ")
    print(*[row % clusters for row in range(150)])
"""


@pytest.mark.parametrize("has_log", [False, True])
def test_a_file_that_a_program_writes_is_no_input(project, capsys, has_log):
    def clusters(seeds):
        return run({"name": "P", "command": words}, seeds=seeds).runs["clusters"].fillna(0).tolist()

    words = [sys.executable, "p.py", "{data}", "{seed}", "--log=out.txt", "--settings=in.txt"]
    project.write("p.py", LOGGER)
    project.write("in.txt", "2")
    if has_log:
        project.write("out.txt", "from a trial by hand\n")
    assert clusters(2) == [2, 2]
    assert clusters(3) == [2, 2, 2]
    assert "1 fit to do, 2 cached" in capsys.readouterr().err
    project.write("in.txt", "4")
    assert clusters(2) == [4, 4]

    # An edit during a fit is not taken for the program's own writing.
    project.write("in.txt", "9")
    assert set(clusters(2)) <= {0, 5}
    assert clusters(2) == [5, 5]
    project.write("in.txt", "6")
    assert clusters(2) == [6, 6]


def test_a_compressed_file_has_one_stem_in_all_paths(project):
    (project.folder / "w.csv.gz").write_bytes(gzip.compress(b"x,y\n1.5,2\n8,9.5\n9,9\n"))
    project.write("w.labels", "a\nb\nb\n")
    shop = {"file": "w.csv.gz", "label_files": "{dataset}.labels"}
    runs = run({"name": "T", "precomputed": "{dataset}.labels"}, datasets=[shop]).runs
    assert runs["ari"].tolist() == [1]
