import math
from dataclasses import replace

import pytest

from clusterbench.report.formats.frame import to_frame
from clusterbench.report.publish import compose, write_files
from clusterbench.report.reference import differences
from tests.report.made import make_results, plot_spec, results_of, run, runs_of, study, table_spec


def board_of(results):
    table = compose(results, []).leaderboard.table
    return to_frame(table), " ".join([table.title, *table.notes])


def test_it_agrees_with_the_statistics_and_with_the_runs():
    results = replace(study(12, seeds=3), control="pifkm")
    tables = {table.name: to_frame(table) for table in compose(results, []).all_tables}
    board, ranks = tables["leaderboard"], tables["statistics-ranks"]
    assert board["Rank"].is_monotonic_increasing
    assert board["Rank"].to_dict() == ranks["Cost"].to_dict()
    assert board["Rank by ARI"].to_dict() == ranks["ARI"].to_dict()
    verdicts = tables["statistics-control"].loc["Cost", "Verdict"]
    assert {"better", "worse"} <= set(verdicts)
    mirrored = verdicts.replace({"better": "worse", "worse": "better"}).to_dict()
    assert board["Against pifkm"].to_dict() == mirrored | {"pifkm": "control"}
    times = results.runs.groupby(["algorithm", "dataset"])["time"].mean().groupby(level=0).sum()
    assert board["Time"].to_dict() == pytest.approx(times.to_dict())


def test_costs_in_unlike_units_are_ratios_and_ties_share_a_win():
    values = {"d": {"a": 4.0, "b": 1.0}, "e": {"a": 1e9, "b": 2e9}, "f": {"a": 0.0, "b": 0.0}}
    board, text = board_of(results_of("cost", values))
    assert board["Cost / best"].to_dict() == pytest.approx({"a": 4 ** (1 / 3), "b": 2 ** (1 / 3)})
    assert board["Wins"].tolist() == [2, 2]
    assert board.loc["b", "Against a"] == "too few data sets"
    assert "no difference in rank is significant" in text


def test_a_data_set_with_several_k_counts_once_in_the_mean():
    rows = [row for k in (2, 3, 4) for row in runs_of("ari", {"d": {"a": 1.0, "b": 0.0}}, k)]
    board, _ = board_of(make_results(rows + runs_of("ari", {"e": {"a": 0.0, "b": 0.5}}), ["ari"]))
    assert board["Mean ARI"].to_dict() == {"a": 0.5, "b": 0.25}


def test_failures_give_nobody_an_easier_mean_and_are_named():
    easy = {"a": 0.8, "b": 0.9, "never": "error"}
    values = {"d": easy, "e": easy, "hard": {"a": "error", "b": 0.1, "never": "error"}}
    board, text = board_of(results_of("ari", values))
    assert board["Mean ARI"].tolist() == pytest.approx([0.9, 0.8, math.nan], nan_ok=True)
    assert "on 2 data sets" in text and "no value there: hard" in text
    assert "No value of ARI on any data set: never" in text


def test_one_data_set_gives_no_test_and_one_algorithm_no_leaderboard():
    board, text = board_of(results_of("cost", {"d": {"a": [5.0, 7.0], "b": [2.0, 4.0]}}))
    assert board.reset_index().to_dict("list") == {"Algorithm": ["b", "a"], "Mean Cost": [3, 6]}
    assert "no test of significance" in text
    assert compose(results_of("cost", {"d": {"a": 1.0}, "e": {"a": 2.0}}), []).leaderboard is None


def test_labels_without_a_time_leave_the_ranks_by_time_whole():
    times = {"a": 1.0, "b": 2.0, "file": math.nan}
    rows = [run(d, name, ari=0.5, time=time) for d in "def" for name, time in times.items()]
    results = make_results(rows, ["time", "ari"])
    board, text = board_of(results)
    assert board["Time"].tolist() == pytest.approx([3, 6, math.nan], nan_ok=True)
    assert "No time is known for file" in text
    ranks = compose(results, []).statistics[0]
    assert ranks.columns[1] == "Time" and ranks.footer[0][1].value == 3


def test_a_remark_on_an_algorithm_goes_with_it():
    results = replace(study(3, seeds=1), notes={"Ours": "Tuned with the true labels."})
    board, text = board_of(results)
    assert "Ours†" in board.index and "†Ours: Tuned with the true labels." in text


@pytest.mark.parametrize("metrics", [["ari", "time"], ["time"]])
def test_the_check_holds_it_to_all_but_the_times(tmp_path, metrics):
    def publication(time, ari=0.5):
        rows = [run(d, "a", ari=ari, time=time, clusters=3) for d in "de"]
        rows += [run(d, "b", ari=0.7, time=2.0, clusters=3) for d in "de"]
        return compose(make_results(rows, metrics, plots=[]), [])

    write_files(publication(time=1.0), tmp_path)
    assert differences(publication(time=3.0), tmp_path) == []
    changed = differences(publication(time=1.0, ari=0.6), tmp_path)
    assert any(line.startswith("leaderboard.csv") for line in changed) == ("ari" in metrics)


def test_a_users_table_keeps_the_name():
    results = study(2, seeds=1)
    results = replace(results, tables=[table_spec(results, name="Leaderboard")])
    names = [table.name for table in compose(results, []).all_tables]
    assert names[:2] == ["statistics-leaderboard", "Leaderboard"]


def test_it_is_printed_for_many_data_sets():
    def printed(results):
        return [table.name for table in compose(results, []).headline_tables]

    many = study(13, seeds=1)
    assert printed(many) == ["leaderboard"]
    assert printed(replace(many, tables=[table_spec(many)])) == ["t", "leaderboard"]
    assert printed(study(6, seeds=1)) == ["cost", "time", "ari"]


def test_the_diagram_is_drawn_once_and_opens_the_report(tmp_path):
    results = study(3, seeds=1)
    results.runs["clusters"] = 3

    def plots(*specs):
        return [one.name for one in compose(replace(results, plots=[*specs]), []).results.plots]

    whole = plot_spec(results, kind="critical-difference", metric="cost")
    part = plot_spec(results, kind="critical-difference", metric="cost", datasets=["set0", "set1"])
    assert plots() == [] and plots(whole) == ["p"]
    assert plots(part) == ["p", "critical-difference-cost"]
    write_files(compose(replace(results, plots=[part]), []), tmp_path)
    top, rest = (tmp_path / "README.md").read_text(encoding="utf-8").split("## Tables")
    assert "(critical-difference-cost.png)" in top and "critical-difference-cost" not in rest
