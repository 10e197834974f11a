"""The quick route to compiled code, for the versions of Numba that are tested. Only it uses their internals.

Numba's `register_jitable` optimises each kernel and makes machine code of it, again for every width
of integer that it is passed, only for the caller to inline it and start over. Here a kernel is typed
once and left as LLVM code. Compiled code allocates nothing, so reference counting is left out too:
it would cost more than the rules do.
"""

import contextlib
import functools
import gc
import hashlib
import inspect
import operator
import pickle
import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType, MappingProxyType
from typing import Any

import numba
from llvmlite import binding
from numba import types
from numba.core import caching, codegen, compiler, compiler_machinery, serialize
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer, infer_global, make_intrinsic_template
from numba.extending import intrinsic, lower_builtin

from cardpit.support.compiled import cache
from cardpit.support.compiled.dependencies import Fingerprint
from cardpit.support.compiled.interpreter import interpreted

# This module shapes all machine code, though no kernel calls it.
_OWN_DIGEST = hashlib.sha256(pkgutil.get_data(__name__, Path(__file__).name) or b"").hexdigest()


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """An entry point's code. It is optimised once: Numba's earlier passes only serve reference counting."""

    effort: Mapping[str, Any] = MappingProxyType({})  # the optimiser's settings, where they are not the usual

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            # Python calls a wrapper. Left visible, the function would be optimised both in it and beside it.
            if not function.is_declaration and not function.name.startswith("_ZN7cpython"):
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager(**self.effort)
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
        """Run a pass without describing its arguments, which is slow for a record of a hundred fields."""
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
    """Numba's pipeline without the passes that no kernel needs, such as for `with` and array expressions."""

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
            if not self.state.flags.release_gil:  # a brief call's time goes to Python, whatever LLVM does
                self.state.library.effort = {"opt": 1, "loop_vectorize": False}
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


def make_callable(function: Callable[..., Any], inlined: bool, checked: bool) -> None:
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
            parameters = inspect.signature(function)
            given = parameters.bind(*argument_types, **keywords).arguments
            every_type = (
                given[name] if name in given else numba.typeof(each.default)
                for name, each in parameters.parameters.items()
            )
            return compiled(tuple(map(_widened, every_type))).signature.replace(pysig=parameters)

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


def compiled_call(function: FunctionType) -> Any:
    compiled: Any = numba.njit(
        nogil=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True, pipeline_class=_ShortPipeline
    )(function)
    compiled._cache = _Cache(compiled)
    compile_for = compiled._compile_for_args  # Numba calls it for types that it has no machine code for
    compiled._compile_for_args = lambda *arguments: _as_python(compiled, arguments) or compile_for(*arguments)
    return compiled


def direct_call(compiled: Any, arguments: tuple[Any, ...], is_brief: bool) -> tuple[Any, bool]:
    """What to call now, and whether it serves every later call too."""
    compiled.targetoptions["nogil"] = not is_brief
    if not compiled.overloads and (as_python := _as_python(compiled, arguments)):
        return as_python, False
    return compiled.compile(tuple(map(numba.typeof, arguments))), True


def _as_python(compiled: Any, arguments: tuple[Any, ...]) -> Callable[..., Any] | None:
    as_python = interpreted(compiled.py_func, arguments)
    return as_python if as_python and compiled._cache.allows_interpreting(arguments) else None


class _Cache(caching.NullCache):  # type: ignore[misc]
    """One entry point's files in the cache. Numba's own would not notice a change in a callee or a global."""

    def __init__(self, compiled: Any) -> None:
        self._compiled, self._name = compiled, compiled.py_func.__name__
        self._missing: Path | None = None  # the file of the code that is being compiled
        self._allows_interpreting: bool | None = None

    @property
    def cache_path(self) -> Path | None:
        """The folder in which the code that is being compiled will be kept, if it will be."""
        return self._missing and self._missing.parent

    def _file(self, argument_types: tuple[Any, ...], fingerprint: Fingerprint | None = None) -> Path | None:
        compiled = self._compiled
        options = _OWN_DIGEST, compiled.targetoptions["nogil"], compiled.targetctx.codegen().magic_tuple()
        digest = (fingerprint or Fingerprint(compiled.py_func)).digest(argument_types, *options)
        return cache.cache_folder() / f"{self._name}-{digest}.nbc" if digest else None

    def allows_interpreting(self, arguments: tuple[Any, ...]) -> bool:
        """Not if the code is cached, nor for a user's kernels, to which Python might give other results."""
        if self._allows_interpreting is None:
            fingerprint = Fingerprint(self._compiled.py_func)
            file = self._file(tuple(map(numba.typeof, arguments)), fingerprint)
            is_users = any(hasattr(each, "is_users") for each in fingerprint.functions)
            self._allows_interpreting = not is_users and not (file and cache.load(file))
        return self._allows_interpreting

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        self._missing, file = None, self._file(sig)
        if file and (stored := cache.load(file)):
            with contextlib.suppress(Exception):  # unpickling may raise anything, and compiling mends it
                return compiler.CompileResult._rebuild(target_context, *pickle.loads(stored))
        # A process finds machine code by its function's name, so no two files may hold the same name.
        self._compiled.py_func.__qualname__ = file.stem if file else self._name
        if file and cache.is_writable(file.parent):
            self._missing = file
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        # Code that holds an address, such as that of a very large array, is of no use to another process.
        if self._missing and self._missing == self._file(sig) and not data.library.has_dynamic_globals:
            cache.store(self._missing, serialize.dumps(data._reduce()))
