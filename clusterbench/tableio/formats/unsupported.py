"""Formats that are refused by name, since most would pass for a table of other numbers."""

import re

from clusterbench.errors import InputError

_HEAD_BYTES = 100_000
_SIGNATURES = {
    "a KEEL file": rb"(?is)\A\s*@relation\b.*\n@(in|out)puts?\s",
    "a TSPLIB file": rb"(?m)^(NODE_COORD|EDGE_WEIGHT)_SECTION\s*$",
    "an ESOM file (.lrn or .cls)": rb"\A(#.*\n)*%[ \t]*\d+\s*\n(%|\d+\t\d+\s*\n)",
    "a SIPU partition or codebook": rb"\AVQ (PARTITIONING|CODEBOOK)",
    "a Matrix Market file": rb"\A%%MatrixMarket",
    "a MATLAB file": rb"\AMATLAB \d\.\d MAT-file",
    "an HDF5 file": rb"\A\x89HDF",
    "a NumPy .npz archive": rb"(?s)\APK\x03\x04.{26}[\w -]+\.npy",
    "a JSON file": rb'\A\s*(\{\s*"|\[\s*[\[{])',
    "an old .xls workbook, or one with a password": rb"\A\xd0\xcf\x11\xe0",
}
_LIBSVM_LINE = re.compile(rb"[-+.,\deE]*(\s+(\d+|qid):[-+.\deE]*)*(\s+\d+)?")  # it may be cut
_PAIR_BUT_NO_TIME = re.compile(rb"\b(?!\d\d?:[0-5]\d(\s|$))\d+:")


def refuse_unsupported(raw: bytes) -> None:
    head = raw[:_HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")
    names = [name for name, signature in _SIGNATURES.items() if re.search(signature, head)]
    if _is_libsvm(head):
        names.append("a LIBSVM file")
    if names:
        raise InputError(f"is {names[0]}, which is not supported; save it as CSV or plain xlsx")


def _is_libsvm(head: bytes) -> bool:
    """Lines of a class and then pairs such as 3:0.5, which must not all be times like 3:05."""
    lines = [line.partition(b"#")[0].strip() for line in head.splitlines()[:100]]
    return all(map(_LIBSVM_LINE.fullmatch, lines)) and any(map(_PAIR_BUT_NO_TIME.search, lines))
