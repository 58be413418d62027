import _thread
import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from clusterbench import KMeans, PIFKMeans
from clusterbench.kernels.runtime import rounds
from clusterbench.kernels.runtime.threads import map_ranges, thread_count

X = np.random.default_rng(0).normal(size=(30_000, 6))


def fingerprint(_=None):
    model = KMeans(12, random_state=0, max_iter=30).fit(X)
    return model.labels_.tobytes(), model.cluster_centers_.tobytes(), model.inertia_


def test_scikit_learns_limit_is_ours():
    with threadpool_limits(1):
        assert thread_count() == 1
        assert set(map_ranges(lambda *_: threading.get_ident(), 50, 1)) == {threading.get_ident()}


def test_ranges_come_back_in_order():
    assert map_ranges(lambda *ends: ends, 10, 4) == [(0, 4), (4, 8), (8, 10)]


def test_a_tasks_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_ranges(lambda start, stop: 1 / (start - 7), 20, 1)


@pytest.mark.parametrize("threads", [1, 3, 16])
def test_any_number_of_threads_gives_the_same_bits(threads, monkeypatch):
    expected = fingerprint()
    monkeypatch.setattr(rounds, "thread_count", lambda: threads)
    assert fingerprint() == expected


@pytest.mark.parametrize("threads", [1, 3, 16])
def test_any_number_of_threads_makes_the_same_local_moves(threads, monkeypatch):
    table = X[:, :2] ** 3
    expected = PIFKMeans(30, undo_bad_moves=False, random_state=0).fit(table)
    assert expected.inertia_ != KMeans(30, init="random", random_state=0).fit(table).inertia_
    monkeypatch.setattr(rounds, "thread_count", lambda: threads)
    model = clone(expected).fit(table)
    assert model.cluster_centers_.tobytes() == expected.cluster_centers_.tobytes()
    assert model.inertia_ == expected.inertia_


def test_concurrent_fits_do_not_disturb_each_other():
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(fingerprint, range(12))) == {fingerprint()}


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_after_a_fit_can_fit():
    expected = fingerprint()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fingerprint).get(timeout=60) == expected


def test_ctrl_c_stops_a_fit_that_would_take_minutes():
    fingerprint()
    threading.Timer(0.3, _thread.interrupt_main).start()
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        KMeans(500, init="random", n_init=1000).fit(X)
    assert time.monotonic() - started < 20
