"""Records of which some fields are known when the code is compiled, such as the rules in a table.

The compiler then drops every branch that those values rule out.
"""

import functools
from typing import Any, TypeAlias

from numba import types
from numba.extending import lower_getattr_generic, models, register_model

from cardpit.support.compiled.intrinsics import compiled_as

Values: TypeAlias = frozenset[tuple[str, Any]]  # each a field's name and its value


class _FixedRecord(types.Record):  # type: ignore[misc]
    def __init__(self, plain: Any, values: tuple[tuple[str, Any], ...]) -> None:
        self.__dict__.update(vars(plain))
        self.plain, self.values, self.name = plain, dict(values), f"{plain.name}{values}"


register_model(_FixedRecord)(models.RecordModel)


@lower_getattr_generic(_FixedRecord)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, kind: _FixedRecord, record: Any, name: str) -> Any:
    if name in kind.values:
        return context.get_constant(kind.typeof(name), kind.values[name])
    return context.get_getattr(kind.plain, name)(context, builder, kind.plain, record, name)


@functools.cache
def fixing(values: Values) -> Any:
    """Make a kernel that returns its record with these values compiled in. The record must hold them."""
    in_order = tuple(sorted(values))

    def typed(_typing: Any, record: Any) -> Any:
        fixed = _FixedRecord(record, in_order) if in_order else record
        return fixed(record), lambda _context, _builder, _signature, args: args[0]

    return compiled_as(typed)(lambda record: record)
