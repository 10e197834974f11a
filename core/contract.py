"""What a game provides, so that every environment, match and search can play it.

Its rules are kernels over one record, the table. A game of one's own is written with
`cardpit.game`, which builds all of this from a few plain functions.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from cardpit.core.cards import NONE
from cardpit.core.shoe import Shoe
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.jit import Function, kernel
from cardpit.support.records import Int8, Int32, IntArray, Masks, UInt64

MAX_SEATS = 8
MAX_STEPS = 10**8  # the highest step limit


class AnyTable(Shoe):
    """The fields with which every game's table begins."""

    players: Int8
    episodes: Int32  # counts up at each deal, so that an agent's memory can tell
    choices: UInt64  # the players' random stream, apart from the deal's


game = cast("GameKernels", None)  # in generic code: the game that it is compiled for


def reads_constants(function: Function) -> Function:
    """Mark a kernel that also takes its setup's `constants`, an array too large for a table's record.

    It comes before the kernel's last argument, or after the table if that is the only one.
    """
    vars(function)["reads_constants"] = True
    return function


@functools.cache
def taking_constants(function: Any) -> Any:
    """The kernel as the engine calls it, which is always with the constants."""
    if hasattr(function, "reads_constants"):
        return function

    def of_one(table: Any, constants: IntArray) -> Any:
        return function(table)

    def of_two(table: Any, constants: IntArray, last: Any) -> Any:
        return function(table, last)

    def of_three(table: Any, seat: int, constants: IntArray, last: Any) -> Any:
        return function(table, seat, last)

    adapter: Any = (of_one, of_two, of_three)[function.__code__.co_argcount - 1]
    return reads_constants(kernel(adapter))


@generic
@reads_constants
def _write_mask(table: Any, constants: IntArray, mask: Masks) -> None:
    for action in range(len(mask)):
        mask[action] = game.is_legal(table, constants, action)


@generic
@reads_constants
def _list_legal(table: Any, constants: IntArray, legal: IntArray) -> int:
    count = 0
    for action in range(len(legal)):
        legal[count] = action
        count += game.is_legal(table, constants, action)
    return count


@generic
@reads_constants
def _lowest_legal(table: Any, constants: IntArray) -> int:
    action = 0
    while not game.is_legal(table, constants, action):
        action += 1
    return action


@generic
@reads_constants
def _random_action(table: Any, constants: IntArray, actions: int, fraction: float) -> int:
    action = -1
    for _ in range(1 + int(fraction * count_legal(table, constants, actions))):
        action += 1
        while not game.is_legal(table, constants, action):
            action += 1
    return action


@generic
def count_legal(table: AnyTable, constants: IntArray, actions: int) -> int:
    count = 0
    for action in range(actions):
        count += game.is_legal(table, constants, action)
    return count


@generic
def _deal_stacked(table: Any, drawn: IntArray) -> None:
    game.deal(table, drawn, True)


@generic
def _start_over(table: Any, again: Any) -> None:
    game.deal(again, table.cards[: table.dealt], True)


@kernel
def _count_dealt(table: Any) -> int:
    return table.dealt  # type: ignore[no-any-return]


@kernel
def _no_weight(table: Any, drawn: IntArray) -> float:
    return 0.0


@kernel
def _is_public(table: Any, action: int) -> bool:
    return False


@generic
def _ended_by_the_rules(table: Any, seat: int) -> bool:
    return game.mover(table) == NONE and not game.is_truncated(table)


@generic
def _is_ahead(table: Any, seat: int) -> bool:
    return game.result(table, seat) > 0


@kernel
def _never(table: Any) -> bool:
    return False


@kernel
def _none(table: Any) -> int:
    return 0


@dataclass(frozen=True, eq=False)
class GameKernels:
    """One game's records and kernels. Those with a default are optional."""

    name: str
    table: np.dtype[np.void]
    """The whole position, with the rules in force. It extends `AnyTable`."""
    deal: Callable[[Any, IntArray, bool], None]
    """(table, cards, fresh): begin a game. If `fresh`, from a new shoe that has `cards` at its front."""
    mover: Callable[[Any], int]
    """(table): the seat to move, or NONE once the game is over."""
    is_legal: Callable[..., bool]
    """(table, action): asked only while there is a mover."""
    apply: Callable[..., None]
    """(table, action): make a legal move."""
    result: Callable[[Any, int], float]
    """(table, seat): all that the seat has won so far, in the setup's `reward_parts`."""
    knowledge: Any = None
    """The record of what one seat knows. Without it and the next two, worlds are found by replay."""
    know: Any = None
    """(table, seat, known): fill in what the seat knows."""
    resample: Any = None
    """(known, table, infer): lay out a world that fits `known`, on a blank table, by that table's stream.

    It is uniform among those, unless `infer` asks it to go by how the others have played.
    """
    write_mask: Callable[..., None] = _write_mask
    """(table, mask): `is_legal` for every action."""
    list_legal: Callable[..., int] = _list_legal
    """(table, legal): the same as a rising list, in room for every action. Returns its length."""
    fallback: Callable[..., int] = _lowest_legal
    """(table): the legal action that stands in for an illegal one."""
    random_action: Callable[..., int] = _random_action
    """(table, constants, the number of actions, fraction): the legal action that far along their list."""
    is_secret: Callable[[Any, int], bool] = _is_public
    """(table, action), asked before a move: whether the others learn only that the seat moved."""
    start_over: Callable[[Any, Any], None] = _start_over
    """(table, again): on a copy of the table, begin the same game again, if it can be replayed."""
    deal_again: Callable[[Any, IntArray], None] = _deal_stacked
    """(table, drawn): begin a game whose first draws are these."""
    count_draws: Callable[[Any], int] = _count_dealt
    """(table): how many cards have been drawn since the deal began."""
    end_replay: Callable[[Any, IntArray], float] = _no_weight
    """(table, drawn): fill in the first draws, and return the log of the chance of those that were given."""
    puts_back: bool = False
    """Drawn cards can go back into the stock, so the last four are the game's own."""
    is_truncated: Callable[[Any], bool] = _never
    """(table): a limit has ended the game, and not the rules."""
    is_reversed: Callable[[Any], bool] = _never
    """(table): play now goes down the seat numbers, and so a history counts its seats that way."""
    has_result: Callable[[Any, int], bool] = _ended_by_the_rules
    """(table, seat): the rules have ended the game for this seat, though others may play on."""
    has_won: Callable[[Any, int], bool] = _is_ahead
    """(table, seat): asked once the game is over."""
    cards_taken: Callable[[Any], int] = _none
    """(table): how many cards the last move made anyone take."""
    idle_action: int = 0
    """What a finished table's mask allows, so that a policy can run over a whole batch."""
    cards_offset: int = field(init=False)
    table_bytes: int = field(init=False)

    def __post_init__(self) -> None:
        for name in ("is_legal", "apply", "write_mask", "list_legal", "fallback"):
            object.__setattr__(self, name, taking_constants(getattr(self, name)))
        object.__setattr__(self, "cards_offset", cast(Any, self.table.fields)["cards"][1])
        object.__setattr__(self, "table_bytes", self.table.itemsize)


@kernel
def seats_after(players: int, first: int, seat: int) -> int:
    """A seat as counted from `first`, in the order of play."""
    return seat - first if seat >= first else seat - first + players


@kernel
def seat_at(players: int, first: int, steps: int) -> int:
    """The seat that many steps after `first`."""
    return first + steps if first + steps < players else first + steps - players


def seat_name(seat: int) -> str:
    return f"player_{seat}"
