"""`clusterbench cluster` beside a pandas and scikit-learn script, as whole processes."""

from functools import partial

import pandas as pd

from benchmarks.files import saved
from benchmarks.harness import compare, run_clusterbench, run_python, scratch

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
