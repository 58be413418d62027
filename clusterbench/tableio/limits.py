"""The largest files that are read."""

from clusterbench.errors import InputError

LIMITS = {
    "bytes": 1_000_000_000,
    "bytes when unpacked": 1_000_000_000,
    "cells": 100_000_000,
    "cells in a sheet": 20_000_000,
    "columns": 20_000,
    "characters in a class name": 200,
}


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(f"is past the limit of {LIMITS[what]:,} {what}")


def check_shape(n_rows: int, n_columns: int) -> None:
    check_limit("columns", n_columns)
    check_limit("cells", n_rows * n_columns)
