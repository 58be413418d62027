import numpy as np
import pytest
from scipy import stats

from clusterbench.analysis.claims import judge_claims
from clusterbench.analysis.estimates import Evidence
from clusterbench.analysis.summary import summarise
from clusterbench.experiment.config.claims import Claim
from clusterbench.experiment.config.outputs import BestOf
from clusterbench.report.claims import scoreboard
from tests.report.made import make_results, results_of, run


def judge(results, **fields):
    datasets = list(results.runs["dataset"].unique())
    base = {"says": "it", "where": "p. 1", "metric": next(iter(results.metrics)), "algorithm": "a"}
    (judgement,) = judge_claims(
        [Claim(**base, datasets=datasets, **fields)], results, summarise(results)
    )
    return judgement


@pytest.mark.parametrize(
    ("published", "verdict"),
    [
        ("90.95%", "reproduced"),
        ("90.96%", "not reproduced"),
        ("0.91", "reproduced"),
        ("0.9100", "not reproduced"),
        ("9.1e-1", "reproduced"),
        ("9.2e-1", "not reproduced"),
    ],
)
def test_the_last_printed_digit_sets_the_tolerance(published, verdict):
    assert (
        judge(results_of("accuracy", {"d": {"a": 191 / 210}}), published=published).verdict
        == verdict
    )


def test_few_published_runs_widen_the_tolerance_and_a_given_one_replaces_it():
    results = results_of("cost", {"d": {"a": [9.0, 11.0] * 200}})
    assert judge(results, published="10.30").verdict == "not reproduced"
    assert judge(results, published="10.30", published_runs=20).verdict == "reproduced"
    assert judge(results, published="10.30", tolerance=0.31).verdict == "reproduced"


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ([9.4, 18.8, 28.2], "reproduced"),
        ([9.9, 19.8, 29.7], "direction only"),
        ([5.0, 10.0, 15.0], "direction only"),
        ([10.0, 20.0, 30.0], "not reproduced"),
        ([10.1, 19.8, 30.0], "not reproduced"),
        ([11.0, 22.0, 33.0], "not reproduced"),
        ([7.0, 23.0, 27.0], "not testable"),
    ],
)
def test_a_ratio(ours, verdict):
    results = results_of("cost", {"d": {"a": ours, "b": [10.0, 20.0, 30.0]}})
    assert judge(results, published="0.94", against="b").verdict == verdict


@pytest.mark.parametrize(
    ("on_e", "fields", "verdict", "measured"),
    [
        ([1, 2, 3], {"is": "lower"}, "reproduced", "holds in 2 of 2"),
        ([4, 1, 3], {"is": "lower"}, "direction only", "within sampling error on e"),
        ([2, 3, 4], {"is": "lower"}, "not reproduced", "holds in 1 of 2; fails on e"),
        ([2, 3, 4], {"is": "at-most"}, "reproduced", "holds in 2 of 2"),
        ([5, 5, 5], {"is": "lower", "on": "some"}, "reproduced", "holds in 1 of 2"),
        ([5, 5, 5], {"is": "at-least"}, "not reproduced", "fails on d"),
        ([1, 2, "crash"], {"is": "lower"}, "not testable", "a lacks some runs on e"),
        (["unavailable"] * 3, {"is": "lower"}, "not testable", "e was unavailable"),
        ([1, 2, 3], {"is": "lower", "untestable": "Why."}, "not testable", "2 of 2. Why."),
    ],
)
def test_an_ordering(on_e, fields, verdict, measured):
    results = results_of("cost", {"d": {"a": 1, "b": 2}, "e": {"a": on_e, "b": [2, 3, 4]}})
    judgement = judge(results, against="b", **fields)
    assert judgement.verdict == verdict and measured in judgement.measured


@pytest.mark.parametrize(
    ("ours", "fields", "verdict"),
    [
        (9.0, {"published": "9.0"}, "calibrated"),
        (9.2, {"published": "9.0"}, "not reproduced"),
        (9.9, {"published": "0.90", "against": "b"}, "not reproduced"),
        (9.0, {"is": "lower", "against": "b"}, "calibrated"),
        ("unavailable", {"published": "9.0"}, "not testable"),
    ],
)
def test_a_calibrated_claim_is_never_reproduced(ours, fields, verdict):
    results = results_of("cost", {"d": {"a": ours, "b": 10.0}})
    assert judge(results, calibrated=True, **fields).verdict == verdict


def test_the_scoreboard_counts_calibrated_claims_apart():
    results = results_of("cost", {"d": {"a": 9.0}})
    judgements = [judge(results, published="9", calibrated=flag) for flag in (True, True, False)]
    table = scoreboard({"paper": judgements})
    tally = dict(zip(table.columns, (cell.value for cell in table.rows[0]), strict=True))
    assert (tally["Reproduced"], tally["Calibrated"]) == (1, 2)
    assert "no independent test" in table.notes[0]


def test_time_is_judged_only_from_serial_runs():
    results = results_of("time", {"d": {"a": 1.0, "b": 2.0}})
    assert judge(results, against="b", **{"is": "lower"}).verdict == "reproduced"
    results.runs["serial"] = False
    assert judge(results, against="b", **{"is": "lower"}).verdict == "not testable"


def test_the_best_of_a_group_has_its_winners_score_and_all_its_members_time():
    group = {"best_of": [BestOf(name="best", algorithms=["b", "c"])]}
    for metric, ratio in ("accuracy", "2.00"), ("time", "1.33"):
        results = results_of(metric, {"d": {"a": 0.8, "b": 0.2, "c": 0.4}}, **group)
        assert judge(results, against="best", published=ratio).verdict == "reproduced"


def test_errors_are_those_of_the_paired_t_test_and_of_the_jackknife():
    a, b = np.random.default_rng(0).normal(10, 1, (2, 15))
    results = results_of("cost", {"d": {"a": list(a), "b": list(b)}})
    difference = Evidence(results, summarise(results), "cost", "mean").difference(
        ("d", 3), "a", "b"
    )
    interval = stats.ttest_rel(a, b).confidence_interval()
    assert difference.value + difference.margin == pytest.approx(interval.high)

    sd = Evidence(results, summarise(results), "cost", "sd").value(("d", 3), "a")
    without_each = [np.delete(a, i).std(ddof=1) for i in range(15)]
    assert sd[:2] == pytest.approx((a.std(ddof=1), np.sqrt(14 * np.var(without_each))))


def test_seeds_on_one_draw_are_not_independent_evidence():
    rows = [run("d", "a", seed=s, data_seed=d, cost=d) for d in range(3) for s in range(50)]
    results = make_results(rows, ["cost"])
    estimate = Evidence(results, summarise(results), "cost", "mean").value(("d", 3), "a")
    assert estimate == pytest.approx((1, stats.sem([0, 1, 2]), 3))
