"""From a path to a table. A file's first bytes tell its format better than its name."""

import gzip
import io
import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from clusterbench.errors import InputError, naming
from clusterbench.tableio.formats.arff import read_arff
from clusterbench.tableio.formats.esom import read_lrn, with_cls
from clusterbench.tableio.formats.frame import read_frame
from clusterbench.tableio.formats.libsvm import is_libsvm, read_libsvm
from clusterbench.tableio.formats.matlab import read_matlab
from clusterbench.tableio.formats.npy import read_npy
from clusterbench.tableio.formats.npz import read_npz
from clusterbench.tableio.formats.parquet import read_parquet
from clusterbench.tableio.formats.text import read_text
from clusterbench.tableio.formats.tsplib import read_tsplib
from clusterbench.tableio.formats.unsupported import refuse_unsupported
from clusterbench.tableio.formats.word2vec import is_word2vec, read_word2vec
from clusterbench.tableio.formats.workbook import read_workbook
from clusterbench.tableio.limits import LIMITS, check_limit
from clusterbench.tableio.lines import text_head
from clusterbench.tableio.options import ReadOptions
from clusterbench.tableio.table import UserTable

_NPZ_START = re.compile(rb"(?s).{30}[\w -]+\.npy")
_MATLAB_START = re.compile(rb"MATLAB \d\.\d MAT-file")
_ARFF_START = re.compile(r"(?i)(\s|%.*)*+@relation\s")
_LRN_START = re.compile(r"(\s|#.*)*+%[ \t]*\d+\s*\n\s*(%|\d+\t\d+\s*\n)")
_TSPLIB_SECTION = re.compile(r"(?im)^[ \t]*(NODE_COORD|EDGE_WEIGHT)_SECTION[ \t:]*$")


def read_table(source: Path | pd.DataFrame, options: ReadOptions) -> UserTable:
    for name in "header", "separator", "encoding", "sheet":
        if isinstance(source, pd.DataFrame) and getattr(options, name) is not None:
            raise InputError(f"the option `{name}` is only for files")
    table = _read_by_format(source, options) if isinstance(source, Path) else read_frame(source)
    return replace(table, decimal=options.decimal)


def _read_by_format(path: Path, options: ReadOptions) -> UserTable:
    raw, suffix = read_bytes(path), Path(path.name.lower().removesuffix(".gz")).suffix
    refuse_unsupported(raw)
    if raw.startswith(b"PK\x03\x04"):
        is_npz = suffix == ".npz" or _NPZ_START.match(raw)
        return read_npz(raw) if is_npz else read_workbook(raw, options)
    if raw.startswith(b"PAR1") and (raw.endswith(b"PAR1") or suffix == ".parquet"):
        return read_parquet(raw)
    if raw.startswith(b"\x93NUMPY"):
        return read_npy(raw)
    if _MATLAB_START.match(raw) or (suffix == ".mat" and b"\0\0" in raw[:4]):  # or version 4
        return read_matlab(raw)
    head = text_head(raw)
    if suffix == ".arff" or _ARFF_START.match(head):
        return read_arff(raw, options)
    if _LRN_START.match(head):
        return _read_lrn_and_cls(raw, path, options)
    if _TSPLIB_SECTION.search(head):
        return read_tsplib(raw, options.encoding)
    if is_libsvm(head) or (suffix in (".libsvm", ".svm", ".svmlight") and ":" in head):
        return read_libsvm(raw, options)
    if options.header is None and options.separator is None and is_word2vec(head):
        return read_word2vec(raw, options)
    return read_text(raw, options)


def _read_lrn_and_cls(raw: bytes, path: Path, options: ReadOptions) -> UserTable:
    table = read_lrn(raw, options.encoding)
    if not (cls := beside(path, ".cls")):
        return table
    with naming(f"its classes, {cls.name}"):
        return with_cls(table, read_bytes(cls), cls.name)


def beside(path: Path, suffix: str) -> Path | None:
    """The file of the same name with this suffix, if there is one."""
    stem = Path(path.name.removesuffix(".gz")).stem
    paths = (path.with_name(stem + ending) for ending in (suffix, suffix.upper(), f"{suffix}.gz"))
    return next(filter(Path.is_file, paths), None)


def read_bytes(path: Path) -> bytes:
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
