"""Sets held as integers, with a bit for each member."""

from cardpit.support.compiled.intrinsics import lowest_bit
from cardpit.support.compiled.jit import kernel


@kernel
def holds(members: int, member: int) -> bool:
    return (members >> member) & 1 != 0


@kernel
def nth_bit(members: int, position: int) -> int:
    """The member that has `position` smaller ones before it."""
    for _ in range(position):
        members &= members - 1
    return lowest_bit(members)
