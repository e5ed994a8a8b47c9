"""Compiling numeric kernels. Numba is slow to load, so that waits until a kernel is called."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_LOADING = threading.RLock()


class _Kernel:
    """Stands in for Numba's dispatcher. Other kernels can call it, since it passes on all that Numba asks of it."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.py_func, self._options, self._dispatcher = function, options, None

    def _load(self) -> Any:
        if self._dispatcher is None:
            with _LOADING:
                self._dispatcher = self._dispatcher or _njit(self.py_func, self._options)
        return self._dispatcher

    def __call__(self, *arguments: Any) -> Any:
        return self._load()(*arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._load(), name)


def _njit(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    import numba

    options = {"nogil": True, "no_cfunc_wrapper": True, "cache": True} | options
    try:
        dispatcher = numba.njit(**options)(function)
    except RuntimeError:  # a read-only install with a read-only home
        options["cache"] = False
        return numba.njit(**options)(function)
    with suppress(ImportError, AttributeError):  # a Numba with other internals loads kernels in its own time
        _load_without_compiler(dispatcher._cache)
    return dispatcher


def _load_without_compiler(cache: Any) -> None:
    """Keep Numba from importing its whole compiler, and SciPy's BLAS with it, only to read a cached kernel.

    Machine code needs just the runtime that allocates arrays. If the cache misses, the compiler prepares itself.
    """
    from numba.core.runtime import rtsys

    start_runtime, load, guard = rtsys.initialize, cache._load_overload, cache._guard_against_spurious_io_errors

    def load_overload(signature: Any, context: Any) -> Any:
        start_runtime(context)
        with guard():
            return load(signature, context)

    cache.load_overload = load_overload


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Numba's `njit`, free of the GIL, and cached on disk wherever a cache folder is writable."""

    def decorate(function: Function) -> Function:
        return cast(Function, _Kernel(function, options))

    return decorate


kernel = compiled()
# Options for a function that only kernels call. It compiles sooner, and is cached as part of them.
INNER = {"no_cpython_wrapper": True, "cache": False}
inner = compiled(**INNER)
# Options for a kernel that makes no array. Without reference counts it compiles much sooner.
IN_PLACE = {"_nrt": False}


def missed_cache(function: Callable[..., Any]) -> bool:
    """Whether this process had to compile a kernel, and could save it for others."""
    stats = cast(Any, function).stats
    return bool(stats.cache_path and stats.cache_misses)


def interpreted(function: Function) -> Function:
    """A kernel as plain Python, for input too small to repay loading Numba."""
    return cast(Function, cast(_Kernel, function).py_func)


def intrinsic(function: Callable[..., Any]) -> Any:
    """Numba's decorator for hand-written LLVM. Its stubs do not know that callers leave out the first parameter."""
    import numba.extending

    return numba.extending.intrinsic(function)
