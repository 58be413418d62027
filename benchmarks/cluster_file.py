"""`cluster` beside a pandas and scikit-learn script, and its longer jobs, as whole processes."""

from functools import partial

import pandas as pd

from benchmarks.data import blobs
from benchmarks.files import saved
from benchmarks.harness import compare, race, run_clusterbench, run_python, scratch, show, verdict

K = 20
SCRIPT = """
import sys
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1])
kmeans = KMeans(int(sys.argv[2]), n_init=10, random_state=0)
table["cluster"] = kmeans.fit_predict(StandardScaler().fit_transform(table))
table.to_csv(sys.argv[3], index=False)
"""


def cluster():
    for rows, spread, target in [(500, 1, None), (200_000, 6, None), (1_000_000, 1, 3)]:
        with scratch() as folder:
            file = saved(folder, rows, "csv", spread)
            contenders = {"ours": partial(_ours, file), "script": partial(_script, file)}
            title = f"CSV of {rows:,} × 10, blobs of sd {spread}, k = {K}"
            compare(title, contenders, _no_costlier, at_least=target, budget=3)
    with scratch() as folder:
        _whole_job(folder)
        _methods_on_a_tree(folder)


def _whole_job(folder):
    small, large = (saved(folder, rows, "csv", spread=3) for rows in (100_000, 1_000_000))
    outputs = "--report", "report.html", "--save", "model.json", "-o", "out.csv"
    for file in small, large:  # The first also compiles.
        job = run_clusterbench(folder, "cluster", file, "-k", "auto", *outputs)
    is_met = job.seconds < 30 and job.megabytes < 1500
    show("-k auto --report --save -o, 1,000,000 × 10", job, verdict(is_met, "30 s and 1.5 GB"))
    for file in small, large:
        assign = partial(run_clusterbench, folder, "assign", "model.json", file, "-o", "out.csv")
        show(f"assign, {int(file.stem):,} × 10", race({"ours": assign})["ours"])


def _methods_on_a_tree(folder):
    pd.DataFrame(blobs(1_000_000, 2, K)).add_prefix("x").to_csv(folder / "plane.csv", index=False)
    for name in "any-shape", "hdbscan":
        run = partial(
            run_clusterbench, folder, "cluster", "plane.csv", "-k", K, "--algorithm", name
        )
        job = race({"ours": run})["ours"]
        show(f"--algorithm {name}, 1,000,000 × 2", job, verdict(job.megabytes < 1000, "1 GB"))


def _ours(file):
    out = file.with_stem("ours")
    out.unlink(missing_ok=True)
    return run_clusterbench(file.parent, "cluster", file, "-k", K, "-o", out)._replace(answer=out)


def _script(file):
    out = file.with_stem("theirs")
    return run_python(file.parent, "-c", SCRIPT, file, K, out)._replace(answer=out)


def _no_costlier(ours, theirs):
    return _cost(ours) < 1.001 * _cost(theirs)


def _cost(path):
    table = pd.read_csv(path, engine="pyarrow")
    clusters = table.pop("cluster")
    table /= table.std()
    return ((table - table.groupby(clusters).transform("mean")) ** 2).sum().sum()
