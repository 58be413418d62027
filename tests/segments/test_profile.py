import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from clusterbench.segments.descriptions import describe
from clusterbench.segments.profile_tables import measure_tables, sizes_table, terminal_tables
from tests.segments.made import profiled, shop


def texts(table):
    return [[cell.full_text for cell in row] for row in table.rows]


def test_medians_and_shares_agree_with_pandas():
    rows, numbers = shop()
    rows.loc[::7, "spend"], rows.loc[::5, "plan"] = np.nan, None
    frame = profiled(rows, numbers, ["visits", "spend", "plan"], "churn")[0].to_frame()
    assert frame.index.tolist() == [1, 2, 3]
    medians = rows[["visits", "spend", "age"]].groupby(numbers).median()
    np.testing.assert_allclose(frame[medians.columns], medians)
    for name, holds in {
        "plan = Gold": rows.plan == "Gold",
        "churn = Yes": rows.churn == "Yes",
        "spend is missing": rows.spend.isna(),
    }.items():
        np.testing.assert_allclose(frame[name], holds.groupby(numbers).mean())
    assert not any(name.startswith(("id", "remark")) for name in frame)


@pytest.mark.parametrize(("n", "tolerance"), [(300, 1e-12), (40_000, 0.03)])
def test_the_contrast_is_cliffs_delta(n, tolerance):
    rng = np.random.default_rng(0)
    numbers = rng.choice([1, 2, 3], n, p=[0.9, 0.07, 0.03])
    x = rng.poisson(3 * numbers)
    (measure,) = profiled(pd.DataFrame({"x": x}), numbers)[0].clustered
    for number, contrast in enumerate(measure.contrast, 1):
        inside, outside = x[numbers == number], x[numbers != number]
        u = mannwhitneyu(inside, outside).statistic
        assert contrast == pytest.approx(2 * u / len(inside) / len(outside) - 1, abs=tolerance)


def test_descriptions_name_what_was_clustered_on_and_nothing_else():
    rows = pd.DataFrame(
        {
            "spend": [1, 2, 3, 4, 2340, 2340, 2500],
            "plan": [*"aaab", *"ccc"],
            "age": [20, 21, 22, 23, 60, 61, 62],
        }
    )
    assert describe(profiled(rows, [1] * 4 + [2] * 3, ["spend", "plan"])[0]) == [
        "low spend (median 2.5); mostly plan = a (75%)",
        "high spend (median 2,340.0); always plan = c",
    ]


def test_the_label_is_shown_beside_each_cluster_and_marked():
    rows, numbers = shop()
    profile, _ = profiled(rows, numbers, ["visits", "spend"], "churn")
    sizes, (clustered, others) = sizes_table(profile), measure_tables(profile)
    churn = (rows.churn == "Yes").groupby(numbers).mean()
    assert sizes.columns[3] == "churn=Yes"
    assert [row[3] for row in texts(sizes)] == [f"{share:.0%}" for share in churn]
    assert [row[0] for row in texts(clustered)] == ["visits", "spend"]
    assert "not clustered on" in others.title
    assert {row[0].split()[0] for row in texts(others)} == {"churn", "plan", "age"}


def test_the_main_class_is_right_among_very_many():
    classes = np.r_[np.repeat(np.arange(50), 10), 900, 900, np.arange(100, 118)]
    rows = pd.DataFrame({"x": np.arange(520.0), "class": classes})
    profile, _ = profiled(rows, [1] * 500 + [2] * 20, ["x"], "class")
    assert texts(sizes_table(profile))[1][3] == "900 (10%)"


def test_of_many_values_the_common_and_the_telling_are_kept():
    towns = [f"town {i % 100}" for i in range(2000)] + ["Rye"] * 5
    rows = pd.DataFrame({"x": np.arange(2005.0), "town": towns})
    frame = profiled(rows, [1] * 2000 + [2] * 5, ["x"])[0].to_frame()
    assert frame["town = Rye"].tolist() == [0, 1] and frame.shape[1] < 20


def test_columns_whose_medians_say_nothing_get_shares():
    rows = pd.DataFrame({"claims": [0] * 16 + [2, 3, 4, 5], "senior": [0, 1, 0, 0, 0] * 4})
    profile, _ = profiled(rows, [1] * 10 + [2] * 10)
    assert profile.to_frame()[["claims > 0", "senior = 1"]].values.tolist() == [
        [0, 0.2],
        [0.4, 0.2],
    ]
    assert "often claims > 0 (40%)" in describe(profile)[1]


@pytest.mark.parametrize(("k", "width"), [(60, 1), (60, 3), (4, 1000)])
def test_no_two_descriptions_are_the_same(k, width):
    rng = np.random.default_rng(0)
    numbers = np.repeat(np.arange(1, k + 1), 5)
    values = rng.normal(size=(k, width))[numbers - 1] + rng.normal(size=(5 * k, width)) / 1000
    profile, _ = profiled(pd.DataFrame(values).add_prefix("x"), numbers)
    assert len(set(describe(profile))) == k
    assert all("median" in text and "rows like" not in text for text in describe(profile))
    assert all(len(table.rows) <= 60 for table in terminal_tables(profile))


def test_clusters_with_equal_medians_claim_no_difference():
    rows = pd.DataFrame({"x": [-1.0, 0, 1, -9, 0, 9]})
    assert describe(profiled(rows, [1, 1, 1, 2, 2, 2])[0]) == ["rows like row 2", "rows like row 5"]


def test_an_embedding_is_described_by_its_typical_text():
    numbers = np.repeat([1, 2], 10)
    rows = pd.DataFrame(np.random.default_rng(0).normal(5 * numbers[:, None] - 7, size=(20, 64)))
    rows = rows.add_prefix("dim_").assign(
        id=[f"a{i}" for i in range(20)],
        text=[f"{['Oil prices', 'Football'][i // 10]} {i} {'and so on ' * 5}" for i in range(20)],
    )
    profile, _ = profiled(rows, numbers, list(rows)[:64])
    first, second = describe(profile)
    assert first.startswith("marked by the words oil, prices; rows like “Oil prices")
    assert second.startswith("marked by the words football; rows like “Football")
    assert "dim_" not in str(terminal_tables(profile))


def test_a_survey_with_numbered_questions_is_no_embedding():
    numbers = np.repeat([1, 2], 10)
    rows = pd.DataFrame({f"Q{i}": 2 * numbers for i in range(40)})
    rows["comment"] = [f"no comment {i}" for i in range(20)]
    assert describe(profiled(rows, numbers, list(rows)[:40])[0])[0].startswith("low Q0 (median 2)")


@pytest.mark.parametrize(("first", "lowest"), [(1, 0.5), (1990, -3.5)])
def test_a_run_of_months_or_years_is_no_embedding(first, lowest):
    numbers = np.repeat([1, 2], 10)
    rows = pd.DataFrame({f"rate_{first + i}": lowest + numbers for i in range(24)})
    rows["country"] = [f"country {i}" for i in range(20)]
    assert describe(profiled(rows, numbers, list(rows)[:24])[0])[0].startswith("low rate_")


def test_two_answers_numbered_1_and_2_get_shares_and_years_no_comma():
    rows = pd.DataFrame({"sex": [1, 1, 1, 2, 2, 2], "built_yr": [1990] * 3 + [2010] * 3})
    first, _ = describe(profiled(rows, rows.sex)[0])
    assert first == "low built_yr (median 1990); always sex = 1"


def test_typical_rows_are_nearest_the_centre_and_keep_their_ids():
    rows = pd.DataFrame({"id": np.arange(10**17, 10**17 + 6), "x": [0, 4.5, 5, 6, 10, 100]})
    profile, _ = profiled(rows, [1] * 5 + [2], ["x"], ids=["id"])
    assert texts(terminal_tables(profile)[-1]) == [
        ["1", "3", "100000000000000002", "5.0"],
        ["1", "2", "100000000000000001", "4.5"],
        ["1", "4", "100000000000000003", "6.0"],
        ["2", "6", "100000000000000005", "100.0"],
    ]


def test_noise_comes_last_and_is_no_cluster():
    profile, _ = profiled(pd.DataFrame({"x": [1.0, 2, 3, 50]}), [1, 1, 1, -1])
    assert texts(sizes_table(profile))[1] == ["Noise", "1", "25.0%", "rows that are in no cluster"]
    assert profile.to_frame().x.tolist() == [2]


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (np.array([0, 1, 10, 11]) + 1.7e12, ["1,700,000,000,000.5", "1,700,000,000,010.5"]),
        (np.array([0, 1, 10, 11]) * 1e-30, ["5.0e-31", "105.0e-31"]),
        ([0.1] * 4, ["0.1", "0.1"]),
        ([0, 0, 0, 0], ["0", "0"]),
        ([2, 2, np.nan, np.nan], ["2", "–"]),
    ],
)
def test_medians_keep_the_digits_that_tell_clusters_apart(values, shown):
    (table,) = measure_tables(profiled(pd.DataFrame({"x": values}), [1, 1, 2, 2])[0])
    assert texts(table)[0][1:3] == shown


def test_a_share_is_100_percent_only_if_it_is_all():
    rows = pd.DataFrame({"plan": ["a"] * 999 + ["b"] * 501})
    first, second = describe(profiled(rows, [1] * 1000 + [2] * 500)[0])
    assert (first, second) == ("mostly plan = a (>99%)", "always plan = b")


def test_columns_of_any_type_are_profiled_or_left_to_the_typical_rows():
    rows = pd.DataFrame(
        {
            "x": pd.array([1, None, 3, 7, 8, 9], "Int64"),
            "member": pd.array([True, None, True, False, False, False], "boolean"),
            "tier": pd.Categorical([2, 2, 2, 3, 3, None], [1, 2, 3]),
            "day": pd.to_datetime(["2024-01-01"] * 6),
            "tags": [["a"]] * 6,
            "empty": [None] * 6,
        }
    )
    profile, _ = profiled(rows, [1, 1, 1, 2, 2, 2], ["x"])
    assert profile.texts == ["day", "tags", "empty"]
    frame = profile.to_frame()
    assert frame.loc[1, ["x", "member = True", "tier = 2"]].tolist() == [2, 2 / 3, 1]
    assert len(terminal_tables(profile)[-1].rows) == 6


def test_the_terminal_shows_the_largest_clusters_but_compares_them_with_all():
    numbers = np.r_[np.repeat(np.arange(1, 151), 2), -1]
    profile, _ = profiled(pd.DataFrame({"x": numbers.astype(float)}), numbers)
    sizes, medians, typical = terminal_tables(profile)
    assert [row[0].text for row in sizes.rows] == [*map(str, range(1, 101)), "Noise"]
    assert "These are the 100 largest of 150 clusters." in sizes.notes
    assert sizes.rows[99][-1].text == "high x (median 100)"
    assert [cell.text for cell in medians.rows[-1]] == ["Noise", "-1"]
    assert len(typical.rows) == 100
    assert describe(profile)[149] == "highest x (median 150)"
