import sqlite3
import sys
from contextlib import closing
from pathlib import PureWindowsPath

import numpy as np
import pytest

from clusterbench.experiment.execution.estimator import checked_labels
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.store import open_store, sqlite_uri


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        ([0, 1, -1], [0, 1, -1]),
        ([1.0, 0.0, 1.0], [1, 0, 1]),
        ([True, False, True], [1, 0, 1]),
        ([10**15, -1, 7], [1, -1, 0]),
        (np.array([200, 0, 200], dtype=np.uint8), [1, 0, 1]),
    ],
)
def test_usable_labels_keep_their_partition(returned, expected):
    assert checked_labels(returned, 3).tolist() == expected


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (None, "got NoneType"),
        ([0, 1], r"shape \(2,\)"),
        ([[0], [1], [0]], r"shape \(3, 1\)"),
        ([0, 0.5, 1], r"labels\[1\] is 0.5"),
        ([0, 1, np.nan], r"labels\[2\] is nan"),
        ([0, -2, 1], r"labels\[1\] is -2"),
        (["a", "b", "a"], "whole numbers"),
    ],
)
def test_unusable_labels_are_refused(returned, words):
    with pytest.raises(ValueError, match=words):
        checked_labels(returned, 3)


@pytest.mark.parametrize("n", [127, 128, 129, 32768, 32769])
def test_labels_and_starts_come_back_from_the_store_whole(tmp_path, n):
    labels, starts = np.arange(n), np.array([[0.1, 1e300], [-2.0, 3.0], [0, 0]])
    labels[0] = -1
    outcome = Outcome(OK, "", 0.5, 7, 2, "here", True, checked_labels(labels, n), starts)
    with open_store(tmp_path) as store:
        store.put([("key", outcome)])
    with open_store(tmp_path) as store:
        stored = store.get("key")
    assert stored[:7] == outcome[:7]
    np.testing.assert_array_equal(stored.labels, labels)
    np.testing.assert_array_equal(stored.starts, starts)


@pytest.mark.skipif(sys.platform != "linux", reason="here //tmp/a stands in for a server's share")
def test_a_store_on_a_network_drive_opens(tmp_path):
    with open_store(tmp_path / "50% #1"):
        pass
    on_server = PureWindowsPath(f"/{tmp_path}/50% #1/.store/fits.sqlite")
    assert on_server.drive.startswith("\\\\")
    with closing(sqlite3.connect(f"{sqlite_uri(on_server)}?immutable=1", uri=True)) as store:
        assert store.execute("SELECT count(*) FROM fits").fetchone() == (0,)
    assert sqlite_uri(PureWindowsPath(r"C:\a b\c")) == "file:///C:/a%20b/c"
