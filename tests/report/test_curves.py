from dataclasses import replace

import numpy as np
import pytest

from clusterbench.analysis.tuning import as_reported
from clusterbench.experiment.scored_runs import Tuning
from clusterbench.metrics import METRICS
from tests.report.made import blobs, make_results, run
from tests.report.test_figures import build, marks, texts

pytestmark = pytest.mark.filterwarnings("error")


def sweep(sizes):
    rows = [run(f"d{n}", "a", time=n * 1e-4, ari=0.5) for n in sizes]
    rows += [run(f"d{n}", "published", ari=0.25) for n in sizes]
    results = make_results(rows, ["time", "ari"], {f"d{n}": blobs(n) for n in sizes})
    datasets = {
        name: info._replace(sweep="size", swept={"n": len(info.data.features)})
        for name, info in results.datasets.items()
    }
    return replace(results, datasets=datasets)


def grid(scores, tuned):
    """From {data set: {eps: ARI}}, beside an algorithm that has no eps."""
    rows = [
        run(dataset, name, ari=ari, clusters=3)
        for dataset, by_eps in scores.items()
        for name, ari in [*((f"db (eps={e})", a) for e, a in by_eps.items()), ("other", 0.1)]
    ]
    grids = {f"db (eps={eps})": ("db", {"eps": eps}) for eps in scores["d"]}
    tuning = {"db": Tuning(METRICS["ari"], dict.fromkeys(grids, ""))} if tuned else {}
    return as_reported(make_results(rows, ["ari"], grids=grids, tuned=tuning))


def test_each_metric_gets_a_chart_against_n_and_a_missing_time_is_told():
    figure = build(sweep([1000, 10, 100]), kind="curve", x="n", metric=["time", "ari"])
    time, ari = figure.axes
    assert marks(time, "o") == pytest.approx(np.array([[10, 0.001], [100, 0.01], [1000, 0.1]]))
    assert marks(ari, "s")[:, 1].tolist() == [0.25] * 3
    assert [time.get_xscale(), time.get_yscale(), ari.get_yscale()] == ["log", "log", "linear"]
    assert {"10 ms", "1,000"} <= set(texts(figure))
    assert "Time has no value for published." in figure.notes


@pytest.mark.parametrize(("log", "scale"), [(None, "linear"), ("x", "log")])
def test_even_steps_get_a_log_axis_only_when_asked(log, scale):
    figure = build(sweep([10, 200, 400, 600]), kind="curve", x="n", metric="ari", log=log)
    assert figure.axes[0].get_xscale() == scale


def test_outliers_are_a_share_of_the_rows():
    data = {f"d{n}": replace(blobs(100), is_noise=np.arange(100) < n) for n in (0, 20)}
    results = make_results([run(name, "a", ari=1.0) for name in data], ["ari"], data)
    assert marks(build(results, kind="curve", x="outliers").axes[0], "o")[:, 0].tolist() == [0, 0.2]


@pytest.mark.parametrize("tuned", [False, True])
def test_a_parameters_curve_has_every_setting(tuned):
    figure = build(grid({"d": {1: 0.9, 0.5: 0.4, 2: 0.2}}, tuned), kind="curve", x="eps")
    curve, level = figure.axes[0].lines
    assert curve.get_xydata().tolist() == [[0.5, 0.4], [1, 0.9], [2, 0.2]]
    assert level.get_xydata().tolist() == [[0.5, 0.1], [2, 0.1]]


def test_a_parameter_that_is_no_number_keeps_its_order():
    figure = build(grid({"d": {"$b$": 0.9, None: 0.4, 2: 0.2}}, True), kind="curve", x="eps")
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()] == ["$b$", "None", "2"]
    assert list(figure.axes[0].lines[0].get_ydata()) == [0.9, 0.4, 0.2]


def test_an_average_leaves_out_a_setting_that_lacks_a_data_set():
    results = grid({"d": {1: 0.5, 2: 1.0}, "e": {1: 0.25, 2: np.nan}}, True)
    (axes,) = build(results, kind="curve", x="eps", average=True).axes
    np.testing.assert_equal(axes.lines[0].get_ydata(), [0.375, np.nan])
