"""The route to compiled code through Numba's public interface, for versions that are not tested."""

import contextlib
import functools
import pickle
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.extending import intrinsic, register_jitable

_OPTIONS = {"nogil": True, "error_model": "numpy"}


def make_callable(function: Callable[..., Any], inlined: bool, checked: bool = False) -> None:
    options = {"boundscheck": True} if checked else {"error_model": "numpy"}
    register_jitable(forceinline=inlined, **options)(function)


def make_intrinsic(function: Callable[..., Any], typed: Callable[..., Any]) -> Any:
    return intrinsic(typed)


def compiled_call(function: Callable[..., Any], sources: str | None) -> Any:
    # Numba's cache watches one file. It goes by the function's name, so that stands for the others.
    named = FunctionType(function.__code__, function.__globals__)
    named.__qualname__ = f"{function.__qualname__}_{sources}{'_checked' if numba.config.BOUNDSCHECK else ''}"
    try:
        compiled = numba.njit(named, cache=sources is not None, **_OPTIONS)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(named, **_OPTIONS)
    if compiled.stats.cache_path:
        _discard_cut_files(Path(compiled.stats.cache_path))
    return compiled


@functools.cache
def _discard_cut_files(folder: Path) -> None:
    """Numba would fail on one for ever."""
    for path in folder.glob("*.nb[ic]"):
        with contextlib.suppress(OSError):
            if not path.read_bytes().endswith(pickle.STOP):
                path.unlink()


def direct_call(compiled: Any, arguments: tuple[Any, ...], is_brief: bool) -> tuple[Any, bool]:
    return compiled, True
