"""Gagolewski's benchmark suite: which sets it has, and loading one. data/README.md credits it."""

import csv
import gzip
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from urllib3.exceptions import MaxRetryError

from clusterbench.datasets import download
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.download import RouteError
from clusterbench.datasets.routes import Routes, first_that_works
from clusterbench.errors import InputError, UnavailableError, unknown_name

VERSION = "1.1.0"
ADDRESS = f"{download.GITHUB}/gagolews/clustering-data-v1/raw/v{VERSION}"
_NOT_CATALOGUED = ("mnist", "g2mg", "h2mg", "sipu/worms_64")


@dataclass(frozen=True)
class SuiteSet:
    rows: int
    n_features: int
    """Without the constant columns."""
    ks: tuple[int, ...]
    """One for each reference partition."""
    credit: str
    digest: str
    """Of the parsed values: see `digest`."""


def _read_catalogue() -> dict[str, SuiteSet]:
    lines = Path(__file__).with_name("suite.csv").read_text(encoding="utf-8").splitlines()
    return {
        name: SuiteSet(int(rows), int(features), tuple(map(int, ks.split())), credit, digest)
        for name, rows, features, ks, credit, digest in csv.reader(lines[1:])
    }


SUITE = _read_catalogue()
BATTERIES = list(dict.fromkeys(name.partition("/")[0] for name in SUITE))


def sets_in(name: str) -> list[str]:
    """The sets that the name of a battery, or of one set, stands for."""
    if sets := [one for one in SUITE if name in (one, one.partition("/")[0])]:
        return sets
    if name.startswith(_NOT_CATALOGUED):
        raise InputError(
            f"{name!r} is a part of the suite that has no digests here. Take its files from "
            f"{ADDRESS}, and name them in 'file' and 'label_files'"
        )
    raise InputError(unknown_name("battery or set", name, [*BATTERIES, *SUITE]))


class SuiteLoader:
    """Takes sets from the data folder, else from the suite's repository."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "suite"
        self._is_offline = False
        """Set when a connection fails, so that not every set waits for its own time-outs."""

    def load(self, name: str) -> Dataset:
        files = [f"{name}.data.gz", *(f"{name}.labels{i}.gz" for i in range(len(SUITE[name].ks)))]
        paths = [self._folder / file for file in files]
        if self._is_offline and not all(path.exists() for path in paths):
            raise UnavailableError(
                f"Further sets of the suite are not in {self._folder.absolute()}, and were not "
                "tried once the connection had failed."
            )
        routes: Routes[Dataset] = {
            self._folder / f"{name}.*.gz": lambda: _verified(name, map(Path.read_bytes, paths)),
            "the suite's repository": lambda: self._download(name, files),
        }
        advice = f"Take {', '.join(files)} from {ADDRESS} and put them in {self._folder.absolute()}"
        return first_that_works(name, routes, advice)

    def _download(self, name: str, files: list[str]) -> Dataset:
        try:
            contents = [download.download(f"{ADDRESS}/{file}") for file in files]
        except RouteError as error:
            self._is_offline |= isinstance(error.__cause__, MaxRetryError)
            raise
        dataset = _verified(name, contents)
        for file, content in zip(files, contents, strict=True):
            download.keep(self._folder / file, content)
        return dataset


def digest(features: np.ndarray, references: list[np.ndarray]) -> str:
    """SHA-256 of the features and then each reference's labels, as little-endian doubles."""
    values = np.concatenate([features.ravel(), *references], axis=None)
    return sha256(values.astype("<f8").tobytes()).hexdigest()


def _verified(name: str, contents: Iterable[bytes]) -> Dataset:
    table, *columns = map(_numbers, contents)
    # The suite's protocol leaves out constant columns.
    varying = np.flatnonzero(np.ptp(table, axis=0))
    features = np.ascontiguousarray(table[:, varying])
    if digest(features, columns) != SUITE[name].digest:
        raise RouteError("its values differ from the catalogued ones (wrong digest)")
    # The suite counts clusters from 1, and gives noise the label 0.
    classes, *others = (column.ravel().astype(np.int64) for column in columns)
    return Dataset(
        features,
        tuple(f"x{column + 1}" for column in varying),
        classes,
        f"{SUITE[name].credit} (suite {VERSION}, {name})",
        is_noise=None if classes.all() else classes == 0,
        other_references=tuple(labels - 1 for labels in others),
    )


def _numbers(content: bytes) -> np.ndarray:
    try:
        if not (text := gzip.decompress(content).strip()):
            raise RouteError("a file is empty")
        return np.loadtxt(text.splitlines(), ndmin=2)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError) as error:
        raise RouteError(f"a file is not a gzipped table of numbers ({error})") from None
