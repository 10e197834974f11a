"""The decorators through which all of cardpit's code is compiled.

Compiled code allocates nothing: its callers own every array. That lets Numba leave out
reference counting, which would otherwise cost more than the rules do.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
from numba.core import caching, config, event

from cardpit.support.compiled.inlining import make_callable

Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Each may compile in code and constants from those before it.
_COMPILED_LAYERS = ("support", "core", "solver", "agents", "evaluate", "train")


def kernel(function: Function) -> Function:
    """Mark a function that compiled code calls. It is inlined there, and stays plain Python for others."""
    make_callable(function, inlined=True)
    return function


def rare_kernel(function: Function) -> Function:
    """A kernel that is seldom reached, and so is kept out of its callers' way rather than inlined."""
    make_callable(function, inlined=False)
    return function


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled: Any = numba.njit(nogil=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function)
    # Numba raises RuntimeError where no cache folder is writable; the function then goes uncached.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _SourceKeyedCache(function)
    return cast(Function, compiled)


class DirectEntryPoint(Generic[Arguments, Result]):
    """An entry point whose `call` skips Numba's look at the arguments' types, which costs more than a step.

    Every call must pass the types of the first.
    """

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        def first_call(*arguments: Any) -> Any:
            self.call = cast(Any, entry_point(function)).compile(tuple(map(numba.typeof, arguments)))
            return cast(Any, self.call)(*arguments)

        self.call = cast(Callable[Arguments, Result], first_call)


@functools.cache
def _sources_digest(layer: str) -> str:
    root = Path(__file__).parents[2]
    digest = hashlib.sha256()
    for name in _COMPILED_LAYERS[: _COMPILED_LAYERS.index(layer) + 1]:
        for source in sorted((root / name).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


class _SourceKeyedCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's own cache watches one file, so it would keep a callee's old rules after an upgrade."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = _sources_digest(function.__module__.split(".")[1])
        self._function_name = f"{function.__module__}.{function.__name__}"
        self._current_name = f"{self._function_name}-{digest}"
        checked = "-checked" if config.BOUNDSCHECK else ""
        self._cache_file = caching.IndexDataCacheFile(
            self.cache_path, f"{self._current_name}{checked}-{self._impl.filename_base}", digest
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all that it can compile, a fifth of the start-up, which loading never uses.
        with contextlib.suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the cache, not the game
            super().save_overload(sig, data)
            for stored in Path(self.cache_path).glob(f"{self._function_name}-*.nb[ic]"):
                if not stored.name.startswith(self._current_name):
                    stored.unlink()


def on_first_compile(announce: Callable[[], None]) -> None:
    """Call `announce` once, if anything has to be compiled because the cache lacks it."""

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, compiling: Any) -> None:
            if not announced and compiling.data["dispatcher"].py_func.__module__.startswith("cardpit."):
                announced.append(True)
                announce()

        def on_end(self, compiling: Any) -> None:
            pass

    announced: list[bool] = []
    event.register("numba:compile", Announcer())
