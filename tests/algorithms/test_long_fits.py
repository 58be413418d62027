"""Large fits hear Ctrl-C throughout, and stay within their memory."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from sklearn.base import clone

from clusterbench import HDBSCAN, Agglomerative, AnyShapeClustering, KMeans, SplitMergeKMeans
from clusterbench.algorithms.validation import check_n_clusters

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's timers and /proc")


def longest_deaf_spell(work, seconds=3):
    """The longest wait for a signal handler to run, until `work` ends or is interrupted.

    Times are of the processor, for this thread, so a busy machine changes nothing.
    """
    heard = [time.thread_time()]

    def hear(*_):
        heard.append(time.thread_time())
        if heard[-1] - heard[0] > seconds:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGVTALRM, hear)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05, 0.05)
    try:
        work()
    except KeyboardInterrupt:
        pass
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    return np.diff([*heard, time.thread_time()]).max()


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (HDBSCAN(), (150_000, 32)),
        (AnyShapeClustering(40), (150_000, 32)),
        (Agglomerative(100_000), (200_000, 32)),
        (KMeans(4000), (60_000, 128)),
        (SplitMergeKMeans(4000), (30_000, 128)),
        (SplitMergeKMeans(300, effort="thorough"), (20_000, 8)),
    ],
    ids=str,
)
def test_ctrl_c_is_heard_within_two_seconds(model, shape):
    X = np.random.default_rng(0).random(shape)
    small = {"n_clusters": 100} if hasattr(model, "n_clusters") else {}
    clone(model).set_params(**small).fit(X[:4500])  # Compile.
    assert longest_deaf_spell(lambda: model.fit(X)) < 2


@pytest.mark.parametrize(
    ("scale", "k", "message"), [(1, 10_501, "only 10500 distinct"), (1e-170, 10_500, "scale")]
)
def test_a_huge_k_is_refused_like_a_small_one(scale, k, message):
    X = np.arange(10_500.0).repeat(2)[:, np.newaxis]
    assert check_n_clusters(10_500, X) == 10_500
    with pytest.raises(ValueError, match=message):
        check_n_clusters(k, X * scale)


@pytest.mark.parametrize("model", ["HDBSCAN()", "AnyShapeClustering(10)"])
def test_a_million_rows_take_under_a_gigabyte(model):
    def peak_bytes(rows):
        script = (
            "import clusterbench, numpy\n"
            f"clusterbench.{model}.fit(numpy.random.default_rng(0).normal(size=({rows}, 2)))\n"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        return 1024 * int(subprocess.check_output([sys.executable, "-c", script]))

    peak_bytes(50_000)  # The compiler's memory does not count.
    assert peak_bytes(1_000_000) < 10**9
