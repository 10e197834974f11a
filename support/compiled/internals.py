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
from llvmlite import binding
from numba import types
from numba.core import caching, codegen, compiler, compiler_machinery
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer, infer_global, make_intrinsic_template
from numba.extending import intrinsic, lower_builtin

from cardpit.support.compiled.interpreter import interpreted


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Of an entry point. It is optimised once: Numba's earlier passes only serve reference counting."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            # Python calls a wrapper. Left visible, the function would be optimised both in it and beside it.
            if not function.is_declaration and not function.name.startswith("_ZN7cpython"):
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _KernelLibrary(_Library):
    """LLVM code that is not linked until an entry point needs it. Numba would copy callees at every level."""

    _shared_module: Any

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            whole = self._final_module.clone()
            for library in reversed(self._callees_first({})):
                if library is not self:
                    is_kernel = isinstance(library, _KernelLibrary)
                    whole.link_in(
                        library._final_module if is_kernel else library._get_module_for_linking(), True
                    )
            for function in whole.functions:
                if not function.is_declaration and function.linkage == binding.Linkage.external:
                    function.linkage = "linkonce_odr"  # two kernels may bring the same callee
            self._shared_module = whole
        return self._shared_module

    def _callees_first(self, found: dict[Any, None]) -> dict[Any, None]:
        for library in self._linking_libraries:
            if library not in found and isinstance(library, _KernelLibrary):
                library._callees_first(found)
            found.setdefault(library)
        found[self] = None
        return found


class _Passes(compiler_machinery.PassManager):  # type: ignore[misc]
    def _runPass(self, index: int, each: Any, state: Any) -> None:
        """Numba would describe the arguments for every pass, and a table's record has a hundred fields."""
        each.analysis = self._analysis
        each.run_pass(state)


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
            "LiteralPropagation",
            "dump_parfor_diagnostics",
        )
    )

    def compile_extra(self, function: FunctionType) -> Any:
        quick = FunctionType(
            function.__code__, _QUICK_BUILTINS | function.__globals__, closure=function.__closure__
        )
        quick.__qualname__ = function.__qualname__
        if self.state.library is None:
            self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # a tenth of the time would go to looking through the compiler's objects
        try:
            return super().compile_extra(quick)
        finally:
            if was_collecting:
                gc.enable()

    def define_pipelines(self) -> list[Any]:
        pipeline, usual = _Passes("short"), compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [each for each in usual.passes if each[0].name() not in self._UNUSED]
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
        library = _KernelLibrary(target.codegen(), function.__qualname__)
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


def make_intrinsic(function: Callable[..., Any], typed: Callable[..., Any]) -> Any:
    """Python goes on calling `function`, and compiled code gets `typed` in its place."""
    template = infer(make_intrinsic_template(function, typed, function.__name__, kwargs={}))
    infer_global(function, types.Function(template))
    return function


def compiled_call(function: Callable[..., Any], sources: str | None) -> Any:
    compiled: Any = numba.njit(
        nogil=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True, pipeline_class=_ShortPipeline
    )(function)
    if sources is not None:
        # Numba raises RuntimeError where no cache folder is writable; the function then goes uncached.
        with contextlib.suppress(RuntimeError):
            compiled._cache = _SourceKeyedCache(function, sources)
    compile_for = compiled._compile_for_args  # Numba calls it for types that it has no machine code for

    @functools.cache
    def may_interpret() -> bool:
        """A user's kernels are always compiled, since nothing holds them to the same results in Python."""
        is_cached = isinstance(compiled._cache, _SourceKeyedCache) and compiled._cache.has_entries()
        return sources is not None and not is_cached

    compiled.as_python = lambda arguments: may_interpret() and interpreted(function, arguments)
    compiled._compile_for_args = lambda *arguments: compiled.as_python(arguments) or compile_for(*arguments)
    return compiled


def direct_call(compiled: Any, arguments: tuple[Any, ...], is_brief: bool) -> tuple[Any, bool]:
    """What to call now, and whether it serves every later call too."""
    if not compiled.overloads and (as_python := compiled.as_python(arguments)):
        return as_python, False
    compiled.targetoptions["nogil"] = not is_brief
    return compiled.compile(tuple(map(numba.typeof, arguments))), True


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

    def has_entries(self) -> bool:
        return Path(self._cache_file._index_path).exists()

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
