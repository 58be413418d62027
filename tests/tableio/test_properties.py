import csv
import gzip
import io
import random

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clusterbench.datasets.userfile import write_clusters
from clusterbench.errors import InputError
from tests.tableio.samples import ARFF, CLEAN, ROWS, npy, parquet, values, xlsx

N_MUTANTS = 120
numbers = st.floats(-1e12, 1e12)
texts = st.text("ab é,;|\t\n\"'=7#", max_size=8).map(lambda text: f"t{text}t")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.tuples(texts, numbers, numbers), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_table_is_read_exactly_and_written_back(
    read, tmp_path, rows, separator, decimal, encoding, quoting
):
    cells = [["name", "x", "y"]]
    cells += [[name, *(f"{n:.17e}".replace(".", decimal) for n in xy)] for name, *xy in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(cells)
    if separator == " " and "\t" in text.getvalue():
        return  # there a tab separates too

    file = read(text.getvalue().encode(encoding))
    assert values(file) == [xy for _, *xy in rows]

    write_clusters(file, np.arange(len(rows)), tmp_path / "out.txt")
    with (tmp_path / "out.txt").open(encoding=encoding, newline="") as out:
        written = list(csv.reader(out, delimiter=separator))
    clusters = ["cluster", *map(str, range(len(rows)))]
    assert written == [[*row, cluster] for row, cluster in zip(cells, clusters, strict=True)]


SEEDS = {
    "a.csv": CLEAN.encode(),
    "b.csv": b'Title\r\nid;x;y\r\n1;"1.234,5";(3)\r\n2;7 %;n/a\r\n3;8;9\r\nTotal;;6\r\n',
    "a.txt": b"# x y\n 1  2\n3\t4\n",
    "a.csv.gz": gzip.compress(CLEAN.encode(), mtime=0),
    "a.arff": ARFF.encode(),
    "a.xlsx": xlsx(S=ROWS),
    "a.parquet": parquet(name=["a", None], x=[1.5, 2.5]),
    "a.npy": npy(np.eye(3)),
}
PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t\n\r .-e09%#{\\\0\xff"),
    "\xa0\uff12−\x85".encode(),
    b"",
]
OPTIONS = [
    {},
    {"missing": "drop", "label": "name"},
    {"missing": "impute", "header": False},
    {"header": True, "decimal": ","},
    {"separator": "space", "columns": ["1"]},
]


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files_end_in_a_result_or_an_input_error(read, tmp_path, name):
    chance = random.Random(name)
    for _ in range(N_MUTANTS):
        content = bytearray(SEEDS[name])
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.choice([0, 1, 1, 1, 9])] = chance.choice(PIECES)
        try:
            file = read(bytes(content), name, **chance.choice(OPTIONS))
        except InputError as error:
            assert name in str(error)
            continue
        features = file.dataset.features
        assert features.size and np.isfinite(features).all() and features.flags.c_contiguous
        out = tmp_path / chance.choice(["out.csv", "out.xlsx", "out.parquet"])
        write_clusters(file, np.zeros(len(features), int), out)
