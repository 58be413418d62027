"""The readers and writers beside pandas, with its fastest engine for each format.

The peer is told the layout, which our reader has to find. Like ours, it must end with a C-ordered
matrix of finite float64. Our writer starts from the cells as they were read, and pandas from
numbers.
"""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy.io.arff import loadarff

from benchmarks.data import blobs, table
from benchmarks.harness import compare, scratch
from clusterbench.datasets.userfile import read_file, write_clusters
from clusterbench.tableio.options import ReadOptions


def _both_engines(separator, **layout):
    read_csv = partial(pd.read_csv, sep=separator, **layout)
    return {f"pandas, {engine}": partial(read_csv, engine=engine) for engine in ("c", "pyarrow")}


SEPARATORS = {"csv": ",", "tsv": "\t", "txt": " ", "csv.gz": ",", "arff": ","}
READERS = {
    **{suffix: _both_engines(SEPARATORS[suffix]) for suffix in ("csv", "tsv", "txt", "csv.gz")},
    "arff": {"SciPy": lambda path: pd.DataFrame(loadarff(path)[0])},
    "xlsx": {"pandas": partial(pd.read_excel, engine="calamine")},
    "parquet": {"pandas": pd.read_parquet},
    "npy": {"NumPy": np.load},
}
WRITERS = {
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "csv.gz": partial(
        pd.DataFrame.to_csv, index=False, compression={"method": "gzip", "compresslevel": 1}
    ),
    "xlsx": partial(pd.DataFrame.to_excel, index=False, engine="xlsxwriter"),
    "parquet": pd.DataFrame.to_parquet,
}


def files():
    with scratch() as folder:
        for suffix, peers in READERS.items():
            for rows in (500, 5000 if suffix == "xlsx" else 200_000):
                _read(f"{suffix}, {rows:,} × 10", saved(folder, rows, suffix), peers)
        _read("csv, 1,000,000 × 10", saved(folder, 1_000_000, "csv"), READERS["csv"])
        _other_tables(folder / "other.csv")
        for suffix in WRITERS:
            _write(folder, suffix, "csv")
        _write(folder, "parquet", "parquet")


def _other_tables(path):
    pd.DataFrame(blobs(2000, 512, 20).round(6)).add_prefix("x").to_csv(path, index=False)
    _read("csv, 2,000 × 512", path, READERS["csv"])
    frame = table(100_000)
    named = frame.assign(name=[f"Müller, Zoë {row}" for row in frame.index])
    gappy = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.01)
    for title, content, layout in [
        ("quoted names", named, {}),
        ("names in Windows-1252", named, {"encoding": "cp1252"}),
        ("names in UTF-16", named, {"encoding": "utf-16"}),
        ("decimal commas", frame, {"sep": ";", "decimal": ","}),
        ("1% of cells NA", gappy, {}),
    ]:
        content.to_csv(path, index=False, na_rep="NA", **layout)
        peers = _both_engines(layout.pop("sep", ","), usecols=list(frame), **layout)
        _read(f"csv, 100,000 × 10, {title}", path, peers)
    path.write_bytes(saved(path.parent, 100_000, "csv").read_bytes() + b"Source: a survey\n")
    _read("csv, 100,000 × 10, a footer", path, {"pandas": partial(pd.read_csv, nrows=100_000)})


def _read(title, path, peers):
    contenders = {"ours": partial(_features, path)}
    contenders |= {name: partial(_array, peer, path) for name, peer in peers.items()}
    compare(f"Read {title}", contenders, np.allclose, budget=0.3)


def _write(folder, suffix, source):
    rows = 3000 if suffix == "xlsx" else 50_000
    write = partial(WRITERS[suffix], table(rows).assign(cluster=labels(rows)))
    peers = {"pandas": write}
    if suffix == "parquet":
        peers["pandas, no dictionaries"] = partial(write, use_dictionary=False)
    contenders = {"ours": writer(folder, rows, suffix, source)}
    for name, peer in peers.items():
        contenders[name] = partial(_written, peer, folder / f"{name}.{suffix}")
    compare(f"Write {suffix} from {source}, {rows:,} × 10", contenders, _same_cells, budget=0.3)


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


def writer(folder, rows, suffix, source="csv"):
    write = partial(write_clusters, read(saved(folder, rows, source)), labels(rows))
    return partial(_written, write, folder / f"ours.{suffix}")


def _features(path):
    return read(path).dataset.features


def _array(reader, path):
    values = np.ascontiguousarray(reader(path), float)
    is_finite = np.isfinite(values)
    return values if is_finite.all() else values[is_finite.all(axis=1)]


def _written(write, path):
    write(path)
    return path


def _same_cells(ours, theirs):
    reader, *_ = READERS[ours.name.partition(".")[2]].values()
    return np.allclose(_array(reader, ours), _array(reader, theirs))
