import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from clusterbench import cluster
from clusterbench.metrics import Clustering
from clusterbench.segments import figures
from clusterbench.segments.choose_k import choose_k
from clusterbench.segments.options import PrepareOptions
from clusterbench.segments.page import write_report
from clusterbench.segments.preparation import prepare_table
from clusterbench.segments.profile import profile_of
from clusterbench.segments.separation import measure_separation
from clusterbench.segments.stability import Stability
from tests.segments.made import profiled, shop


@pytest.fixture
def report(tmp_path):
    def report(rows, numbers, findings=(None, None, None), **options):
        rows.to_csv(file := tmp_path / "shop.csv", index=False)
        found = cluster(file, k=1, **options)
        clustering = Clustering(found.preparation.prepared.points, np.asarray(numbers))
        segments = replace(found, clustering=clustering, choice=findings[0])
        vars(segments).update(separation=findings[1], resampling=findings[2])
        write_report(tmp_path / "report.html", segments)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return report


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page.split("<body>")[1])).split())


def test_the_page_leads_with_a_summary_and_needs_no_other_file(report):
    rows, numbers = shop()
    page = report(rows, numbers, label="churn")
    churn, text = (rows.churn == "Yes").groupby(numbers).mean(), words(page)
    assert text.startswith("3 clusters in shop.csv 100 rows, compared by 3 columns.")
    assert "The largest holds 50% of them, and the smallest 20%." in text
    assert f"to {churn[1]:.0%} in cluster 1" in text
    assert "called on day" in text and "churn left out: it holds the classes (--label)" in text
    assert [source[:22] for source in re.findall('src="(.*?)"', page)] == [
        "data:image/png;base64,"
    ] * 3
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))


def test_the_summary_says_how_sure_the_clusters_are(report):
    numbers = np.repeat([1, 2], [60, 40])
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)) + 9 * numbers[:, None])
    rows.columns = ["a", "b"]
    _, prepared = profiled(rows, numbers)
    stability = Stability({1: 0.99, 2: 0.5}, k=2, resamples=40, rows=50)
    findings = choose_k(prepared, 4, 0), measure_separation(prepared, numbers), stability
    summary, rest = words(report(rows, numbers, findings)).split("Each is shown with")
    assert "natural groups" in summary and "Unstable (under 0.6): cluster 2." in summary
    assert "40 rows, 40% of all. Stability: 0.50." in rest and "Chose k = 2" in rest


def test_users_text_stays_text(report):
    rows, numbers = shop()
    names = {"visits": "<b>x</b>", "spend": r"$\x$", "age": "年龄", "plan": "=1+1" + "long" * 500}
    rows = rows.assign(remark="<script>" + rows.remark, churn=rows.churn + '"><i>')
    page = report(rows.rename(columns=names), numbers, label="churn")
    assert "<b>" not in page and "<i>" not in page and page.count("<script>") == 1
    assert all(name[:10] in words(page) for name in names.values())


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ([1] * 100, "All of the rows"),
        ([-1] * 100, "100% of the rows are noise"),
        ([1] * 90 + [-1] * 10, "10% of the rows are noise"),
        (range(1, 101), "These are the 60 largest of 100 clusters."),
    ],
)
def test_any_number_of_clusters(report, numbers, expected):
    assert expected in words(report(shop()[0], numbers, label="churn"))


def test_ids_and_dates_are_not_profiled_even_if_dropped(tmp_path):
    rows = shop()[0].assign(customer_id=np.arange(100) * 7, day=["2024-01-02", "2024-01-03"] * 50)
    rows.to_csv(file := tmp_path / "shop.csv", index=False)
    preparation = prepare_table(file, PrepareOptions(drop=["customer_id", "age"]))
    profile = profile_of(preparation, shop()[1])
    assert profile.texts == ["id", "remark", "customer_id", "day"]
    assert "age" in [one.name for one in profile.others]
    assert profile.place(0) == "line 2"


def test_the_loadings_name_the_columns_that_go_with_each_axis():
    a, b = np.random.default_rng(0).normal(size=(2, 500))
    rows = pd.DataFrame({"up": 9 * a, "down": -5 * a, "across": b})
    profile, prepared = profiled(rows, 1 + (a > 0))
    first, second = figures.draw_loadings(profile, figures.draw_map(profile, prepared)).axes
    for axes, expected in (first, {"up": 1, "down": -1}), (second, {"across": 1}):
        names = [label.get_text() for label in axes.get_yticklabels()]
        bars = dict(zip(names, [bar.get_width() for bar in axes.patches], strict=True))
        assert bars == pytest.approx(expected, abs=0.01)


def test_the_map_of_a_large_table_is_a_sample_with_every_cluster():
    numbers = np.r_[np.ones(50_000, int), 2]
    profile, prepared = profiled(pd.DataFrame({"x": np.arange(50_001.0)}), numbers)
    drawn = figures.draw_map(profile, prepared)
    assert len(drawn.rows) <= 10_001 and 50_000 in drawn.rows
    assert drawn.figure.axes[0].get_xlabel() == "x"
