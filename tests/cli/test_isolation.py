"""A plug-in cannot touch anything but its own fits."""

import os
import signal
import sys

import psutil
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")

PLAIN = """
class Mine:
    def __init__(self, n_clusters=2, seed=0):
        self.k, self.seed = n_clusters, seed
    def fit_predict(self, X):
        return [row % self.k for row in range(len(X))]
"""


def study(project, *algorithms, seeds=2):
    entries = ", ".join(algorithms)
    project.write(
        "study.yaml", f"{{seeds: {seeds}, datasets: [iris], algorithms: [{entries}], plots: []}}"
    )


def test_a_patch_reaches_no_other_algorithm_and_not_the_command(project):
    project.write(
        "mine.py",
        "import os, numpy, sklearn.cluster\n"
        "sklearn.cluster.KMeans.fit_predict = lambda self, X: [0] * len(X)\n"
        "numpy.seterr(all='raise')\n"
        "os.makedirs('elsewhere', exist_ok=True)\n"
        "os.chdir('elsewhere')\n" + PLAIN,
    )
    project.write("theirs.py", "from sklearn.cluster import KMeans\nclass Theirs(KMeans): ...")
    study(project, '"mine.py:Mine"', "sklearn.cluster.KMeans", '"theirs.py:Theirs"')
    project("run", "study.yaml")
    expected = [KMeans(3, random_state=seed).fit(load_iris().data).inertia_ for seed in (0, 1)]
    assert project.runs()["cost"][2:].tolist() == pytest.approx(expected * 2)
    assert len(set(KMeans(3).fit_predict(load_iris().data))) == 3
    assert not any((project.folder / "elsewhere").iterdir())


def test_no_two_plugins_share_a_process_and_none_runs_in_the_command(project):
    note = "import os\nprint(os.getpid(), file=open(__file__ + '.pids', 'a'), flush=True)\n"
    names = "abcde"  # More than a worker keeps at a time.
    for name in names:
        project.write(f"{name}.py", note + PLAIN)
    study(project, *[f'{{name: {name}, use: "{name}.py:Mine"}}' for name in names], seeds=3)
    project("run", "study.yaml")
    pids = [project.read(f"{name}.py.pids").split() for name in names]
    assert all(len(own) == 2 for own in pids)  # One process inspects it, and one fits it.
    assert len({str(os.getpid()), *(pid for own in pids for pid in own)}) == 11


def test_a_limit_on_threads_holds_for_its_own_fits_alone(project):
    project.write("greedy.py", "import numpy, threadpoolctl as t\nt.threadpool_limits(1)\n" + PLAIN)
    project.write(
        "witness.py",
        """
        import os, threadpoolctl
        class Witness:
            def fit_predict(self, X):
                given = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
                assert given == {int(os.environ["OPENBLAS_NUM_THREADS"])}
                return [0] * len(X)
        """,
    )
    study(project, '"greedy.py:Mine"', '"witness.py:Witness"')
    project("run", "study.yaml")


@posix_only
@pytest.mark.parametrize("ending", ["sys.exit(0)", "return [0] * len(X)"])
def test_a_forked_child_never_answers(project, ending):
    project.write(
        "mine.py",
        f"""
        import os, sys
        class Mine:
            def __init__(self, seed=0):
                self.seed = seed
            def fit_predict(self, X):
                if (child := os.fork()) == 0:
                    {ending}
                os.waitpid(child, 0)
                return [row % (self.seed + 2) for row in range(len(X))]
        """,
    )
    study(project, '"mine.py:Mine"', seeds=12)
    project("run", "study.yaml")
    assert project.runs()["clusters"].tolist() == list(range(2, 14))


def test_a_crash_that_does_not_recur_is_reported_for_its_own_fit(project):
    project.write(
        "mine.py",
        """
        import os
        class Mine:
            def __init__(self, seed=0):
                self.seed = seed
            def fit_predict(self, X):
                if self.seed == 7 and not os.path.exists("crashed"):
                    os.mkdir("crashed")
                    os._exit(9)
                return [0] * len(X)
        """,
    )
    study(project, '"mine.py:Mine"', seeds=12)
    assert "1 run failed: the process that ran it ended with status 9" in (
        project("run", "study.yaml", status=1).stderr
    )
    assert project.runs()["status"].tolist() == ["ok"] * 7 + ["crash"] + ["ok"] * 4


def test_a_plugin_that_crashes_as_it_is_imported_is_bad_input(project):
    project.write("mine.py", "import os\nos._exit(3)")
    study(project, '"mine.py:Mine"')
    assert "'mine.py': the process that ran it ended with status 3" in (
        project("run", "study.yaml", status=2).stderr
    )


@posix_only
def test_a_worker_that_holds_the_gil_ends_with_the_command(project):
    project.write(
        "mine.py",
        """
        import os, re
        class Mine:
            def fit_predict(self, X):
                with open("pid", "w") as file:
                    print(os.getpid(), file=file)
                re.match("(a+)+b", "a" * 60)
        """,
    )
    study(project, '"mine.py:Mine"')
    command = project.start("run", "study.yaml")
    project.wait_until(lambda: (project.folder / "pid").exists() and project.read("pid"))
    worker = psutil.Process(int(project.read("pid")))
    command.send_signal(signal.SIGTERM)
    command.communicate(timeout=20)  # The pipes close only when the worker has gone too.
    project.wait_until(lambda: not worker.is_running() or worker.status() == "zombie", seconds=20)


def test_a_warning_is_said_once_with_a_count(project):
    warns = PLAIN.replace("return", "warnings.warn(f'seed {self.seed} is odd'); return")
    project.write("mine.py", "import warnings\nwarnings.simplefilter('always')\n" + warns)
    study(project, '"mine.py:Mine"', seeds=40)
    messages = project.start("run", "study.yaml").communicate()[1]
    assert messages.count("is odd") == 1
    assert "Mine warned in 40 fits: UserWarning: seed 0 is odd" in messages


def test_a_cached_generalised_ufunc_works(project):
    project.write(
        "mine.py",
        """
        from numba import guvectorize

        @guvectorize(["void(float64[:], int64[:])"], "(n)->()", cache=True)
        def is_long(row, label):
            label[0] = row[2] > 2.5

        class Mine:
            def fit_predict(self, X):
                return is_long(X)
        """,
    )
    study(project, '"mine.py:Mine"')
    for _ in "compiled", "cached":
        project("run", "study.yaml", "--fresh")
        assert project.runs()["accuracy"].item() == pytest.approx(2 / 3)


def test_a_plugins_own_filters_and_open_files_last_through_its_fits(project):
    project.write(
        "mine.py",
        """
        import warnings
        warnings.simplefilter("error")
        log = open("log", "a")
        class Mine:
            def __new__(cls, *arguments, **keywords):
                return super().__new__(cls)
            def __init__(self, seed=0): ...
            def fit_predict(self, X):
                log.write("fitted")
                try:
                    warnings.warn("careful")
                except UserWarning:
                    return [0] * len(X)
                from gpu import never_there
        """,
    )
    project.write("gpu.py", "raise OSError('no driver')")
    study(project, '"mine.py:Mine"', seeds=3)
    project("run", "study.yaml")
    assert len(project.runs()) == 3 and project.read("log").count("fitted") >= 3
