"""Two kinds of sorting that take NumPy alone much longer."""

import numpy as np

from clusterbench.kernels.runtime.jit import helper, jit

_SAMPLE = 256


def argsort_by_two(counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`np.lexsort((lengths, counts))` for integers and floats of at least 0, but faster."""
    # NumPy's stable argsort is quick only on what is nearly sorted, and on short integers. Its
    # plain sort is quick too, so that goes first, with each length's index in its last bits.
    last_bits = 2 ** len(lengths).bit_length() - 1
    order = np.sort(lengths.view(np.int64) & ~last_bits | np.arange(len(lengths))) & last_bits
    for keys in (lengths, counts.astype(np.min_scalar_type(counts.max()))):
        order = order.take(keys.take(order).argsort(kind="stable"))
    return order


def smallest_sorted(table: np.ndarray, columns: int, count: int) -> np.ndarray:
    """`np.sort(table[:, :columns])[:, :count]`. Only the values under a ceiling are sorted."""
    sample = np.sort(table[:, : columns : 1 + columns // _SAMPLE])
    # All but surely, more than `count` values lie under the sample's value of this rank.
    expected = sample.shape[1] * count / columns
    rank = min(int(expected + 2.5 * expected**0.5) + 1, sample.shape[1] - 1)
    kept = np.empty((len(table), columns))
    width = _keep_smallest(table, sample[:, rank].copy(), count, kept)
    return np.sort(kept[:, :width])[:, :count]


@jit
def _keep_smallest(table: np.ndarray, ceilings: np.ndarray, count: int, kept: np.ndarray) -> int:
    """Copy each row's values up to its ceiling, or all if those are too few. Returns the most that
    any row kept; the other rows are filled up to that with infinity.
    """
    ends, width = np.empty(len(table), np.int64), 0
    for row in range(len(table)):
        values = table[row, : kept.shape[1]]
        ends[row] = _keep_up_to(ceilings[row], values, kept[row])
        if ends[row] < count:
            ends[row] = _keep_up_to(np.inf, values, kept[row])
        width = max(width, ends[row])
    for row in range(len(table)):
        kept[row, ends[row] : width] = np.inf
    return width


@helper
def _keep_up_to(ceiling: float, values: np.ndarray, kept: np.ndarray) -> np.int64:
    count = np.uint64(0)
    for at in range(len(values)):
        kept[count] = value = values[at]
        count += np.uint64(value <= ceiling)
    return np.int64(count)
