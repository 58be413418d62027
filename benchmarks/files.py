"""The readers and writers beside pandas. They have no ratio to reach.

pandas is told the layout, which our reader has to find. `scaling` checks that they grow linearly.
"""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.data import table
from benchmarks.harness import compare, scratch
from clusterbench.datasets.userfile import read_file, write_clusters
from clusterbench.tableio.options import ReadOptions

SEPARATORS = {"csv": ",", "tsv": "\t", "txt": " ", "csv.gz": ",", "arff": ","}
READERS = (*SEPARATORS, "xlsx", "parquet", "npy")
WRITERS = {
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "csv.gz": partial(pd.DataFrame.to_csv, index=False),
    "xlsx": partial(pd.DataFrame.to_excel, index=False, engine="xlsxwriter"),
    "parquet": pd.DataFrame.to_parquet,
}


def files():
    rows = 200_000
    with scratch() as folder:
        path = saved(folder, rows, "csv")
        readers = {"ours": lambda: read(path).dataset.features, "pandas": lambda: pd.read_csv(path)}
        compare(f"Read csv, {rows:,} × 10", readers, np.allclose)

        frame = table(rows).assign(cluster=labels(rows))
        theirs = partial(_written, partial(WRITERS["csv"], frame), folder / "pandas.csv")
        writers = {"ours": writer(folder, rows, "csv"), "pandas": theirs}
        compare(f"Write csv, {rows:,} × 10", writers, _same_cells)


def saved(folder, rows, suffix, spread=1.0):
    frame, path = table(rows, spread), folder / f"{rows}.{suffix}"
    if suffix == "npy":
        np.save(path, np.ascontiguousarray(frame))
    elif suffix not in SEPARATORS:
        WRITERS[suffix](frame, path)
    else:
        head = [SEPARATORS[suffix].join(frame.columns)]
        if suffix == "arff":
            head = ["@relation blobs", *(f"@attribute {name} numeric" for name in frame), "@data"]
        options = csv.WriteOptions(include_header=False, delimiter=SEPARATORS[suffix])
        with pa.output_stream(path) as stream:
            stream.write("".join(f"{line}\n" for line in head).encode())
            csv.write_csv(pa.table(frame), stream, options)
    return path


def labels(rows):
    return np.arange(rows) % 20


def read(path):
    return read_file(path, ReadOptions(missing="drop"))


def writer(folder, rows, suffix):
    write = partial(write_clusters, read(saved(folder, rows, "csv")), labels(rows))
    return partial(_written, write, folder / f"ours.{suffix}")


def _written(write, path):
    write(path)
    return path


def _same_cells(ours, theirs):
    return np.allclose(pd.read_csv(ours), pd.read_csv(theirs))
