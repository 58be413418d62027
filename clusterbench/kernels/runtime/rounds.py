"""Threads that share round after round of chunks without going back to Python in between.

Waking a thread costs more than a late pass of k-means, so every thread stays in one kernel:

    for _ in range(most_chunks):
        chunk = claim(schedule, first_chunk)
        if chunk < 0:
            return False
        ...                               # work on the chunk
        if was_last(schedule):
            ...                           # alone: gather the round's results
            end_round(schedule, go_on)
    return True

No thread leads, and whoever finishes a round opens the next. So any thread may leave between
chunks or never arrive, and the job still ends, with the same result.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from clusterbench.kernels.runtime.jit import helper, intrinsic
from clusterbench.kernels.runtime.threads import submit, thread_count

# A schedule is an integer array: whether the job is over, how many of the round's chunks are
# unfinished, and then a flag for each chunk that waits for a thread.
_OVER, _UNFINISHED, _FLAGS = range(3)
# An idle thread polls this often (some 100 µs) and then sleeps, in case its core is wanted.
_POLLS = 100_000
_SLEEP_SECONDS = 1e-4
# Arithmetic steps between returns to Python, where Ctrl-C is heard.
_STEPS_PER_CALL = 2**30


def run_rounds(kernel: Callable[..., bool], state: Any, chunks: int, chunk_steps: int) -> None:
    """Call `kernel(state, schedule, first_chunk, most_chunks)` on the threads until it is done."""
    schedule = np.array([False, chunks] + [True] * chunks, np.int64)
    most_chunks = max(1, _STEPS_PER_CALL // chunk_steps)

    def work(first_chunk: int) -> None:
        while not schedule[_OVER]:
            if not kernel(state, schedule, first_chunk, most_chunks) and not schedule[_OVER]:
                time.sleep(_SLEEP_SECONDS)

    try:
        if chunks > 1:
            kernel(state, schedule, 0, 0)  # Compile here, not in a thread that outlives the call.
            threads = min(chunks, thread_count())
            for thread in range(1, threads):
                submit(work, thread * chunks // threads)
        work(0)
    finally:
        schedule[_OVER] = True  # After an error or Ctrl-C, the other threads stop too.


def _atomic(operation: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        slots = context.make_array(signature.args[0])(context, builder, args[0]).data
        return operation(builder, builder.gep(slots, [args[1]]), args[2])

    return intrinsic(
        lambda typing, schedule, slot, value: (types.int64(schedule, types.intp, types.int64), emit)
    )


# Each returns the slot's former value; `_read` ignores its last argument.
_swap = _atomic(lambda builder, slot, value: builder.atomic_rmw("xchg", slot, value, "acq_rel"))
_add = _atomic(lambda builder, slot, value: builder.atomic_rmw("add", slot, value, "acq_rel"))
_read = _atomic(lambda builder, slot, _: builder.load_atomic(slot, "acquire", 8))


@helper
def claim(schedule: np.ndarray, first_chunk: int) -> int:
    """Take a waiting chunk, or give -1 if the job is over or none turns up soon.

    Each thread looks from its own `first_chunk`, so it mostly gets those that its cache holds.
    """
    chunk = first_chunk
    for _ in range(_POLLS):
        if _read(schedule, _OVER, 0):
            break
        if _read(schedule, _FLAGS + chunk, 0) and _swap(schedule, _FLAGS + chunk, 0):
            return chunk
        chunk = chunk + 1 if _FLAGS + chunk + 1 < len(schedule) else 0
    return -1


@helper
def was_last(schedule: np.ndarray) -> bool:
    """Report a chunk as done. True for the one thread that thereby finishes the round."""
    return _add(schedule, _UNFINISHED, -1) == 1


@helper
def end_round(schedule: np.ndarray, go_on: bool) -> None:
    if go_on:
        _swap(schedule, _UNFINISHED, len(schedule) - _FLAGS)
        for slot in range(_FLAGS, len(schedule)):
            _swap(schedule, slot, 1)
    else:
        _swap(schedule, _OVER, 1)
