"""From a path to a table. A file's first bytes tell its format better than its name."""

import gzip
import io
import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from clusterbench.errors import InputError
from clusterbench.tableio.formats.arff import read_arff
from clusterbench.tableio.formats.frame import read_frame
from clusterbench.tableio.formats.npy import read_npy
from clusterbench.tableio.formats.parquet import read_parquet
from clusterbench.tableio.formats.text import read_text
from clusterbench.tableio.formats.unsupported import refuse_unsupported
from clusterbench.tableio.formats.workbook import read_workbook
from clusterbench.tableio.limits import LIMITS, check_limit
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.table import UserTable

_ARFF_START = re.compile(rb"(?i)(\xef\xbb\xbf)?(\s|%.*)*+@relation\s")


def read_table(source: Path | pd.DataFrame, options: ReadOptions) -> UserTable:
    table = _read_by_format(source, options) if isinstance(source, Path) else read_frame(source)
    return replace(table, decimal=options.decimal)


def _read_by_format(path: Path, options: ReadOptions) -> UserTable:
    raw = _read_bytes(path)
    refuse_unsupported(raw)
    if raw.startswith(b"PK\x03\x04"):
        return read_workbook(raw, options)
    if raw.startswith(b"PAR1") and (raw.endswith(b"PAR1") or path.suffix.lower() == ".parquet"):
        return read_parquet(raw)
    if raw.startswith(b"\x93NUMPY"):
        return read_npy(raw)
    if path.name.lower().endswith((".arff", ".arff.gz")) or _ARFF_START.match(raw):
        return read_arff(raw, options)
    return read_text(raw, options)


def _read_bytes(path: Path) -> bytes:
    try:
        check_limit("bytes", path.stat().st_size)
        with path.open("rb") as file:
            raw = file.read() if path.is_file() else _read_up_to(file, "bytes")  # a pipe
        if raw.startswith(b"\x1f\x8b"):
            return _read_up_to(gzip.open(io.BytesIO(raw)), "bytes when unpacked")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file: {error}") from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    return raw


def _read_up_to(stream: BinaryIO | gzip.GzipFile, limit: str) -> bytes:
    raw = stream.read(LIMITS[limit] + 1)
    check_limit(limit, len(raw))
    return raw
