"""The largest files that are read."""

from clusterbench.errors import InputError

LIMITS = {
    "bytes": 1_000_000_000,
    "bytes when unpacked": 1_000_000_000,
    "cells": 100_000_000,
    "cells in a sheet": 20_000_000,
    "columns": 20_000,
    "non-zeros": 50_000_000,
    "rows or columns of a sparse matrix": 5_000_000,
    "characters in a cell": 131_072,
    "characters in a class name": 200,
}


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(f"is past the limit of {LIMITS[what]:,} {what}")


def check_shape(n_rows: int, n_columns: int) -> None:
    check_limit("columns", n_columns)
    check_limit("cells", n_rows * n_columns)


def check_sparse_shape(n_rows: int, n_columns: int, n_nonzeros: int) -> None:
    check_limit("rows or columns of a sparse matrix", max(n_rows, n_columns))
    check_limit("non-zeros", n_nonzeros)
