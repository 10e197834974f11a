"""Single machine operations that Numba does not offer. Only compiled code can call them."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _count_bits(_typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


def _lowest_bit(_typing: Any, bits: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


def _as_record(_typing: Any, row: Any, dtype: Any) -> Any:
    if row.layout != "C" or row.dtype != types.float32:
        return None  # no match: the fields would not line up

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        data = context.make_array(row)(context, builder, args[0]).data
        return builder.bitcast(data, context.get_value_type(dtype.dtype))

    return dtype.dtype(row, dtype), generate


def _copy_record(_typing: Any, source: Any, target: Any) -> Any:
    if source != target:
        return None

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, args[1], args[0], cgutils.intp_t(source.size), 1)

    return types.void(source, target), generate


def _prefetch(_typing: Any, record: Any, offset: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        address = builder.gep(builder.bitcast(args[0], cgutils.voidptr_t), [args[1]])
        for_writing, into_every_cache, as_data = map(cgutils.int32_t, (1, 3, 1))
        hints = [address, for_writing, into_every_cache, as_data]
        kind = ir.FunctionType(ir.VoidType(), [hint.type for hint in hints])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), hints)

    return types.void(record, types.int64), generate


def _whole_row(combine: Callable[[Any, Any, Any], Any]) -> Callable[[Any, int, int], None]:
    """Byte by byte, each read would wait on the write before it; LLVM will not join such short loops."""

    def change_row(_typing: Any, grid: Any, _row: Any, _number: Any) -> Any:
        if not isinstance(grid, types.NestedArray) or grid.dtype != types.int8:
            return None
        vector = ir.VectorType(cgutils.int8_t, grid.shape[1])

        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
            data = context.make_array(grid)(context, builder, args[0]).data
            start = builder.gep(data, [builder.mul(args[1], args[1].type(vector.count))])
            place, numbers = builder.bitcast(start, vector.as_pointer()), vector(None)
            for lane in range(vector.count):
                numbers = builder.insert_element(numbers, args[2], cgutils.int32_t(lane))
            builder.store(combine(builder, builder.load(place, align=1, typ=vector), numbers), place, align=1)

        return types.void(grid, types.int64, types.int8), generate

    compiled: Callable[[Any, int, int], None] = intrinsic(change_row)
    return compiled


count_bits: Callable[[int], int] = intrinsic(_count_bits)
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
# as_record(row, dtype): a contiguous float32 row, seen through a record's named fields.
as_record: Callable[[Any, Any], Any] = intrinsic(_as_record)
# copy_record(source, target): a complete snapshot, where the records are tables.
copy_record: Callable[[Any, Any], None] = intrinsic(_copy_record)
# prefetch(record, offset): start to bring that byte's line into the processor's cache.
prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)
# add_to_row(grid, row, number) and cap_row(grid, row, most): for a record's two-dimensional int8 field.
add_to_row = _whole_row(lambda builder, row, numbers: builder.add(row, numbers))
cap_row = _whole_row(
    lambda builder, row, most: builder.select(builder.icmp_signed("<", row, most), row, most)
)
