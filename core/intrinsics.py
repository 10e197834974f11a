"""Single machine operations that Numba does not offer. Only compiled code can call them."""

from collections.abc import Callable
from typing import Any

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


count_bits: Callable[[int], int] = intrinsic(_count_bits)
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
# as_record(row, dtype): a contiguous float32 row, seen through a record's named fields.
as_record: Callable[[Any, Any], Any] = intrinsic(_as_record)
# copy_record(source, target): a complete snapshot, where the records are tables.
copy_record: Callable[[Any, Any], None] = intrinsic(_copy_record)
