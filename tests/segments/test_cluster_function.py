import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clusterbench

PLUGIN = """
import os, warnings

class Mine:
    def __init__(self, k, seed):
        self.k, self.seed = k, seed

    def fit_predict(self, X):
        with open({log!r}, "a") as log:
            print(os.getpid(), self.k, self.seed, len(X), file=log)
        warnings.warn("rough")
        return (X[:, 0] < 0) * 7
"""


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    columns = {
        "name": ["Al", "Bo", "Cy", "Di", "Ed"],
        "age": [60, 20, 22, 62, 21],
        "spend": [900, 100, 110, 910.5, 120],
    }
    return pd.DataFrame(columns, index=[9, 3, 3, 7, 1])


def test_describes_a_frame_and_prints_nothing(shop, capsys):
    before = shop.copy()
    segments = clusterbench.cluster(shop, k=np.int64(2), drop=None)
    assert isinstance(segments, clusterbench.Segments)
    assert (segments.k, segments.columns) == (2, ["age", "spend"])
    assert shop.assign(cluster=segments.labels)["cluster"].tolist() == [2, 1, 1, 2, 1]
    assert segments.sizes.to_dict() == {1: 3, 2: 2}
    means = shop.groupby(segments.labels)[segments.columns].mean()
    pd.testing.assert_frame_equal(segments.profile, means, check_index_type=False)
    assert "k = 2, of sizes 3, 2" in repr(segments) and "Left out 'name'" in repr(segments)
    assert capsys.readouterr().out == "" and shop.equals(before)


def test_labels_are_the_outputs_column_and_a_dropped_row_has_none(shop):
    shop.iloc[1, 2] = np.nan
    shop.to_csv("shop.csv", index=False)
    for data in shop, "shop.csv", Path("shop.csv"):
        labels = clusterbench.cluster(data, 2, missing="drop", out="out.csv").labels
        assert labels.tolist() == [1, pd.NA, 2, 1, 2]
        assert pd.read_csv("out.csv", dtype={"cluster": "Int64"})["cluster"].tolist() == [*labels]


def test_k_is_chosen_by_default_and_columns_keep_the_frames_names():
    centres = np.repeat([[0, 0], [20, 0], [0, 20]], 30, axis=0)
    frame = pd.DataFrame(np.random.default_rng(0).normal(centres))
    segments = clusterbench.cluster(frame, max_k=6)
    assert (segments.k, segments.columns, list(segments.profile)) == (3, [0, 1], [0, 1])
    assert "Chose k = 3" in repr(segments)


def test_a_plug_in_is_fitted_once_in_another_process(shop, tmp_path, capsys):
    Path("mine.py").write_text(PLUGIN.format(log=str(tmp_path / "log")))
    segments = clusterbench.cluster(shop, 3, algorithm="mine.py:Mine", seed=4)
    pid, *call = map(int, Path("log").read_text().split())
    assert pid != os.getpid() and call == [3, 4, 5]
    assert segments.labels.tolist() == [2, 1, 1, 2, 1]
    assert "Method: Mine, k = 3, seed 4. It gave 2 clusters." in segments.notes
    assert "Mine warned: UserWarning: rough" in segments.notes
    assert capsys.readouterr() == ("", "")


def test_noise_is_in_no_cluster():
    frame = pd.DataFrame({"x": np.r_[40, np.linspace(0, 1, 9), np.linspace(5, 6, 7)]})
    segments = clusterbench.cluster(frame, algorithm="sklearn.cluster.DBSCAN", scale="none")
    assert segments.labels.tolist() == [pd.NA] + [1] * 9 + [2] * 7
    assert (segments.k, segments.sizes.tolist()) == (2, [9, 7])
    assert segments.profile["x"].tolist() == pytest.approx([0.5, 5.5])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"k": 0}, "`k`: should be a whole number of at least 1, or 'auto', not 0"),
        ({"k": True}, "not True"),
        ({"k": 2.5}, "not 2.5"),
        ({"k": 2, "max_k": 5}, "`max_k` goes with k='auto'"),
        ({"maxk": 5}, "did you mean 'max_k'"),
        ({"scale": "standrad"}, "`scale`: .* did you mean 'standard'"),
        ({"seed": -1}, "`seed`: should be greater than or equal to 0"),
        ({"algorithm": "ward", "effort": "fast"}, "ward has no `effort`"),
        ({"sheet": "Sales"}, "`sheet` is only for files"),
        ({"drop": "aeg"}, "did you mean 'age'"),
        ({"out": "mine.csv"}, "add `overwrite=True`"),
        ({"data": [[1, 2]]}, "a DataFrame or a path, not list"),
    ],
)
def test_bad_keywords_are_named_as_in_python(shop, keywords, message):
    Path("mine.csv").write_text("mine")
    with pytest.raises(ValueError, match=message) as caught:
        clusterbench.cluster(**{"data": shop} | keywords)
    assert "--" not in str(caught.value)


def test_the_bands_of_pandas_cut_keep_their_names():
    frame = pd.DataFrame({"x": np.r_[np.arange(10) / 10, 50 + np.arange(10) / 10]})
    profile = clusterbench.cluster(frame.assign(band=pd.cut(frame.x, [-1, 5, 99])), 2).profile
    assert sorted(profile["band = (-1, 5]"]) == [0, 1]
