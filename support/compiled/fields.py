"""Operations on a whole array field of a record, or on one of its rows, in vector registers.

LLVM would unroll such short loops entry by entry. Only kernels call these.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from cardpit.support.compiled.intrinsics import HAS_AVX512, call_llvm, compiled_as, repeated

_BIT, _BYTE, _INT32, _INT64 = map(ir.IntType, (1, 8, 32, 64))


def _vector_at(context: Any, builder: Any, field_type: Any, field: Any, kind: Any, row: Any = None) -> Any:
    """The address of an array, or of one of its rows, as that of a vector of this kind."""
    start = _INT64(0) if row is None else builder.mul(row, _INT64(field_type.shape[1]))
    data = context.make_array(field_type)(context, builder, field).data
    return builder.bitcast(builder.gep(data, [start]), kind.as_pointer())


def _whole_row(combine: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    """Byte by byte, each read would wait on the write before it."""

    def change_row(_typing: Any, grid: Any, _row: Any, _number: Any) -> Any:
        if not isinstance(grid, types.NestedArray) or grid.dtype != types.int8:
            return None
        vector = ir.VectorType(_BYTE, grid.shape[1])

        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
            place = _vector_at(context, builder, grid, args[0], vector, args[1])
            numbers = repeated(builder, args[2], vector)
            builder.store(combine(builder, builder.load(place, align=1, typ=vector), numbers), place, align=1)

        return types.void(grid, types.int64, types.int8), generate

    return change_row


@compiled_as(_whole_row(lambda builder, row, numbers: builder.add(row, numbers)))
def add_to_row(grid: Any, row: int, number: int) -> None:
    """Add a number to one row of a record's two-dimensional int8 field."""
    grid[row] = np.add(list(grid[row]), number)


@compiled_as(
    _whole_row(lambda builder, row, most: builder.select(builder.icmp_signed("<", row, most), row, most))
)
def cap_row(grid: Any, row: int, most: int) -> None:
    """Limit one row of a record's two-dimensional int8 field to `most`."""
    grid[row] = np.minimum(list(grid[row]), most)


def _spread_bits(_typing: Any, bits: Any, field: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        width, lanes = field.shape[0], builder.bitcast(args[0], ir.VectorType(_BIT, _INT64.width))
        kind = ir.VectorType(context.get_data_type(field.dtype), width)
        kept = builder.shuffle_vector(lanes, lanes, ir.VectorType(_INT32, width)(list(range(width))))
        place = _vector_at(context, builder, field, args[1], kind)
        builder.store(builder.select(kept, kind([1] * width), kind(None)), place, align=1)

    return types.void(types.int64, field), generate


@compiled_as(_spread_bits)
def spread_bits(bits: int, field: Any) -> None:
    """Write each bit as a 0 or a 1 into a record's field of at most 64 entries."""
    for entry in range(len(field)):
        field[entry] = (bits >> entry) & 1


def _mark_at_once(_typing: Any, field: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        if not (HAS_AVX512 and field.layout == "C" and field.ndim == 1 and field.dtype == types.float32):
            return _BIT(0)
        ones = ir.VectorType(ir.FloatType(), _INT64.width)([1] * _INT64.width)
        place = _vector_at(context, builder, field, args[0], ones.type)
        chosen = builder.bitcast(args[1], ir.VectorType(_BIT, _INT64.width))
        call_llvm(builder, "llvm.masked.store.v64f32.p0", ir.VoidType(), [ones, place, _INT32(4), chosen])
        return _BIT(1)

    return types.boolean(field, types.int64), generate


@compiled_as(_mark_at_once)
def mark_at_once(field: Any, bits: int) -> bool:
    """Set the entries that the bits name to 1, if the processor can do that at once. Says whether it did."""
    return False


def _scale_field(_typing: Any, source: Any, _factor: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        whole, exact, stored = (
            ir.VectorType(context.get_data_type(each), source.shape[0])
            for each in (source.dtype, types.float64, target.dtype)
        )
        counts = builder.load(_vector_at(context, builder, source, args[0], whole), align=1, typ=whole)
        scaled = builder.fmul(builder.sitofp(counts, exact), repeated(builder, args[1], exact))
        place = _vector_at(context, builder, target, args[2], stored)
        builder.store(builder.fptrunc(scaled, stored), place, align=4)

    return types.void(source, types.float64, target), generate


@compiled_as(_scale_field)
def scale_field(source: Any, factor: float, target: Any) -> None:
    """Multiply a record's field of whole numbers by `factor`, into a float32 field of the same length."""
    target[:] = np.multiply(list(source), factor)


def _gather_bits(_typing: Any, field: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kind = ir.VectorType(_BYTE, _INT64.width)
        entries = builder.load(_vector_at(context, builder, field, args[0], kind), align=1, typ=kind)
        return builder.bitcast(builder.icmp_signed("!=", entries, kind(None)), _INT64)

    return types.int64(field), generate


@compiled_as(_gather_bits)
def gather_bits(field: Any) -> int:
    """The set of the entries that are not 0, in a record's field of 64 bytes."""
    return np.packbits(np.asarray(field) != 0, bitorder="little").view("<i8")[0]  # type: ignore[no-any-return]


def _scale_row(_typing: Any, grid: Any, _row: Any, _unit: Any, field: Any, _slot: Any) -> Any:
    width, floats = field.shape[1], ir.VectorType(ir.FloatType(), grid.shape[1])

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        small = ir.VectorType(_BYTE, floats.count)
        source = _vector_at(context, builder, grid, args[0], small, args[1])
        row = builder.sitofp(builder.load(source, align=1, typ=small), floats)
        row = builder.fdiv(row, repeated(builder, args[2], floats))
        kept = builder.shuffle_vector(row, row, ir.VectorType(_INT32, width)(list(range(width))))
        place = _vector_at(context, builder, field, args[3], kept.type, args[4])
        builder.store(kept, place, align=4)

    return types.void(grid, types.int64, types.float32, field, types.int64), generate


@compiled_as(_scale_row)
def scale_row(grid: Any, row: int, unit: float, field: Any, slot: int) -> None:
    """Divide a row of a record's int8 field by `unit`, into a row of a float32 field that is no wider."""
    field[slot] = np.divide(list(grid[row]), unit)[: len(field[slot])]
