from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import clusterbench
from clusterbench.datasets.prepare import scale
from clusterbench.segments.options import PrepareOptions
from clusterbench.segments.preparation import prepare_table

TRUTH = np.tile([0, 1], 300)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def groups(rng):
    spend, visits = rng.normal(50 + 50 * TRUTH, 5), rng.normal(8 + 4 * TRUTH, 1)
    return pd.DataFrame({"spend": spend, "visits": visits})


@pytest.fixture
def mixed(rng):
    return pd.DataFrame(
        {
            "spend": rng.lognormal(5, 1.2, 600).round(2),
            "term": rng.integers(1, 4, 600),
            "plan": rng.choice(["basic", "plus", "pro"], 600),
            "member": rng.random(600) < 0.4,
            "paper": rng.choice(["Yes", "No"], 600),
        }
    )


def prepared(source, **options):
    return prepare_table(source, PrepareOptions(**options))


def done(preparation):
    return {treatment.name: treatment for treatment in preparation.treatments}


def variances(preparation):
    points = preparation.prepared.points
    return {c.name: points[:, c.features].var(axis=0).sum() for c in preparation.prepared.columns}


@pytest.mark.parametrize("kind", ["positive", "zeros", "negative", "both signs"])
def test_skewed_amounts_are_compressed_whatever_their_unit(rng, kind):
    factors = {"positive": [1], "zeros": [0, 1, 1], "negative": [-1], "both signs": [-1, 1, 1]}
    amounts = rng.lognormal(0, 1.5, 600) * rng.choice(factors[kind], 600)
    points, *others = (
        prepared(pd.DataFrame({"x": amounts * unit})).prepared.points for unit in (1, 12, 1e-170)
    )
    assert all((each == points).all() for each in others)
    assert abs(points).max() < 5 and (np.diff(points[np.argsort(amounts), 0]) >= 0).all()
    assert abs(prepared(pd.DataFrame({"x": amounts}), compress=False).prepared.points).max() > 5


def test_other_numbers_are_standardised_and_constants_left_out(groups):
    preparation = prepared(groups.assign(branch=0.1))
    assert np.allclose(preparation.prepared.points, scale(groups.to_numpy(), "standard"), atol=1e-6)
    assert done(preparation)["branch"].phrase == "left out: it is constant"


@pytest.mark.parametrize(
    ("value", "copies"), [(99999, 1), (-999, 1), (99999, 40), (-999, 120), (1e6, 20), (5432.1, 1)]
)
def test_wild_cells_are_named_and_take_no_cluster(groups, value, copies):
    groups.loc[7 : 6 + copies, "spend"] = value
    segments = clusterbench.cluster(groups, 2)
    assert ari(TRUTH, segments.labels) > 0.95
    assert f"Wild in column 'spend': {value:.15g} (row 8)" in repr(segments)
    assert done(segments.preparation)["spend"].wild_rows.tolist() == [*range(7, 7 + copies)]
    assert copies in clusterbench.cluster(groups, 3, cap=False, compress=False).sizes.tolist()


def test_scattered_typos_are_wild_beside_a_far_off_group(rng):
    values = rng.normal(100, 10, (2000, 2))
    values[:8, 0], values[8:18, 1], values[18, 1] = np.geomspace(500, 9e4, 8), range(900, 910), 7e4
    found = done(prepared(pd.DataFrame(values)))
    assert (found["0"].wild_rows.tolist(), found["1"].wild_rows.tolist()) == ([*range(8)], [18])


def test_codes_at_both_ends_among_ratings_and_among_large_amounts(rng):
    frame = pd.DataFrame({"rating": rng.integers(1, 6, 600), "pay": rng.lognormal(10, 1, 600)})
    frame.loc[:29, "rating"], frame.loc[30, "rating"], frame.loc[40:42, "pay"] = 99, -99, -999
    found = done(prepared(frame))
    assert [len(found[name].wild_rows) for name in frame] == [31, 3]


@pytest.mark.parametrize(("size", "columns"), [(3, ["spend", "visits"]), (8, ["spend"])])
def test_a_small_far_off_group_is_kept(groups, rng, size, columns):
    groups.loc[: size - 1, columns] = rng.normal(1000, 5, (size, len(columns)))
    segments = clusterbench.cluster(groups, 3)
    assert segments.sizes[3] == size and (segments.labels[:size] == 3).all()
    assert "Wild" not in repr(segments) and "Skewed" not in repr(segments)


def test_each_category_weighs_as_one_column_but_a_rare_flag_less(mixed):
    rare = np.arange(600) < 3
    found = variances(prepared(mixed.assign(rare=rare, rare_number=rare * 1)))
    assert [found[name] for name in mixed] == pytest.approx([1] * 5)
    assert found["rare"] == pytest.approx(found["rare_number"]) and found["rare"] < 0.1


def test_categories_count_if_they_are_most_of_the_table_or_are_named(mixed):
    few = mixed[["spend", "term", "plan"]]
    for frame, options, expected in [
        (mixed, {}, list(mixed)),
        (mixed, {"categories": False}, ["spend", "term"]),
        (mixed, {"scale": "standard"}, ["spend", "term"]),
        (few, {}, ["spend", "term"]),
        (few, {"categories": True}, list(few)),
        (few, {"columns": ["spend", "plan"]}, ["spend", "plan"]),
        (few, {"as_category": "plan"}, list(few)),
    ]:
        assert [c.name for c in prepared(frame, **options).prepared.columns] == expected
    assert done(prepared(few, as_category="term"))["term"].role == "category"
    with pytest.raises(ValueError, match="`as_category`, but also in `drop`"):
        prepared(few, as_category="term", drop="term")


def test_names_dates_and_ids_are_no_categories_and_rare_values_are_pooled(mixed, rng):
    mixed["name"] = [f"p{i}x" for i in range(600)]
    mixed["joined"] = rng.choice(["2024-01-31", "2024-02-29"], 600)
    mixed["shop_id"] = rng.choice(["a", "b"], 600)
    mixed["town"] = [f"town {i}" for i in rng.integers(0, 40, 600)]
    found = done(prepared(mixed))
    assert [found[name].role for name in ("name", "joined", "shop_id")] == ["left out"] * 3
    assert "the 21 rarest count as one" in found["town"].phrase


def test_a_missing_category_is_a_value_unless_rows_are_dropped(mixed):
    mixed.loc[:3, "paper"] = [None, "NA", " yes", "?"]
    assert "2 values, weighted as one column; 3 missing" in done(prepared(mixed))["paper"].phrase
    assert prepared(mixed, missing="drop").rows.index[:2].tolist() == [2, 4]


def test_a_category_has_the_same_profile_whether_or_not_it_is_clustered_on(mixed):
    mixed.loc[:3, "paper"] = [None, "NA", " yes", "?"]
    for options in {}, {"drop": "paper"}:
        profile = clusterbench.cluster(mixed, 2, **options).profile
        assert {*profile.filter(like="paper")} == {"paper = Yes", "paper = No", "paper is missing"}


@pytest.mark.parametrize("missing", ["drop", "impute"])
def test_text_among_numbers_is_named_even_after_an_empty_cell(tmp_path, missing):
    path = tmp_path / "loans.csv"
    path.write_text("age,children\n30,\n41,0\n35,3+\n52,1\n47,n/a\n33,2\n38,3+\n29,0\n")
    note = "Text counts as missing in 2 cells of the column 'children', such as '3+' (line 4)."
    assert note in prepared(path, missing=missing).notes


def test_rows_have_every_column_in_its_own_units(tmp_path):
    path = tmp_path / "shop.csv"
    path.write_text("code,name,age,spend,kind\n007,Al,20,1.5,a\n008,,n/a,2,b\n009,Cy,30,3,a\n")
    rows = prepared(path, missing="impute", label="kind", drop="spend").rows
    assert rows.astype(object).fillna("-").to_numpy().tolist() == [
        ["007", "Al", 20.0, 1.5, "a"],
        ["009", "Cy", 30.0, 3.0, "a"],
    ]


@pytest.mark.parametrize("form", ["npy", "numbered", "lists", "word2vec"])
def test_embeddings_keep_their_geometry(tmp_path, rng, form):
    vectors = (rng.lognormal(size=(60, 32)) * np.linspace(1, 3, 32)).round(4)
    source = tmp_path / "vectors.npy"
    np.save(source, vectors)
    if form == "numbered":
        source = pd.DataFrame(vectors).add_prefix("dim_")
    elif form == "lists":
        source = pd.DataFrame({"embedding": list(vectors)})
    elif form == "word2vec":
        lines = [f"w{i} {' '.join(map(str, row))}" for i, row in enumerate(vectors)]
        source.write_text("\n".join(["60 32", *lines]))
    assert np.array_equal(prepared(source).prepared.points, vectors)


def test_a_vector_beside_other_columns_shares_one_scale_and_loses_a_wild_cell(rng):
    vectors = rng.normal(size=(200, 24)) * np.linspace(1, 3, 24)
    frame = pd.DataFrame(vectors).add_prefix("v").assign(price=rng.normal(500, 100, 200))
    frame.loc[0, "v3"] = 99999
    preparation = prepared(frame)
    ratios = preparation.prepared.points[1:, :24] / vectors[1:]
    assert np.allclose(ratios, ratios[0, 0], rtol=1e-6)
    assert np.mean([*variances(preparation).values()]) == pytest.approx(1, abs=0.2)
    assert done(preparation)["v3"].wild_rows.tolist() == [0]


def test_monthly_amounts_are_compressed_on_one_scale_whatever_their_unit(rng):
    sales = pd.DataFrame(rng.lognormal(rng.normal(5, 1.5, (600, 1)), 0.2, (600, 24)))
    sales = sales.add_prefix("month_")
    segments = clusterbench.cluster(sales, 4)
    assert segments.sizes.min() > 60 > clusterbench.cluster(sales, 4, compress=False).sizes.min()
    assert len({(each.knee, each.spread) for each in segments.preparation.recipe.numbers}) == 1
    assert np.array_equal(prepared(sales * 12).prepared.points, segments.clustering.features)
    assert segments.assign(sales).equals(segments.labels)


@pytest.mark.parametrize("share_with_income", [1, 0.04])
def test_an_amount_among_a_hundred_flags_does_not_drown_them(rng, share_with_income):
    flags = rng.random((600, 120)) < 0.3 + 0.4 * TRUTH[:, None]
    frame = pd.DataFrame(flags * 1, columns=list(map("".join, permutations("abcde"))))
    assert done(prepared(frame))["abcde"].role == "vector"
    frame["income"] = rng.normal(50_000, 10_000, 600) * (rng.random(600) < share_with_income)
    assert ari(TRUTH, clusterbench.cluster(frame, 2).labels) == 1


def test_an_array_of_unlike_columns_is_standardised(tmp_path, groups):
    np.save(tmp_path / "table.npy", groups.to_numpy() * [1000, 1])
    assert [*variances(prepared(tmp_path / "table.npy")).values()] == pytest.approx([1, 1])


@pytest.mark.parametrize("method", ["none", "minmax", "standard", "l2"])
def test_an_explicit_scale_only_scales_the_numbers(mixed, method):
    mixed = mixed.assign(constant=2.0)
    mixed.loc[0, "term"] = 99999
    segments = clusterbench.cluster(mixed, 5, scale=method)
    points = scale(mixed[["spend", "term", "constant"]].to_numpy(), method)
    assert np.array_equal(segments.preparation.prepared.points, points)
    direct = clusterbench.SplitMergeKMeans(5, random_state=0).fit_predict(points)
    assert ari(direct, segments.labels) == 1


def test_neither_order_nor_unit_changes_the_clusters(mixed):
    labels = clusterbench.cluster(mixed, 9, algorithm="kmeans").labels
    other = mixed.sample(frac=1, random_state=1).iloc[:, ::-1].assign(term=mixed["term"] * 12)
    assert clusterbench.cluster(other, 9, algorithm="kmeans").labels.sort_index().equals(labels)


def test_a_price_of_a_few_values_does_not_hide_two_groups(rng):
    frame = pd.DataFrame(rng.normal(2 * TRUTH[:, None], size=(600, 6)), columns=list("abcdef"))
    frame["price"] = rng.choice([9.99, 19.99, 29.99, 39.99, 49.99], 600)
    assert ari(TRUTH, clusterbench.cluster(frame, 2).labels) > 0.9


@pytest.fixture
def tables(data_dir):
    if not (data_dir / "tables").is_dir():
        pytest.skip("needs the public tables")
    return data_dir / "tables"


@pytest.mark.parametrize(
    ("name", "k", "label", "least"), [("votes", 2, "Class", 0.55), ("penguins", 3, "species", 0.75)]
)
def test_public_tables_give_their_classes(tables, name, k, label, least):
    found = clusterbench.cluster(tables / f"{name}.csv", k, label=label, missing="impute")
    assert ari(found.clustering.classes, found.clustering.labels) >= least


def test_public_customers_give_useful_segments(tables):
    sizes = clusterbench.cluster(tables / "rfm.csv", 4).sizes
    assert sizes.min() >= 0.1 * sizes.sum()
    telco = clusterbench.cluster(tables / "telco.csv", 4, label="Churn", missing="impute")
    churn = pd.Series(telco.clustering.classes == "Yes").groupby(telco.clustering.labels).mean()
    assert np.ptp(churn) >= 0.35
    assert telco.profile["Churn = Yes"].tolist() == pytest.approx(churn.tolist())
