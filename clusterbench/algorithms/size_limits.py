"""The sizes that the methods on a spanning tree refuse."""

from clusterbench.errors import InputError

# With more features than this a kd-tree may prune nothing, and time grows as rows² × features.
FEW_FEATURES = 12
MAX_ROWS_SQUARED_TIMES_FEATURES = 4 * 10**12


def check_tree_size(rows: int, features: int, method: str) -> None:
    most_rows = int((MAX_ROWS_SQUARED_TIMES_FEATURES / features) ** 0.5)
    if features > FEW_FEATURES and rows > most_rows:
        raise InputError(
            f"{method} takes at most {most_rows:,} rows of {features:,} features, not "
            f"{rows:,}, as it must compare every pair of them; cluster a sample, or reduce the "
            f"data to {FEW_FEATURES} features or fewer"
        )
