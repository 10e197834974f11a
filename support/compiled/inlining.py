"""How a kernel gets into its callers.

Numba's `register_jitable` would do, but it optimises each kernel and makes machine code of it, again
for every width of integer that it is passed, only for the caller to inline it and start over. That
was most of an environment's compile time. Here a kernel is typed once and left as LLVM code.
"""

import functools
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import codegen, compiler, config
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Left to the entry point."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


def make_callable(function: Callable[..., Any], inlined: bool) -> None:
    @functools.cache
    def compiled(argument_types: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.forceinline = inlined
        flags.nrt, flags.error_model, flags.boundscheck = False, "numpy", bool(config.BOUNDSCHECK)
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _LinkOnlyLibrary(target.codegen(), function.__qualname__)
        return compiler.compile_extra(typing, target, function, argument_types, None, flags, {}, library)

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, argument_types: tuple[Any, ...], keywords: Any) -> Any:
            return compiled(tuple(map(_widened, argument_types))).signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = compiled(signature.args)
        context.add_linking_libs([callee.library])
        if not inlined:
            context.declare_function(builder.module, callee.fndesc).attributes.add("cold")
        return context.call_internal(builder, callee.fndesc, signature, arguments)

    infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(call)


def _widened(argument_type: Any) -> Any:
    plain = types.unliteral(argument_type)
    return types.int64 if isinstance(plain, types.Integer) and plain != types.uint64 else plain
