"""UCI's tables, read by `ucimlrepo`.

`ucimlrepo` has no time-out, size limit, mirror or cache, and its errors hide their cause. So its
two requests are made here, and it is handed the answers as local files.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import pandas as pd
from ucimlrepo import fetch

from clusterbench.datasets.download import RouteError, download, keep
from clusterbench.datasets.routes import Routes, T

_DESCRIPTION, _CSV = "dataset.json", "data.csv"
_API_ADDRESS_LOCK = Lock()


@dataclass(frozen=True, eq=False)
class UciTable:
    title: str
    frame: pd.DataFrame
    features: list[str]
    targets: list[str]
    types: dict[str, str]
    """What UCI declares each column to be, such as "Continuous" or "Categorical"."""
    csv: bytes

    def text_of(self, column: str) -> pd.Series:
        """A column as written: `frame` takes a class named "NA" or "None" for a missing value."""
        csv, missing = BytesIO(self.csv), ["", "?", "NaN"]
        cells = pd.read_csv(csv, dtype=str, keep_default_na=False, na_values=missing)
        return cells[column].str.strip()


def routes(uci_id: int, data_dir: Path, use: Callable[[UciTable], T]) -> Routes[T]:
    """From the data folder, or else downloaded. A download is kept only if `use` accepts it."""
    folder = cache_folder(uci_id, data_dir)

    def cached() -> T:
        return use(_read(uci_id, *((folder / name).read_bytes() for name in (_DESCRIPTION, _CSV))))

    def downloaded() -> T:
        with _API_ADDRESS_LOCK:
            api = fetch.API_BASE_URL
        description = download(f"{api}?id={uci_id}")
        csv = download(_parse(description)["data"]["data_url"])
        result = use(_read(uci_id, description, csv))
        keep(folder / _CSV, csv)
        keep(folder / _DESCRIPTION, description)
        return result

    return {folder: cached, "ucimlrepo": downloaded}


def cache_folder(uci_id: int, data_dir: Path) -> Path:
    return data_dir / "uci" / str(uci_id)


def _parse(description: bytes) -> dict[str, Any]:
    try:
        reply = json.loads(description)
    except (ValueError, RecursionError):
        raise RouteError(f"the description is not JSON: it starts {description[:40]!r}") from None
    match reply:
        case {"status": 200, "data": {"data_url": str(url)}} if url:
            return reply
        case {"status": 200, "data": {"data_url": _}}:
            raise RouteError("UCI lists this set, but does not offer it for import")
        case {"status": status} if status != 200:
            raise RouteError(f"UCI answers {status}: {reply.get('message', 'no such data set')}")
    raise RouteError("the description lacks 'status' or 'data_url'")


def _read(uci_id: int, description: bytes, csv: bytes) -> UciTable:
    try:
        result = _fetch_locally(uci_id, reply := _parse(description), csv)
    except (pd.errors.EmptyDataError, fetch.DatasetNotFoundError):
        raise RouteError("the CSV has no rows") from None
    except KeyError as error:
        raise RouteError(f"the description or the CSV lacks an entry: {error}") from None
    except (ValueError, TypeError) as error:
        raise RouteError(f"the description or the CSV is malformed: {error}".strip()) from None
    features, targets = (
        [] if frame is None else list(frame.columns)
        for frame in (result.data.features, result.data.targets)
    )
    types = {each["name"]: str(each.get("type")) for each in reply["data"]["variables"]}
    title = str(result.metadata.name)
    return UciTable(title, result.data.original, features, targets, types, csv)


def _fetch_locally(uci_id: int, reply: dict[str, Any], csv: bytes) -> Any:
    with TemporaryDirectory() as scratch, _API_ADDRESS_LOCK:
        csv_path, reply_path = Path(scratch, _CSV), Path(scratch, _DESCRIPTION)
        csv_path.write_bytes(csv)
        reply["data"]["data_url"] = str(csv_path)
        reply_path.write_text(json.dumps(reply), encoding="utf-8")
        # The "#" turns the query that ucimlrepo appends into a fragment, which urllib ignores.
        api, fetch.API_BASE_URL = fetch.API_BASE_URL, f"{reply_path.as_uri()}#"
        try:
            return fetch.fetch_ucirepo(id=uci_id)
        finally:
            fetch.API_BASE_URL = api
