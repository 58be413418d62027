import math
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterbench.experiment.config.outputs import BestOf, TableSpec
from clusterbench.metrics import METRICS
from clusterbench.report.numbers import notation
from clusterbench.report.tables import headline_tables
from tests.report.made import (
    make_results,
    results_of,
    run,
    runs_of,
    statistics_of,
    study,
    table_spec,
    tables_of,
)


def table_of(results, **fields):
    (table,) = tables_of(replace(results, tables=[table_spec(results, **fields)]))
    return table


def texts(rows):
    return [[cell.full_text for cell in row] for row in rows]


def bold(table):
    return [table.columns[i] for i, cell in enumerate(table.rows[0]) if cell.bold]


@pytest.mark.parametrize("metric", ["cost", "time", "mirkin", "iterations", "davies_bouldin"])
def test_the_lowest_is_bold_with_those_equal_as_printed(metric):
    row = {"high": 0.9, "low": 0.3, "near": 0.300001}
    assert bold(table_of(results_of(metric, {"d": row}))) == ["low", "near"]


@pytest.mark.parametrize(("metric", "best"), [("ari", ["b"]), ("ch", ["b"]), ("outliers", [])])
def test_other_directions(metric, best):
    assert bold(table_of(results_of(metric, {"d": {"a": 0.1, "b": 0.2, "c": "error"}}))) == best


def test_equal_as_printed_across_a_power_of_ten():
    assert bold(table_of(results_of("cost", {"d": {"a": 999_999.7, "b": 1e6}}))) == ["a", "b"]


@pytest.mark.parametrize(
    ("metric", "values", "text"),
    [
        ("time", [39e-6, 40e-6, 41e-6], "40.0 ± 1.0 µs"),
        ("time", 1234.5, "1,234 s"),
        ("cost", [8.9e13, 9e13, 9.1e13], "(9.000 ± 0.100)e13"),
        ("cost", [1e-30, 2e-30, 3e-30], "(2.000 ± 1.000)e-30"),
        ("cost", 78.8514, "78.85"),
        ("cost", 0.0, "0"),
        ("ch", [math.inf, 3.0], "∞"),
        ("ari", -1e-7, "0.0000"),
    ],
)
def test_significant_digits(metric, values, text):
    assert table_of(results_of(metric, {"d": {"a": values}})).rows[0][1].text == text


@given(st.lists(st.floats(1e-200, 1e200), min_size=1, max_size=4))
def test_a_printed_cost_has_four_true_digits(costs):
    text = notation(costs[0], METRICS["cost"], costs).write(costs[0])
    assert float(text.replace(",", "")) == pytest.approx(costs[0], rel=5.1e-4, abs=0)


def test_one_failed_seed_of_thirty():
    table = table_of(results_of("cost", {"d": {"a": [*map(float, range(29)), "crash"]}}))
    assert table.rows[0][1].full_text == "14.00 ± 8.51 (29/30)"
    assert any(note.startswith("29/30") for note in table.notes)


def test_gaps_are_marked_and_explained():
    values = {
        "d": {"a": "timeout", "b": math.nan, "c": "pending"},
        "e": dict.fromkeys("abc", "unavailable"),
    }
    table = table_of(results_of("ch", values))
    assert texts(table.rows) == [["d", "failed", "–", "not run"], ["e", "n/a", "n/a", "n/a"]]
    assert len(table.notes) == 4


def test_ratios_are_of_means_and_their_mean_tells_of_gaps():
    values = {
        "d": {"base": [1.0, 3.0], "new": [1.0, 1.0]},
        "e": {"base": 1e9, "new": 1e9},
        "f": {"base": 1.0, "new": "error"},
    }
    table = table_of(results_of("cost", values), baselines=["base"], closing=[])
    assert table.columns == ["Data set", "base", "new", "new / base"]
    assert [cell.full_text for cell in table.cells(3)] == [
        "0.500",
        "1.000",
        "",
        "0.750 (2 of 3 sets)",
    ]


def test_several_metrics_give_a_row_for_each_algorithm_and_swept_k_is_shown():
    rows = [
        run("d", name, k, cost=k * x, ari=x / 4) for k in (2, 3) for name, x in [("a", 1), ("b", 2)]
    ]
    table = table_of(make_results(rows, ["cost", "ari"]), baselines=["a"])
    assert table.columns == ["Data set", "k", "Algorithm", "Cost", "Cost / a", "ARI", "ARI / a"]
    assert texts(table.rows)[3] == ["d", "3", "b", "6.000", "2.000", "0.5000", "2.000"]
    assert [[row[3].bold, row[5].bold] for row in table.rows] == [[True, False], [False, True]] * 2


def test_best_of_names_its_winner_and_says_how_it_was_picked():
    results = results_of(
        "ari",
        {"d": {"a": 0.1, "b": 0.6, "c": 0.6}},
        best_of=[BestOf(name="best", algorithms=["b", "c"])],
        notes={"b": "a stand-in"},
    )
    table = table_of(results, algorithms=["a", "best"])
    assert table.rows[0][2].full_text == "0.6000 (b† +1)"
    assert re.search("after the fact.*true labels for ARI.*†b: a stand-in", " ".join(table.notes))
    assert table_of(results, algorithms=["a", "c"]).notes == []


def test_unlike_timings_are_never_mixed_silently():
    rows = [run("d", "a", time=1), run("d", "b", time=2, timing="4 at once")]
    results = make_results(rows, ["time", "cost"])
    assert re.match("Warning.*1 thread; 4 at once", table_of(results).notes[-1])
    assert "Warning" in " ".join(statistics_of(results)[0].notes)
    assert table_of(results, algorithms=["a"], metrics=["time"]).notes == [
        "Time is that of one warm fit (1 thread)."
    ]
    assert "Warning" not in " ".join(table_of(results, metrics=["cost"]).notes)


def test_only_what_noise_affects_names_its_rule():
    rows = [
        run(dataset, name, noise_rows=5 * (dataset + name == "db"), ari=1, cost=1, iterations=1)
        for dataset in "de"
        for name in "abc"
    ]
    results = make_results(
        rows,
        ["ari", "cost", "iterations"],
        noise_rule="singletons",
        best_of=[BestOf(name="best", algorithms=["b", "c"])],
    )
    assert table_of(results).notes == [
        "b labelled some rows as noise. For ARI, those rows are a cluster each "
        "(noise: singletons). For Cost, those rows join the cluster with the nearest mean."
    ]
    assert "noise: singletons" in table_of(results, algorithms=["best"]).notes[-1]
    for untouched in {"datasets": ["e"]}, {"algorithms": ["a"]}, {"metrics": ["iterations"]}:
        assert table_of(results, closing=[], **untouched).notes == []


def test_the_table_of_data_sets():
    rows = [run("d", "a", 2), run("d", "a", 5), run("e", "a", None, status="unavailable")]
    assert texts(table_of(make_results(rows, ["cost"]), kind="datasets").rows) == [
        ["d", "120", "2", "3", "2, 5", "none", "made up"],
        ["e", "n/a", "n/a", "n/a", "–", "", "unavailable"],
    ]


def test_the_usual_tables_skip_empty_metrics_and_few_are_printed():
    results = study(seeds=2)
    runs = results.runs.assign(ch=1.0, ri=1.0, iterations=math.nan)
    names = ["cost", "time", "iterations", "ch", "ari", "ri"]
    results = replace(results, runs=runs, metrics={name: METRICS[name] for name in names})
    tables = tables_of(results)
    assert [table.name for table in tables] == ["datasets", "cost", "time", "ch", "ari", "ri"]
    assert [table.name for table in headline_tables(results, tables)] == ["cost", "time", "ari"]
    assert [table.name for table in tables_of(study(1, seeds=2))] == ["datasets", "results"]


@pytest.mark.parametrize("name", ["runs", "ReadMe", "statistics-ranks"])
def test_a_table_cannot_overwrite_another_file(name):
    with pytest.raises(ValueError, match="is taken"):
        TableSpec(name=name)


@pytest.mark.parametrize(("n_datasets", "verdict"), [(6, "too few data sets"), (8, "better")])
def test_six_algorithms_on_six_data_sets_cannot_reach_significance(n_datasets, verdict):
    row = {name: [i + seed / 100 for seed in range(30)] for i, name in enumerate("abcdef", 1)}
    control = statistics_of(results_of("cost", {f"d{i}": row for i in range(n_datasets)}))[1]
    assert {(row[2].value, row[-1].text) for row in control.rows} == {(n_datasets, verdict)}
    said = re.search("Wilcoxon–Holm cannot reach 0.05.*takes 8 data sets", " ".join(control.notes))
    assert bool(said) == (n_datasets == 6)


def test_ranks_say_what_they_left_out():
    values = {name: {"a": 1, "b": 2, "c": 3} for name in "de"} | {
        "f": {"a": 1, "b": 2, "c": "error"}
    }
    notes = " ".join(statistics_of(results_of("cost", values))[0].notes)
    assert re.search(r"Nemenyi's test cannot reach.*no value there: f\..*c on f \(0/1\)", notes)


def test_a_confidence_interval_is_students():
    rows = runs_of("cost", {"d": {"a": [9.0, 10.0, 11.0], "b": 5.0}})
    # t(0.975, 2) = 4.303, and the standard error is 1/√3.
    assert texts(statistics_of(make_results(rows, ["cost"]))[-1].rows) == [
        ["d", "a", "7.52 to 12.48"]
    ]


@pytest.mark.parametrize(
    ("size", "text"),
    [(0, "0 B"), (512, "512 B"), (2048, "2.05 kB"), (3.5e6, "3.50 MB"), (4e12, "4,000 GB")],
)
def test_memory_is_written_in_a_unit_that_suits_it(size, text):
    assert notation(size, METRICS["memory"]).write(size) == text


def test_many_footnotes_are_lettered():
    names = [f"m{i}" for i in range(27)]
    notes = {name: f"about {name}" for name in names}
    table = table_of(results_of("ari", {"d": dict.fromkeys(names, 0.5)}, notes=notes))
    assert [table.columns[i] for i in (1, 6, 27)] == ["m0ᵃ", "m5ᶠ", "m26ᵃᵇ"]
    assert "ᶠm5: about m5" in table.notes
