"""Marks, decimals, the sd and the closing rows of a table of results."""

from dataclasses import replace

import pytest

from clusterbench.experiment.config.outputs import BestOf
from clusterbench.report.formats.csv import to_csv
from clusterbench.report.formats.frame import to_frame
from clusterbench.report.formats.markdown import to_markdown
from tests.report.made import results_of, statistics_of, study, table_spec, tables_of

SCORES = {
    "d": {"a": 0.9, "b": 0.5, "c": 0.1},
    "e": {"a": 0.2, "b": 0.4, "c": 0.2},
    "f": {"a": 0.3, "b": 0.1, "c": "error"},
}


def table_of(results, **fields):
    (table,) = tables_of(replace(results, tables=[table_spec(results, **fields)]))
    return table


def texts(rows):
    return [[cell.text for cell in row] for row in rows]


@pytest.mark.parametrize(
    ("values", "second"),
    [([3, 1, 2], "c"), ([2, 1, 2.00001], "ac"), ([1, 1, 2], ""), ([1, 2, "error"], "")],
)
def test_the_second_best(values, second):
    table = table_of(results_of("cost", {"d": dict(zip("abc", values, strict=True))}))
    assert "".join(table.columns[i] for i, one in enumerate(table.rows[0]) if one.second) == second


def test_an_sd_that_is_always_zero_is_not_shown():
    values = {"d": {"a": [0.5, 0.500001], "b": [0.5, 0.5]}, "e": {"a": [1, 1], "b": [0.1, 0.3]}}
    table = table_of(results_of("ari", values), decimals=2)
    assert texts(table.rows) == [["d", "0.50", "0.50 ± 0.00"], ["e", "1.00", "0.20 ± 0.14"]]
    assert table.notes[0] == "Mean ± sd over 2 runs; a lone value has an sd that rounds to 0."
    plain = table_of(results_of("ari", values), sd=False)
    assert "±" not in to_markdown(plain) and plain.notes[0] == "Mean over 2 runs."


def test_decimals_keep_the_unit():
    assert (
        table_of(results_of("time", {"d": {"a": 0.01234}}), decimals=0).rows[0][1].text == "12 ms"
    )


def test_closing_rows_compare_like_with_like():
    table = table_of(results_of("ari", SCORES))
    assert texts(table.footer) == [
        ["Mean", "0.5500", "0.4500", "0.1500"],
        ["Average rank", "1.75", "1.50", "2.75"],
        ["a wins", "", "2", "1"],
        ["Ties", "", "0", "1"],
        ["a loses", "", "1", "0"],
    ]
    assert "Mean: over the 2 of 3 sets where all have a value." in table.notes
    assert "| Mean | **0.5500** | *0.4500* | 0.1500 |" in to_markdown(table)
    assert "\nMean,0.55,,,,0.45,,,,0.15,,,\n" in to_csv(table)
    assert list(to_frame(table).index) == ["d", "e", "f"]
    assert not table_of(results_of("ari", SCORES), closing=[]).footer


def test_costs_are_summed_up_whatever_their_units():
    values = {"d": {"a": 1, "b": 4}, "e": {"a": 2e9, "b": 1e9}, "f": {"a": 0, "b": 1}}
    table = table_of(results_of("cost", values), closing="mean")
    assert texts(table.footer) == [["Mean / best", "1.414", "2.000"]]


def test_closing_rows_agree_with_the_statistics_and_a_best_of_takes_no_part():
    results = replace(study(seeds=2), best_of=[BestOf(name="best", algorithms=["Birch", "GMM"])])
    table = table_of(results, metrics="ari", algorithms=[*results.algorithm_names, "best"])
    ranks, control, _ = statistics_of(results)
    mean, rank, *record = texts(table.footer)
    assert mean[-1] and rank[1:] == [*(row[3].text for row in ranks.rows), ""]
    assert list(zip(*record, strict=True))[2:-1] == [
        tuple(row[2:5]) for row in texts(control.rows) if row[0] == "ARI"
    ]


def test_several_metrics_close_only_when_asked():
    results = study(seeds=2)
    assert not table_of(results).footer
    rows = texts(table_of(results, closing="rank").footer)
    assert [row[1:] for row in rows] == texts(statistics_of(results)[0].rows)
