"""LANES floats as one value, which compiled code keeps in the processor's vector registers.

Nothing here checks bounds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from cardpit.support.compiled.intrinsics import call_llvm, compiled_as, repeated
from cardpit.support.records import Observations

LANES = 64
_ALIGNMENT = 64  # bytes; a load that straddles two cache lines costs twice
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_TYPE = _VectorType()


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


def aligned_zeros(*shape: int) -> Observations:
    size, spare = int(np.prod(shape)), _ALIGNMENT // np.float32().itemsize
    room = np.zeros(size + spare, np.float32)
    start = -room.ctypes.data % _ALIGNMENT // room.itemsize
    return room[start : start + size].reshape(shape)


def _is_row(row: Any) -> bool:
    return bool(row.ndim == 1 and row.layout == "C" and row.dtype == types.float32)


def _address(context: Any, builder: Any, row_type: Any, row: Any, start: Any) -> Any:
    data = context.make_array(row_type)(context, builder, row).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _load(_typing: Any, row: Any, _start: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, row, *args), align=4, typ=_VECTOR)

    return (_TYPE(row, types.int64), generate) if _is_row(row) else None


@compiled_as(_load)
def load(row: Observations, start: int) -> Any:
    return np.array(row[start : start + LANES])


def _store(_typing: Any, row: Any, _start: Any, _vector: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, row, *args[:2]), align=4)

    return (types.void(row, types.int64, _TYPE), generate) if _is_row(row) else None


@compiled_as(_store)
def store(row: Observations, start: int, vector: Any) -> None:
    row[start : start + LANES] = vector


def _scaled_sum(combine: Callable[[Any, Any, Any, Any], Any]) -> Callable[..., Any]:
    def scaled_sum(_typing: Any, _total: Any, _factor: Any, _vector: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            return combine(builder, repeated(builder, args[1], _VECTOR), args[2], args[0])

        return _TYPE(_TYPE, types.float32, _TYPE), generate

    return scaled_sum


@compiled_as(
    _scaled_sum(lambda builder, factors, vector, total: builder.fadd(total, builder.fmul(factors, vector)))
)
def add_scaled(total: Any, factor: Any, vector: Any) -> Any:
    """Add `factor * vector`. The product is rounded first, so every processor gives the same result."""
    return total + np.float32(factor) * vector


@compiled_as(
    _scaled_sum(lambda builder, *terms: call_llvm(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, list(terms)))
)
def add_scaled_fused(total: Any, factor: Any, vector: Any) -> Any:
    """Add `factor * vector` in one operation where possible, which is quicker and rounds differently."""
    return total + np.float32(factor) * vector


def _lanes_where(comparison: str) -> Callable[..., Any]:
    def lanes(_typing: Any, _vector: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            return builder.bitcast(
                builder.fcmp_ordered(comparison, args[0], _VECTOR(None)), ir.IntType(LANES)
            )

        return types.int64(_TYPE), generate

    return lanes


@compiled_as(_lanes_where(">"))
def positive_lanes(vector: Any) -> int:
    """The set of lanes that are above 0, with a bit for each."""
    return sum(1 << lane for lane in np.flatnonzero(vector > 0).tolist())


@compiled_as(_lanes_where("<"))
def negative_lanes(vector: Any) -> int:
    return positive_lanes(-vector)


def _where_positive(_typing: Any, _gate: Any, _vector: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], _VECTOR(None)), args[1], _VECTOR(None))

    return _TYPE(_TYPE, _TYPE), generate


@compiled_as(_where_positive)
def where_positive(gate: Any, vector: Any) -> Any:
    """`vector` in the lanes where `gate` is above 0, and 0 in the others."""
    return np.where(gate > 0, vector, np.float32(0))


@compiled_as(lambda _typing: (_TYPE(), lambda _context, _builder, _signature, _args: _VECTOR(None)))
def zeros() -> Any:
    return np.zeros(LANES, np.float32)


@compiled_as(
    lambda _typing, _first, _second: (
        _TYPE(_TYPE, _TYPE),
        lambda _context, builder, _signature, args: builder.fmul(*args),
    )
)
def product(first: Any, second: Any) -> Any:
    return first * second
