import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from clusterbench import cluster
from clusterbench.errors import InputError
from clusterbench.segments.choose_k import choose_k
from clusterbench.segments.describe_choice import (
    choice_table,
    describe_choice,
    describe_separation,
)
from clusterbench.segments.options import PrepareOptions
from clusterbench.segments.preparation import prepare_table
from clusterbench.segments.sample import MOST_ROWS


def choose(table, scale="auto", max_k=20, seed=0):
    frame = pd.DataFrame(table).add_prefix("x")
    return choose_k(prepare_table(frame, PrepareOptions(scale=scale)).prepared, max_k, seed)


def verdict(choice):
    return describe_choice(choice) + describe_separation(choice.chosen.separation)


def outcome(choice):
    return choice.chosen.k, choice.chosen.separation.kind


def blobs(sizes, width, noise="normal"):
    """Centres on a diagonal at uneven steps; every other cluster is twice as wide."""
    rng, classes = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    centres = np.cumsum(rng.uniform(40, 60, (len(sizes), width)), axis=0)
    spread = getattr(rng, noise)(size=(len(classes), width))
    return centres[classes] + spread * (1 + classes % 2)[:, None]


def customers(n=600):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "spend": rng.gamma(3, 60, n).round(2),
            "visits": rng.poisson(8, n),
            "age": rng.integers(18, 70, n),
            "term": rng.integers(1, 4, n),
        }
    )


@pytest.fixture
def mall(data_dir):
    return pd.read_csv(data_dir / "tables" / "mall.csv").iloc[:, 2:]


@pytest.mark.parametrize(
    ("name", "k"),
    [(f"s{i}", 15) for i in "1234"] + [("a1", 20), ("a2", 35), ("a3", 50), ("unbalance", 8)],
)
def test_finds_the_k_of_the_benchmark_sets(data_dir, name, k):
    choice = choose(np.loadtxt(data_dir / "sipu" / f"{name}.data.gz"), "none", max_k=60)
    assert outcome(choice) == (k, "natural")
    assert len(choice.runners_up) == 2


@pytest.mark.parametrize(("name", "label"), [("geyser", "kind"), ("votes", "Class")])
def test_two_real_groups_are_natural(data_dir, name, label):
    segments = cluster(data_dir / "tables" / f"{name}.csv", label=label, missing="impute")
    assert outcome(segments.choice) == (2, "natural")


def test_rounded_measurements_keep_their_gap():
    assert outcome(choose(load_iris().data)) == (2, "natural")


def test_skewed_spending_gets_a_few_usable_slices(data_dir):
    segments = cluster(data_dir / "tables" / "rfm.csv")
    assert segments.k <= 8 and segments.sizes.min() > 100
    assert "as slices" in " ".join(segments.verdict)


def test_the_mall_has_one_answer_for_any_seed_or_order(mall):
    choices = [choose(mall, seed=seed) for seed in range(5)]
    choices += [choose(mall.sort_values(column)) for column in mall]
    assert len(set(map(outcome, choices))) == 1
    assert "Several k do about as well" in " ".join(verdict(choices[0]))


def test_the_malls_income_and_spending_make_five_groups(mall):
    choice = choose(mall.iloc[:, 1:])
    assert choice.chosen.k == 5
    assert "These are natural groups" in " ".join(verdict(choice))


def test_a_random_price_does_not_hide_two_groups():
    rng, truth = np.random.default_rng(0), np.arange(600) % 2
    frame = pd.DataFrame(rng.normal(2 * truth[:, None], size=(600, 6))).add_prefix("x")
    segments = cluster(frame.assign(price=rng.choice([9.99, 19.99, 29.99, 39.99, 49.99], 600)))
    assert outcome(segments.choice) == (2, "natural")
    assert adjusted_rand_score(truth, segments.labels) > 0.9


def test_a_sentinel_is_named_and_takes_no_cluster():
    rng, truth = np.random.default_rng(0), np.arange(600) % 2
    frame = pd.DataFrame(
        {"spend": rng.normal(50 + 50 * truth, 5), "visits": rng.normal(10, 2, 600)}
    )
    frame.loc[0, "spend"] = 99999
    segments = cluster(frame)
    assert outcome(segments.choice) == (2, "natural")
    assert adjusted_rand_score(truth, segments.labels) > 0.98
    assert "99999" in " ".join(segments.notes).replace(",", "")


def test_a_term_in_years_or_in_months_gives_the_same_result():
    years = customers()
    first, second = cluster(years), cluster(years.assign(term=12 * years.term))
    assert first.choice == second.choice
    assert first.labels.equals(second.labels)
    assert first.choice.chosen.separation.kind == "slices"


@pytest.mark.parametrize("n", [300, MOST_ROWS + 500])
def test_the_order_of_rows_and_columns_changes_nothing(n):
    frame = customers(n)
    assert choose(frame, max_k=4) == choose(frame.sort_values("age").iloc[:, ::-1], max_k=4)


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize(
    ("sizes", "width"), [([10, 12], 1), ([300, 30, 100], 2), ([8] * 4, 50), ([40] * 13, 5)]
)
def test_finds_the_k_of_blobs(sizes, width, scale):
    assert outcome(choose(blobs(sizes, width), scale)) == (len(sizes), "natural")


def test_clusters_too_small_to_show_a_gap_alone_show_it_together():
    centres = np.repeat(np.mgrid[:4, :3].reshape(2, -1).T * 12, 4, axis=0)
    assert outcome(choose(np.random.default_rng(0).normal(centres))) == (12, "partly natural")


def test_skewed_clusters_stay_whole():
    assert choose(blobs([1000] * 3, 2, "exponential"), "none").chosen.k == 3


def test_groups_in_one_column_of_whole_numbers_are_natural():
    ages = np.random.default_rng(0).integers([20, 55], [32, 70], (200, 2)).ravel()
    assert outcome(choose(ages)) == (2, "natural")


def test_constant_repeated_and_offset_columns_change_nothing():
    features = blobs([100] * 4, 2)
    assert choose(np.c_[features + 1e12, features[:, 0], np.ones(400)], "none").chosen.k == 4


def test_a_long_table_is_sampled_from_all_its_rows():
    choice = choose(blobs([12_000, 12_000, 500], 2), "none", max_k=6)
    assert (choice.chosen.k, choice.rows) == (3, MOST_ROWS)
    assert "on a sample of 10,000 rows" in choice_table(choice, 24_500).title


NO_GROUPS = {
    "uniform": lambda rng, size: rng.random(size),
    "lognormal": lambda rng, size: rng.lognormal(size=size),
    "correlated": lambda rng, size: rng.normal(size=size) + 3 * rng.normal(size=(size[0], 1)),
    "counts": lambda rng, size: rng.geometric(0.1, size),
    "often zero": lambda rng, size: rng.lognormal(3, 1, size) * (rng.random(size) < 0.8),
    "prices": lambda rng, size: rng.choice(rng.lognormal(size=20), size),
    "polarised ratings": lambda rng, size: rng.choice(5, size, p=[0.4, 0.05, 0.05, 0.1, 0.4]),
    "categories": lambda rng, size: rng.choice(["red", "green", "blue"], size),
}


@pytest.mark.parametrize("size", [(1000, 1), (1000, 2), (40, 15)])
@pytest.mark.parametrize("shape", NO_GROUPS)
def test_data_without_groups_gets_slices(shape, size):
    choice = choose(NO_GROUPS[shape](np.random.default_rng(0), size), max_k=10)
    assert choice.chosen.separation.kind == "slices"
    assert choice.chosen.k <= 8 and choice.chosen.smallest > 5
    assert "natural" not in " ".join(verdict(choice))


def test_says_when_no_slices_are_stable():
    text = " ".join(verdict(choose(np.random.default_rng(0).normal(size=(200, 10)))))
    assert "no k up to 8 has clusters that are all stable" in text


def test_says_when_the_best_k_is_at_the_edge():
    assert "raise `max_k`" in " ".join(verdict(choose(blobs([40] * 9, 2), max_k=3)))


def test_a_low_max_k_is_named_even_where_so_few_clusters_show_no_gaps():
    grid = np.repeat(np.mgrid[:6, :6].reshape(2, -1).T * 12, 20, axis=0)
    features = np.random.default_rng(0).normal(grid)
    assert all("raise `max_k`" in " ".join(verdict(choose(features, max_k=k))) for k in (3, 5, 8))
    assert "max_k" not in " ".join(verdict(choose(features, max_k=60)))


def test_a_k_with_more_gaps_that_was_passed_over_is_named(data_dir):
    choice = choose(np.loadtxt(data_dir / "sipu" / "a3.data.gz"), "none", max_k=40)
    assert choice.passed_over.separation.score > choice.chosen.separation.score
    assert verdict(choice)[0].startswith(f"k = {choice.passed_over.k} has a gap at")


def test_a_wide_tables_verdict_rests_on_the_rows_that_chose_k(monkeypatch):
    monkeypatch.setattr("clusterbench.segments.sample.MOST_CELLS", 100)
    segments = cluster(pd.DataFrame(blobs([100, 100], 5)).add_prefix("x"))
    final, searched = segments.separation.borders, segments.choice.chosen.separation.borders
    assert np.log(final[0].p_value) == pytest.approx(np.log(searched[0].p_value))


@pytest.mark.parametrize("values", [[1, 2, 4, 8, 9.5], [1.5, 1.5, 1.5, 5], [0.5] * 30 + [7]])
def test_a_tiny_table_gets_two_slices_and_no_claim(values):
    choice = choose(values, "standard")
    assert outcome(choice) == (2, "slices")
    assert "merely the smallest" in verdict(choice)[0]
    assert choice_table(choice, len(values)).rows[0][0].text == "2"


@pytest.mark.parametrize("values", [[1.5, 2, 3], [7] * 50])
def test_too_few_rows_are_refused(values):
    with pytest.raises(InputError, match="too few different rows"):
        choose(values)
