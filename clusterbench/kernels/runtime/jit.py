"""How kernels are compiled.

`@jit` marks a kernel that Python calls, and `@helper` one that only kernels call. Pass the caller's
arrays through `frozen`, so that each kernel is compiled for one signature only.
"""

import inspect
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numba.extending
import numpy as np
from numpy.typing import ArrayLike

from clusterbench.kernels.runtime.cache import cache_folder, seal_new_files

_OPTIONS: Any = {"nogil": True, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}
_HELPER_OPTIONS: Any = _OPTIONS | {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}

# numba's own annotations count the typing context among an intrinsic's arguments.
intrinsic: Any = numba.extending.intrinsic


class Kernel:
    """A compiled function that does without the disk cache if that fails, as on a full disk."""

    # For all kernels at once, since the failure may be that of a kernel which this one calls.
    _cache_has_failed = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._cached = _with_cache(function)
        self._n_signatures = 0

    @cached_property
    def _uncached(self) -> Any:
        return numba.njit(**_OPTIONS)(self._function)

    @property
    def dispatcher(self) -> Any:
        """numba's own object for the function."""
        return self._uncached if self._cached is None or Kernel._cache_has_failed else self._cached

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._cached is None or Kernel._cache_has_failed:
            return self._uncached(*args, **kwargs)
        try:
            return self._cached(*args, **kwargs)
        except OSError:  # Kernels open no files, so this one has not begun to run.
            Kernel._cache_has_failed = True
            return self._uncached(*args, **kwargs)
        finally:
            if len(self._cached.overloads) > self._n_signatures:
                self._n_signatures = len(self._cached.overloads)
                if self._cached.stats.cache_misses:
                    seal_new_files()


@numba.extending.typeof_impl.register(Kernel)
def _type_of_kernel(kernel: Kernel, context: Any) -> Any:
    """Let kernels call one another."""
    return numba.typeof(kernel.dispatcher)


def jit(function: Callable[..., Any]) -> Any:
    """Compile `function` on its first call, to run without the GIL, and cache it on disk."""
    return Kernel(function)


def _with_cache(function: Callable[..., Any]) -> Any:
    """numba's dispatcher with its cache in our folder, or None if that cannot be had."""
    config: Any = numba.config
    folder = cache_folder(Path(inspect.getfile(function)))
    if folder is None or config.DISABLE_JIT:
        return None
    # numba reads this setting once, when it decorates.
    others_setting, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        dispatcher: Any = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # It found nowhere to write.
        return None
    finally:
        config.CACHE_DIR = others_setting
    # If it cannot write in the folder it picks another, where it would miss edits to helpers.
    return dispatcher if Path(dispatcher.stats.cache_path).is_relative_to(folder) else None


def helper(function: Callable[..., Any]) -> Any:
    """Compile `function` into the kernels that call it.

    It counts no references, which makes slices free, so it must not allocate or return an array.
    """
    return numba.njit(**_HELPER_OPTIONS)(function)


def frozen(values: ArrayLike, dtype: type = np.float64) -> np.ndarray:
    """A read-only, aligned, C-ordered view of `values`; a copy only if it has to be."""
    array: np.ndarray = np.ascontiguousarray(values, dtype=dtype)
    view = array.view() if array.flags.aligned else array.copy()
    view.setflags(write=False)
    return view


def frozen_floats(values: np.ndarray) -> np.ndarray:
    """The same, but float32 stays float32: for kernels that take less time than converting it."""
    return frozen(values, np.float32 if values.dtype == np.float32 else np.float64)
