"""Loading a catalogued data set, with the same values whichever route supplies it."""

import zlib
from hashlib import sha256
from io import BytesIO
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

import numpy as np

from clusterbench.datasets import download, repository
from clusterbench.datasets.catalogue import CATALOGUE, Entry, UciFile
from clusterbench.datasets.dataset import Dataset
from clusterbench.datasets.download import RouteError
from clusterbench.datasets.routes import Routes, first_that_works
from clusterbench.errors import InputError, unknown_name


def load_named(name: str, data_dir: Path) -> Dataset:
    """Take the set from scikit-learn, else the data folder, else `ucimlrepo`, else UCI's zip."""
    if name not in CATALOGUE:
        raise InputError(unknown_name("data set", name, CATALOGUE))
    entry = CATALOGUE[name]
    if (file := entry.file) is None:
        advice = "Reinstall scikit-learn, which carries this set."
        return first_that_works(name, {"scikit-learn": lambda: _from_sklearn(entry)}, advice)

    path = data_dir / file.path
    zip_url = f"{download.UCI}/static/public/{entry.uci_id}/{file.archive}"

    def from_zip() -> Dataset:
        content = _unzip(download.download(zip_url), path.name)
        dataset = _from_file(entry, file, content)
        download.keep(path, content)
        return dataset

    routes: Routes[Dataset] = {
        path: lambda: _from_file(entry, file, path.read_bytes()),
        **repository.routes(entry.uci_id, data_dir, lambda table: _from_table(entry, table)),
        "UCI's zip": from_zip,
    }
    advice = f"Take {path.name!r} from {zip_url} and put it at {path.absolute()}"
    return first_that_works(name, routes, advice)


def digest(features: np.ndarray, classes: np.ndarray) -> str:
    """SHA-256 of the shape, the features as little-endian doubles, and the classes as text."""
    numbers = (features + 0.0).astype("<f8").tobytes()  # Adding zero turns −0 into 0.
    names = "\n".join(classes.tolist()).encode()
    return sha256(repr(features.shape).encode() + numbers + names).hexdigest()


def _verified(entry: Entry, features: np.ndarray, classes: np.ndarray) -> Dataset:
    if features.shape != (entry.rows, entry.n_features):
        found = "{:,} × {}".format(*features.shape)
        raise RouteError(f"has {found} values, not {entry.rows:,} × {entry.n_features}")
    features, classes = np.ascontiguousarray(features), np.char.strip(classes.astype(str))
    if digest(features, classes) != entry.digest:
        raise RouteError("its values differ from the catalogued ones (wrong digest)")
    return Dataset(features, entry.feature_names, classes, f"UCI {entry.uci_id}")


def _from_sklearn(entry: Entry) -> Dataset:
    from sklearn import datasets

    bunch = getattr(datasets, entry.sklearn_loader)()
    return _verified(entry, bunch.data, bunch.target_names[bunch.target])


def _from_file(entry: Entry, file: UciFile, content: bytes) -> Dataset:
    columns = range(file.first_feature, file.first_feature + entry.n_features)
    try:
        lines = content.decode("utf-8-sig").splitlines()[file.header_lines :]
        if not (lines := [line for line in lines if line.strip()]):
            raise RouteError("has no rows")
        features = np.loadtxt(lines, delimiter=file.delimiter, usecols=columns, ndmin=2)
        classes = np.array([line.split(file.delimiter)[file.class_column] for line in lines])
    except (ValueError, IndexError) as error:
        raise RouteError(f"is not in UCI's layout ({error})") from None
    return _verified(entry, features, classes)


def _from_table(entry: Entry, table: repository.UciTable) -> Dataset:
    if not table.targets:
        raise RouteError("has no class column")
    try:
        # Columns that UCI counts as features and the catalogue does not come first.
        features = table.frame[table.features[-entry.n_features :]].to_numpy(np.float64)
    except ValueError as error:
        raise RouteError(f"has a feature that is not a number ({error})") from None
    return _verified(entry, features, table.frame[table.targets[0]].to_numpy())


def _unzip(archive: bytes, name: str) -> bytes:
    try:
        with ZipFile(BytesIO(archive)) as files:
            for member in files.infolist():
                if PurePosixPath(member.filename).name != name:
                    continue
                if member.file_size > download.MAX_BYTES:
                    raise RouteError(f"{name} is over the limit of {download.MAX_BYTES:,} bytes")
                return files.read(member)
    except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise RouteError(f"the download is not a readable zip ({error})") from None
    raise RouteError(f"the zip does not hold {name!r}")
