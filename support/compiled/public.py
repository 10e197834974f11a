"""The route to compiled code through Numba's public interface, for versions that are not tested."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
from numba.extending import register_jitable

_OPTIONS = {"nogil": True, "error_model": "numpy"}


def make_callable(function: Callable[..., Any], inlined: bool) -> None:
    register_jitable(error_model="numpy", forceinline=inlined)(function)


def compiled_call(function: Callable[..., Any], sources: str | None) -> Any:
    # Numba's cache watches one file. It goes by the function's name, so that stands for the others.
    named = FunctionType(function.__code__, function.__globals__)
    named.__qualname__ = f"{function.__qualname__}_{sources}{'_checked' if numba.config.BOUNDSCHECK else ''}"
    try:
        return numba.njit(named, cache=sources is not None, **_OPTIONS)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(named, **_OPTIONS)


def direct_call(compiled: Any, arguments: tuple[Any, ...]) -> Any:
    return compiled
