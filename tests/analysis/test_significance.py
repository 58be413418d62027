import math
import re
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from clusterbench.analysis.paired import compare, datasets_needed, holm
from clusterbench.analysis.ranks import Ranking, rank
from clusterbench.analysis.scores import repeats, scores_of
from clusterbench.analysis.summary import summarise
from clusterbench.analysis.wilcoxon import MOST_EXACT, signed_ranks, two_sided_p
from tests.conftest import ROOT
from tests.report.made import blobs, make_results, results_of, runs_of


def scores(metric, *matrices):
    """A row for each data set and a column for each algorithm; a matrix for each k."""
    rows = []
    for k, matrix in enumerate(matrices, 2):
        values = {f"d{i}": dict(zip("abcdef", row, strict=False)) for i, row in enumerate(matrix)}
        rows += runs_of(metric, values, k)
    results = make_results(rows, [metric])
    return scores_of(
        results, summarise(results), metric, results.dataset_names, results.algorithm_names
    )


@pytest.mark.parametrize(("metric", "sign"), [("mirkin", 1), ("ari", -1)])
def test_ranks_and_their_p_agree_with_an_analysis_of_variance(metric, sign):
    matrix = np.random.default_rng(0).integers(1, 6, (14, 4)) / 8
    ranking = rank(scores(metric, matrix))
    assert list(ranking.ranks.values()) == pytest.approx(
        stats.rankdata(sign * matrix, axis=1).mean(0)
    )
    # Corrected for ties, Iman and Davenport's F is that of a two-way ANOVA of the ranks.
    ranks = stats.rankdata(matrix, axis=1)
    between, residual = 14 * ((ranks.mean(0) - 2.5) ** 2).sum(), 14 * ranks.var(0).sum()
    assert ranking.p == pytest.approx(stats.f.sf((between / 3) / (residual / 39), 3, 39))
    # Demšar's example: four algorithms on fourteen data sets.
    assert ranking.critical_difference == pytest.approx(1.25, abs=0.005)


def test_the_f_finds_a_difference_that_friedmans_chi_square_misses():
    matrix = np.array([[1, 2, 3, 4], [1, 2, 3, 4], [1, 2, 4, 3], [3, 2, 1, 4]])
    chi2 = 12 * 4 / (4 * 5) * ((matrix.mean(0) ** 2).sum() - 4 * 5**2 / 4)
    p = rank(scores("cost", matrix)).p
    assert p == pytest.approx(stats.f.sf(3 * chi2 / (4 * 3 - chi2), 3, 9))
    assert p < 0.05 < stats.friedmanchisquare(*matrix.T).pvalue


@pytest.mark.parametrize("row", [(1, 2, 3), (1, 2, 2), (1, 1, 2, 2), (1, 1, 1)])
def test_the_same_order_on_every_data_set_gets_its_exact_p_and_not_zero(row):
    outcomes = list(product(permutations(row), repeat=3))
    unanimous = sum(len(set(outcome)) == 1 for outcome in outcomes)
    assert rank(scores("cost", [row] * 3)).p == pytest.approx(unanimous / len(outcomes))


def test_few_data_sets_get_no_p_below_the_exact_one():
    matrix = [(1, 2, 3), (1, 2, 3), (1.5, 1.5, 3)]  # F alone gives 0.004.
    outcomes = np.array(list(product(*map(permutations, matrix))))
    spreads = (outcomes.sum(axis=1) ** 2).sum(axis=1)
    assert rank(scores("cost", matrix)).p == pytest.approx((spreads >= spreads[0]).mean())


@pytest.mark.parametrize(("ties", "p"), [(0, 2 / 64), (1, 2 / 64), (2, 18 / 256), (3, 18 / 256)])
def test_two_algorithms_get_the_sign_test_with_ties_split(ties, p):
    assert rank(scores("cost", [[1, 2]] * 6 + [[1, 1]] * ties)).p == pytest.approx(p)


def test_a_rounding_error_is_a_tie():
    noisy = scores("cost", [[9e13, 9e13 + 0.1, 9e13 - 0.1]] * 10)
    assert (rank(noisy).ranks, rank(noisy).p) == ({"a": 2, "b": 2, "c": 2}, 1)
    assert [(one.ties, one.p) for one in compare(noisy, "a")] == [(10, 1), (10, 1)]


def test_tiny_costs_are_no_rounding_errors():
    assert rank(scores("cost", [[1e-30, 2e-30]] * 2)).ranks == {"a": 1, "b": 2}


def test_infinite_and_zero_values_are_compared():
    (one,) = compare(scores("ch", [[math.inf, 5], [math.inf, math.inf], [0, 0], [0, 1]]), "a")
    assert (one.wins, one.ties, one.losses) == (1, 2, 1)


def wilcoxon(leads):
    """The control's comparison, from its lead in ARI on each data set."""
    (one,) = compare(scores("ari", [[0.5 + lead / 1024, 0.5] for lead in leads]), "a")
    return one


def p_of_every_pattern_of_signs(leads):
    """Demšar's T, step by step."""
    leads = list(leads)
    if leads.count(0) % 2:
        leads.remove(0)
    ranks = stats.rankdata(np.abs(leads))
    flipped = np.array(list(product([1, -1], repeat=len(leads)))) * leads
    plus = ((flipped > 0) + (flipped == 0) / 2) @ ranks
    smaller_sum = np.minimum(plus, ranks.sum() - plus)
    return (smaller_sum <= smaller_sum[0]).mean()


@given(st.lists(st.integers(-3, 5), min_size=2, max_size=12))
def test_wilcoxon_with_ties_and_zeros_agrees_with_brute_force(leads):
    one, signs = wilcoxon(leads), np.sign(leads).tolist()
    assert one.p == pytest.approx(p_of_every_pattern_of_signs(leads))
    assert (one.wins, one.ties, one.losses) == tuple(map(signs.count, [1, 0, -1]))


def test_fourteen_tied_differences_are_not_approximated():
    leads = [1] * 4 + [2] * 4 + [3] * 4 + [-1, -2]
    assert wilcoxon(leads).p == pytest.approx(p_of_every_pattern_of_signs(leads))
    assert wilcoxon(leads).p != pytest.approx(stats.wilcoxon(leads).pvalue, rel=0.05)


def test_wilcoxon_splits_zeros_as_scipy_does():
    leads = [0, 0, 0, 0, 1, 1, 2, 2, -3]
    expected = stats.wilcoxon(leads, zero_method="zsplit", method=stats.PermutationMethod())
    assert wilcoxon(leads).p == pytest.approx(expected.pvalue)
    assert wilcoxon(leads).p != pytest.approx(wilcoxon(leads[4:]).p)


@pytest.mark.parametrize("n", [5, 20, 150])
def test_wilcoxon_without_ties_agrees_with_scipys_exact_p(n):
    leads = np.arange(1, n + 1) * np.random.default_rng(n).choice([1, 1, 1, -1, -1], n)
    assert wilcoxon(leads).p == pytest.approx(stats.wilcoxon(leads, method="exact").pvalue)


def test_hundreds_of_equal_differences_give_the_binomial_p():
    p = two_sided_p(signed_ranks(np.repeat([1, -1], [280, MOST_EXACT - 280])))
    assert p == pytest.approx(stats.binomtest(280, MOST_EXACT).pvalue)


def test_past_the_limit_the_p_is_scipys_approximation():
    leads = np.random.default_rng(0).choice([-3, -2, -1, 1, 2, 3, 3], 1100)
    assert wilcoxon(leads).p == pytest.approx(stats.wilcoxon(leads).pvalue)


def test_the_units_of_a_data_set_do_not_matter():
    matrix = np.array([[1, 1.5 + i / 10] for i in range(8)] + [[1.001, 1]])
    rescaled = matrix * np.array([1] * 8 + [1e12])[:, None]
    assert compare(scores("cost", matrix), "a") == compare(scores("cost", rescaled), "a")
    assert compare(scores("cost", rescaled), "a")[0].p == pytest.approx(4 / 512)


def test_seeds_and_k_are_not_data_sets():
    swept = scores("cost", *[[[[1.0] * 30, [2.0] * 30]] * 3] * 5)
    (one,) = compare(swept, "a")
    assert (one.wins, one.p, one.is_decidable) == (3, 0.25, False)
    assert rank(swept).datasets == ["d0", "d1", "d2"]


def test_a_gap_leaves_the_ranks_but_only_its_own_comparison():
    gappy = scores("cost", [[1, 2, "error", "error"], [1, 2, 3, "error"], [1, 2, 3, "error"]])
    assert (list(rank(gappy).ranks), rank(gappy).datasets) == (["a", "b", "c"], ["d1", "d2"])
    assert {one.other: one.wins for one in compare(gappy, "a")} == {"b": 3, "c": 2}


def test_data_listed_again_counts_once():
    values = {name: {"a": 1, "b": 2} for name in ("raw", "scaled", "copy", "other", "other draw")}
    results = results_of("cost", values, data={"other": blobs(k=4)})
    infos = results.datasets
    for name in "scaled", "other":
        infos[name] = infos[name]._replace(preparation="standardised")
    infos["copy"] = infos["raw"]
    assert repeats(results) == {"scaled": "raw", "copy": "raw"}
    (one,) = compare(scores_of(results, summarise(results), "cost", list(values), "ab"), "a")
    assert one.wins == 3


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize("ties", [0, 5])
@pytest.mark.parametrize("n_others", [1, 2, 5])
def test_the_stated_number_of_data_sets_is_the_least_that_suffices(n_others, ties):
    needed = datasets_needed(n_others)
    for n in (needed - 1, needed):
        matrix = [[1] + [2] * n_others] * n + [[1] + [1] * n_others] * ties
        one = compare(scores("cost", matrix), "a")[0]
        assert (one.adjusted_p <= 0.05) == one.is_decidable == (n == needed)


def test_the_docs_table_of_needed_data_sets_is_true():
    page = (ROOT / "docs" / "outputs.md").read_text(encoding="utf-8")
    spans, needed = (
        re.search(rf"\| {title} \|(.*)\|", page)[1].split("|")
        for title in ("Algorithms against the control", "Data sets that Wilcoxon–Holm needs")
    )
    for span, n in zip(spans, needed, strict=True):
        assert {datasets_needed(int(end)) for end in span.split("–")} == {int(n)}


def test_cliques():
    ranks = {"d": 4.5, "a": 1, "b": 1.5, "c": 2.2}
    assert Ranking(ranks, [], 0.01, 1).cliques() == [["a", "b"], ["b", "c"]]
    assert Ranking(ranks, [], 0.2, 1).cliques() == [["a", "b", "c", "d"]]
