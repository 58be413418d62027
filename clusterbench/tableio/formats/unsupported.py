"""Formats that are refused by name, since most would pass for a table of other numbers."""

import re

from clusterbench.errors import InputError

_HEAD_BYTES = 100_000
_SIGNATURES = {
    "a SIPU codebook": rb"VQ CODEBOOK",
    "a Matrix Market file": rb"%%MatrixMarket",
    "a file in Octave's text format": rb"# Created by Octave.*\s+# name:",
    "an HDF5 file": rb"\x89HDF",
    "a pickle": rb"\x80[\x02-\x05]",
    "an R data file": rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]",
    "a Feather or Arrow file": rb"ARROW1\0\0|FEA1\0",
    "an SQLite database": rb"SQLite format 3\0",
    "a binary word2vec file": rb"\d+ \d+\n[^ \n]+ [^\0]{0,2000}?[\0-\x08\x0e-\x19]",
    "a JSON file": rb'\s*(\{\s*"|\[\s*[\[{])',
    "an old .xls workbook, or one with a password": rb"\xd0\xcf\x11\xe0",
    "packed by bzip2, xz or Zstandard": rb"BZh\d1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd",
    "a MATLAB 7.3 file": rb"(?s)MATLAB (7\.3|.{117}\0\x02IM)",
    "a SIPU partition": rb"\s*VQ PARTITIONING",
}
_REMEDIES = {
    "a Matrix Market file": "save it with SciPy's save_npz",
    "a file in Octave's text format": "save it with -v7",
    "packed by bzip2, xz or Zstandard": "unpack it",
    "a MATLAB 7.3 file": "save it with -v7",
    "a SIPU partition": "it holds only labels, so name it in `label_files`",
}


def refuse_unsupported(raw: bytes) -> None:
    head = raw[:_HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head):
            remedy = _REMEDIES.get(name, "save it as CSV or plain xlsx")
            raise InputError(f"is {name}, which is not supported as data; {remedy}")
