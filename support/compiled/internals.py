"""The quick route to compiled code, for the versions of Numba that are tested. Only it uses their internals.

Numba's `register_jitable` optimises each kernel and makes machine code of it, again for every width
of integer that it is passed, only for the caller to inline it and start over. Here a kernel is typed
once and left as LLVM code. Compiled code allocates nothing, so reference counting is left out too:
it would cost more than the rules do.
"""

import contextlib
import functools
import gc
import operator
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core import caching, codegen, compiler
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Left to the entry point."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _picking(is_better: Callable[[Any, Any], bool]) -> Any:
    def pick(typing: Any, *values: Any) -> Any:
        kind = typing.unify_types(*map(types.unliteral, values))

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            compare = context.get_function(is_better, types.boolean(kind, kind))
            return functools.reduce(
                lambda best, each: builder.select(compare(builder, (each, best)), each, best),
                (builder.extract_value(arguments[0], place) for place in range(len(values))),
            )

        return kind(types.StarArgTuple.from_types([kind] * len(values))), generate

    return intrinsic(pick)


# Numba's own are functions, which it compiles whole for every pair of types.
_QUICK_BUILTINS = {"min": _picking(operator.lt), "max": _picking(operator.gt)}


class _ShortPipeline(compiler.CompilerBase):  # type: ignore[misc]
    """Without the passes for what no kernel uses, such as closures, `with` and array expressions."""

    _UNUSED = frozenset(
        (
            "with_lifting",
            "inline_closure_likes",
            "inline_inlinables",
            "inline_overloads",
            "nopython_rewrites",
            "make_function_op_code_to_jit_function",
            "literal_unroll",
            "find_literally",
        )
    )

    def compile_extra(self, function: FunctionType) -> Any:
        quick = FunctionType(
            function.__code__, _QUICK_BUILTINS | function.__globals__, closure=function.__closure__
        )
        quick.__qualname__ = function.__qualname__
        was_collecting = gc.isenabled()
        gc.disable()  # a tenth of the time would go to looking through the compiler's objects
        try:
            return super().compile_extra(quick)
        finally:
            if was_collecting:
                gc.enable()

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in self._UNUSED]
        pipeline.finalize()
        return [pipeline]


def make_callable(function: Callable[..., Any], inlined: bool, checked: bool = False) -> None:
    @functools.cache
    def compiled(argument_types: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.forceinline = inlined
        flags.nrt, flags.error_model = False, "python" if checked else "numpy"
        flags.boundscheck = checked or bool(numba.config.BOUNDSCHECK)
        pipeline = compiler.Compiler if checked else _ShortPipeline
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _LinkOnlyLibrary(target.codegen(), function.__qualname__)
        return compiler.compile_extra(
            typing, target, function, argument_types, None, flags, {}, library, pipeline
        )

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, argument_types: tuple[Any, ...], keywords: Any) -> Any:
            return compiled(tuple(map(_widened, argument_types))).signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = compiled(signature.args)
        context.add_linking_libs([callee.library])
        if not (inlined or checked):
            context.declare_function(builder.module, callee.fndesc).attributes.add("cold")
        return context.call_internal(builder, callee.fndesc, signature, arguments)

    infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(call)


def _widened(argument_type: Any) -> Any:
    plain = types.unliteral(argument_type)
    return types.int64 if isinstance(plain, types.Integer) and plain != types.uint64 else plain


def compiled_call(function: Callable[..., Any], sources: str | None) -> Any:
    compiled: Any = numba.njit(
        nogil=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True, pipeline_class=_ShortPipeline
    )(function)
    if sources is not None:
        # Numba raises RuntimeError where no cache folder is writable; the function then goes uncached.
        with contextlib.suppress(RuntimeError):
            compiled._cache = _SourceKeyedCache(function, sources)
    return compiled


def direct_call(compiled: Any, arguments: tuple[Any, ...]) -> Any:
    compiled.targetoptions["nogil"] = False  # a single move is over sooner than the GIL is handed on
    return compiled.compile(tuple(map(numba.typeof, arguments)))


class _SourceKeyedCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's own cache watches one file, so it would keep a callee's old rules after an upgrade."""

    def __init__(self, function: Callable[..., Any], sources: str) -> None:
        super().__init__(function)
        self._function_name = f"{function.__module__}.{function.__qualname__}"
        self._current_name = f"{self._function_name}-{sources}"
        checked = "-checked" if numba.config.BOUNDSCHECK else ""
        python = self._impl.filename_base.rpartition(".")[2]
        self._cache_file = caching.IndexDataCacheFile(
            self.cache_path, f"{self._current_name}{checked}-{python}", sources
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all that it can compile, a fifth of the start-up, which loading never uses.
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file may raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the cache, not the game
            super().save_overload(sig, data)
            for stored in Path(self.cache_path).glob(f"{self._function_name}-*.nb[ic]"):
                if not stored.name.startswith(self._current_name):
                    stored.unlink()
