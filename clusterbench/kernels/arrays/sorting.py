"""Two kinds of sorting that take NumPy several times as long."""

from typing import NamedTuple

import numpy as np

from clusterbench.kernels.runtime.jit import helper, jit

_SAMPLE = 256
# Insertion sort finishes buckets up to this size.
_SMALL = 16


class Scratch(NamedTuple):
    spare: np.ndarray
    bucket_of: np.ndarray
    ends: np.ndarray
    waiting: np.ndarray


def argsort_by_two(counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`np.lexsort((lengths, counts))` for integers and floats of at least 0, but faster."""
    # NumPy's stable argsort is quick only on what is nearly sorted, and on short integers. Its
    # plain sort is quick too, so that goes first, with each length's index in its last bits.
    last_bits = 2 ** len(lengths).bit_length() - 1
    order = np.sort(lengths.view(np.int64) & ~last_bits | np.arange(len(lengths))) & last_bits
    for keys in (lengths, counts.astype(np.min_scalar_type(counts.max()))):
        order = order.take(keys.take(order).argsort(kind="stable"))
    return order


def sorted_window(table: np.ndarray, columns: int, start: int, stop: int) -> np.ndarray:
    """`np.sort(table[:, :columns])[:, start:stop]`, for finite values in a C-ordered table.

    A bucket sort, about linear in the row. Comparison sorts and `np.partition` spend most of their
    time on mispredicted branches.
    """
    window = np.empty((len(table), stop - start))
    scratch = Scratch(
        np.empty(columns),
        np.empty(columns, np.uint32),
        np.empty(columns, np.uint32),
        np.empty((columns // _SMALL + 1, 2), np.int64),
    )
    # All but surely, more than `stop` values lie under the sample's value of this rank.
    expected = _SAMPLE * stop / columns
    rank = int(expected + 2.5 * expected**0.5) + 1 if columns >= 4 * _SAMPLE else _SAMPLE
    _rank_rows(table, int(start), rank, window, np.empty(columns), scratch)
    return window


@jit
def _rank_rows(
    table: np.ndarray, start: int, rank: int, window: np.ndarray, kept: np.ndarray, scratch: Scratch
) -> None:
    columns, stop = len(kept), start + window.shape[1]
    for row in range(len(table)):
        values, ceiling = table[row, :columns], np.inf
        if rank < _SAMPLE:
            for at in range(_SAMPLE):
                kept[at] = values[at * columns // _SAMPLE]
            _sort_window(kept[:_SAMPLE], rank, rank + 1, scratch)
            ceiling = kept[rank]
        count = _keep_up_to(ceiling, values, kept)
        if count < stop:
            count = _keep_up_to(np.inf, values, kept)
        _sort_window(kept[:count], start, stop, scratch)
        for at in range(stop - start):
            window[row, at] = kept[np.uint64(start + at)]


@helper
def _keep_up_to(ceiling: float, values: np.ndarray, kept: np.ndarray) -> np.int64:
    count = np.uint64(0)
    for at in range(len(values)):
        kept[count] = value = values[at]
        count += np.uint64(value <= ceiling)
    return np.int64(count)


@helper
def _sort_window(values: np.ndarray, start: int, stop: int, scratch: Scratch) -> None:
    """Put the values of ranks `start` to `stop` in their places.

    Runs that meet the window are put into buckets until each is small or constant. Every value is
    then within a few places of its own, and those buckets span `first` to `last`.
    """
    first, last = 0, len(values)
    scratch.waiting[0, 0], scratch.waiting[0, 1], waiting = first, last, 1
    while waiting:
        waiting -= 1
        offset, end = scratch.waiting[waiting, 0], scratch.waiting[waiting, 1]
        left = offset
        for bucket in range(_into_buckets(values[offset:end], scratch)):
            right = offset + scratch.ends[bucket]
            if right <= start:
                first = right
            elif left >= stop:
                last = left
                break
            elif right - left > _SMALL:
                scratch.waiting[waiting, 0], scratch.waiting[waiting, 1] = left, right
                waiting += 1
            left = right
    _insertion_sort(values[first:last])


@helper
def _into_buckets(values: np.ndarray, scratch: Scratch) -> int:
    """Order the values by buckets of equal width, and return how many; none if all are equal."""
    spare, bucket_of, ends, count = scratch.spare, scratch.bucket_of, scratch.ends, len(values)
    low = high = values[0]
    for at in range(count):
        low, high = min(low, values[at]), max(high, values[at])
    if low == high:
        return 0
    for at in range(count):
        bucket_of[at] = np.int32((values[at] - low) / (high - low) * (count - 1))
        spare[at], ends[at] = values[at], 0
    for at in range(count):
        ends[bucket_of[at]] += 1
    total = 0
    for bucket in range(count):  # For now, where each bucket starts.
        ends[bucket], total = total, total + ends[bucket]
    for at in range(count):
        bucket = bucket_of[at]
        place = ends[bucket]
        values[place], ends[bucket] = spare[at], place + 1
    return count


@helper
def _insertion_sort(values: np.ndarray) -> None:
    one = np.uint64(1)
    for at in range(len(values)):
        value, place = values[at], np.uint64(at)
        while place and values[place - one] > value:
            values[place] = values[place - one]
            place -= one
        values[place] = value
