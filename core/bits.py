"""Sets held as integers, with a bit for each member."""

import numpy as np

from cardpit.support.compiled.fields import gather_bits, spread_bits
from cardpit.support.compiled.intrinsics import as_record, lowest_bit, without_lowest
from cardpit.support.compiled.jit import kernel
from cardpit.support.records import Masks

BITS = 64
_WHOLE_SET = np.dtype([("entries", np.int8, (BITS,))])


@kernel
def holds(members: int, member: int) -> bool:
    return (members >> member) & 1 != 0


def members(bits: int) -> tuple[int, ...]:
    """The set's members in rising order. Only plain Python can call it, since it allocates."""
    return tuple(member for member in range(BITS) if holds(bits, member))


@kernel
def nth_bit(members: int, position: int) -> int:
    """The member that has `position` smaller ones before it."""
    return lowest_bit(without_lowest(members, position))


@kernel
def write_mask(actions: int, mask: Masks) -> None:
    """Write a set of actions as the first 64 entries of a mask."""
    spread_bits(actions, as_record(mask, _WHOLE_SET).entries)


@kernel
def action_set(entries: Masks, count: int = BITS) -> int:
    """Read a set from the first `count` entries of a mask, or of several that lie one after another."""
    if len(entries) >= BITS:
        actions = gather_bits(as_record(entries, _WHOLE_SET).entries)
        return actions if count >= BITS else actions & ~(-1 << count)
    actions = 0
    for action in range(count):
        actions |= int(entries[action] != 0) << action
    return actions
