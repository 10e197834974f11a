"""Single machine operations that Numba does not offer. Only kernels call them.

Each is a Python function, which says what it does and runs in the interpreter, and the LLVM
code that stands in for it.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba import config, types

from cardpit.support.compiled.jit import Function, kernel, route
from cardpit.support.compiled.plain import Record

_FEATURES = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
HAS_AVX512, HAS_BMI2 = "+avx512f" in _FEATURES, "+bmi2" in _FEATURES
_BIT, _BYTE, _INT32, _INT64 = map(ir.IntType, (1, 8, 32, 64))
_WORD = (1 << 64) - 1
_RECORD_ALIGNMENT = 16


def compiled_as(typed: Callable[..., Any]) -> Callable[[Function], Function]:
    def choose(plain: Function) -> Function:
        intrinsic = route.make_intrinsic(plain, typed)
        vars(intrinsic)["stands_for"] = typed  # its fingerprint is that of the code that is compiled
        return cast(Function, intrinsic)

    return choose


def call_llvm(builder: Any, name: str, result: Any, arguments: list[Any]) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(
        builder.module.globals.get(name) or ir.Function(builder.module, kind, name), arguments
    )


def repeated(builder: Any, value: Any, vector: Any) -> Any:
    """A vector of this type, with the value in every lane."""
    first = builder.insert_element(vector(None), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, vector.count)(None))


def _byte_at(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(builder.bitcast(pointer, _BYTE.as_pointer()), [offset])


def _count_bits(_typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@compiled_as(_count_bits)
def count_bits(bits: int) -> int:
    return (int(bits) & _WORD).bit_count()


def _lowest_bit(_typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.cttz(
        args[0], _BIT(0)
    )


@compiled_as(_lowest_bit)
def lowest_bit(bits: int) -> int:
    return count_bits((int(bits) & -int(bits)) - 1)


def _highest_bit(_typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.sub(
        _INT64(_INT64.width - 1), builder.ctlz(args[0], _BIT(0))
    )


@compiled_as(_highest_bit)
def highest_bit(bits: int) -> int:
    """It is -1 if no bit is set."""
    return (int(bits) & _WORD).bit_length() - 1


def _without_lowest(_typing: Any, bits: Any, count: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return call_llvm(builder, "llvm.x86.bmi.pdep.64", _INT64, [builder.shl(_INT64(-1), args[1]), args[0]])

    return types.int64(types.int64, types.int64), generate


@(compiled_as(_without_lowest) if HAS_BMI2 else kernel)
def without_lowest(bits: int, count: int) -> int:
    """Clear the lowest `count` of the bits that are set. `count` is below 64."""
    for _ in range(count):
        bits &= bits - 1
    return bits


def _as_record(_typing: Any, row: Any, dtype: Any) -> Any:
    if row.layout != "C":
        return None  # no match: the fields would not line up

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        data = context.make_array(row)(context, builder, args[0]).data
        return builder.bitcast(data, context.get_value_type(dtype.dtype))

    return dtype.dtype(row, dtype), generate


@compiled_as(_as_record)
def as_record(row: np.ndarray, dtype: np.dtype[np.void]) -> Any:
    """The start of a contiguous row, seen through a record's named fields."""
    return Record(np.asarray(row).view(np.uint8)[: dtype.itemsize].view(dtype)[0])


def _local_record(_typing: Any, dtype: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        with builder.goto_block(builder.function.entry_basic_block):
            builder.position_at_start(builder.block)
            room = builder.alloca(ir.ArrayType(_BYTE, dtype.dtype.size))
        room.align = _RECORD_ALIGNMENT
        return builder.bitcast(room, context.get_value_type(dtype.dtype))

    return dtype.dtype(dtype), generate


@compiled_as(_local_record)
def local_record(dtype: np.dtype[np.void]) -> Any:
    """A record on the stack, with nothing in it yet. It is gone when the kernel that made it returns."""
    return Record(np.zeros(1, dtype)[0])


def _shared_runs(source: Any, target: Any) -> list[list[int]]:
    """The start in each record, and the length, of every stretch of fields that lie alike in both."""
    runs: list[list[int]] = []
    follows = False
    for name in sorted(target.fields, key=target.offset):
        if name not in source.fields:
            follows = False
            continue
        here, there = source.offset(name), target.offset(name)
        if not follows or here - runs[-1][0] != there - runs[-1][1]:
            runs.append([here, there, 0])
        runs[-1][2] = there + target.dtype[name].itemsize - runs[-1][1]
        follows = True
    return runs


def _copy_fields(_typing: Any, source: Any, target: Any) -> Any:
    if any(
        source.typeof(name) != target.typeof(name) for name in source.fields.keys() & target.fields.keys()
    ):
        return None

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        for here, there, length in _shared_runs(source, target):
            ends = [_byte_at(builder, args[1], _INT64(there)), _byte_at(builder, args[0], _INT64(here))]
            call_llvm(builder, "llvm.memcpy.p0.p0.i64", ir.VoidType(), [*ends, _INT64(length), _BIT(0)])

    return types.void(source, target), generate


@compiled_as(_copy_fields)
def copy_fields(source: Any, target: Any) -> None:
    """Copy every field that both records have."""
    for name in set(source.fields.dtype.names) & set(target.fields.dtype.names):
        target.fields[name] = source.fields[name]


def _prefetch(_typing: Any, record: Any, offset: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        for_writing, into_every_cache, as_data = map(_INT32, (1, 3, 1))
        hints = [_byte_at(builder, *args), for_writing, into_every_cache, as_data]
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), hints)

    return types.void(record, types.int64), generate


@compiled_as(_prefetch)
def prefetch(record: Any, offset: int) -> None:
    """Start to bring that byte's line into the processor's cache."""
