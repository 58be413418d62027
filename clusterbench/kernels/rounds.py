"""Threads that share round after round of chunks without going back to Python in between.

Waking a thread costs more than a late pass of k-means, so every thread stays in one kernel:

    for _ in range(turns):
        chunk = claim(board, seat)
        if chunk < 0:
            return False
        ...                               # work on the chunk
        if was_last(board):
            ...                           # alone: gather the round's results
            end_round(board, go_on)
    return True

No thread leads, and whoever finishes a round opens the next. So any thread may leave between
chunks or never arrive, and the job still ends, with the same result.
"""

import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numba import types

from clusterbench.kernels.jit import helper, intrinsic, jit
from clusterbench.kernels.threads import submit, thread_count

# A board is an integer array: these slots, then a flag for each chunk that waits for a thread.
# The caller, whose seat is 0, leaves when the job is done. The others stay until dismissed.
_DONE, _DISMISSED, _UNFINISHED, _FLAGS = range(4)
# An idle thread looks this often (some 100 µs) and then naps, in case its core is wanted.
_LOOKS = 100_000
_NAP_SECONDS = 1e-4
# Arithmetic steps between returns to Python, where Ctrl-C is heard.
STEPS_PER_CALL = 2**30


class Team:
    """Runs `kernel(state, board, seat, turns)` on the threads, which stand by between jobs."""

    def __init__(
        self, kernel: Callable[..., bool], state: Any, chunks: int, chunk_steps: int
    ) -> None:
        self._kernel, self._state, self._chunks = kernel, state, chunks
        self._board = np.zeros(_FLAGS + chunks, np.int64)
        self._turns = max(1, STEPS_PER_CALL // chunk_steps)

    def __enter__(self) -> Self:
        if self._chunks > 1:
            # Compile here, not in a thread that may outlive the call.
            self._kernel(self._state, self._board, 0, 0)
            threads = min(self._chunks, thread_count())
            try:
                for thread in range(1, threads):
                    submit(self._take_part, thread * self._chunks // threads, _DISMISSED)
            except BaseException:
                self.__exit__()
                raise
        return self

    def __exit__(self, *_: object) -> None:
        self._board[_DISMISSED] = 1

    def run(self) -> None:
        """Do one job: open a round, and return when the kernel ends its last."""
        _begin_job(self._board)
        self._take_part(0, _DONE)

    def _take_part(self, seat: int, until: int) -> None:
        board = self._board
        while not board[until]:
            if not self._kernel(self._state, board, seat, self._turns) and not board[until]:
                time.sleep(_NAP_SECONDS)


def run_rounds(kernel: Callable[..., bool], state: Any, chunks: int, chunk_steps: int) -> None:
    with Team(kernel, state, chunks, chunk_steps) as team:
        team.run()


def _atomic(operation: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        slots = context.make_array(signature.args[0])(context, builder, args[0]).data
        return operation(builder, builder.gep(slots, [args[1]]), args[2])

    return intrinsic(
        lambda typing, board, slot, value: (types.int64(board, types.intp, types.int64), emit)
    )


# Each returns the slot's former value; `_read` ignores its last argument.
_swap = _atomic(lambda builder, slot, value: builder.atomic_rmw("xchg", slot, value, "acq_rel"))
_add = _atomic(lambda builder, slot, value: builder.atomic_rmw("add", slot, value, "acq_rel"))
_read = _atomic(lambda builder, slot, _: builder.load_atomic(slot, "acquire", 8))


@helper
def claim(board: np.ndarray, seat: int) -> int:
    """Take a waiting chunk, or give -1 if the job is over or none turns up soon.

    The search starts at the thread's seat, so that it mostly gets the chunks that its cache holds.
    """
    chunk = seat
    for _ in range(_LOOKS):
        if _read(board, _DISMISSED if seat else _DONE, 0):
            break
        if _read(board, _FLAGS + chunk, 0) and _swap(board, _FLAGS + chunk, 0):
            return chunk
        chunk = chunk + 1 if _FLAGS + chunk + 1 < len(board) else 0
    return -1


@helper
def was_last(board: np.ndarray) -> bool:
    """Report a chunk as done. True for the one thread that thereby finishes the round."""
    return _add(board, _UNFINISHED, -1) == 1


@helper
def end_round(board: np.ndarray, go_on: bool) -> None:
    if go_on:
        _swap(board, _UNFINISHED, len(board) - _FLAGS)
        for slot in range(_FLAGS, len(board)):
            _swap(board, slot, 1)
    else:
        _swap(board, _DONE, 1)


@jit
def _begin_job(board: np.ndarray) -> None:
    _swap(board, _DONE, 0)
    end_round(board, np.bool_(True))
