"""The turn loop: at every table of a batch, whoever plays the seat to move makes its move.

`Macao-v0`, matches, rollouts and self-play all play through `play_turns`.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, cast

import numpy as np

from cardpit.core.cards import NONE
from cardpit.core.contract import MAX_SEATS, AnyTable, count_legal, game, seats_after
from cardpit.core.engine.history import History
from cardpit.core.engine.steps import make_move
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.rng import STRIDE, fraction
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.interpreter import starts_interpreted
from cardpit.support.compiled.intrinsics import local_record
from cardpit.support.compiled.jit import kernel, shared_direct_call
from cardpit.support.records import FloatArray, Int8, IntArray, Ints, Tables, record_dtype

CALLER = NONE  # in the place of a player: the loop stops at this seat's turn, and once it has its result


class Seating:
    """Who plays each seat of one table."""

    first: Int8  # the seat from which the others are counted
    players: Annotated[Ints, np.int16, MAX_SEATS]  # numbers in the list of players; the first may be CALLER


SEATING = record_dtype(Seating)


def new_seatings(tables: int, players: Sequence[int]) -> Tables:
    seatings = np.zeros(tables, SEATING)
    seatings["players"][:, : len(players)] = players
    return seatings


class Player(Protocol):
    def take_turns(self, batch: TableBatch, which: IntArray, seatings: Tables, number: int) -> None:
        """Make a move at each of these tables, or play on while the turn stays with player `number`."""


# Makes a legal move at each of these tables, with these random numbers in the place of their own.
MoveOnce = Callable[[IntArray, FloatArray], None]


class MovesOnce(Protocol):
    def move_once_at(self, batch: TableBatch) -> MoveOnce:
        """Prepare the call for this batch once, because a match makes it often for its last few games."""


def play_turns(
    batch: TableBatch,
    which: IntArray,
    seatings: Tables,
    players: Sequence[Player],
    *,
    skip_forced: bool = False,
    progress: Callable[[int], None] | None = None,
) -> None:
    """Play these tables until each is over, or waits for the caller.

    With `skip_forced`, a seat that has no choice is moved without being asked.
    `progress` is told how many more tables have stopped.
    """
    sort = batch.setup.compiled(sort_turns)
    which, counts = which.copy(), np.empty(len(players), np.int64)
    turns = np.empty((len(players), len(which)), np.int64)
    while len(which):
        if skip_forced:
            make_forced = batch.setup.compiled(_make_forced_moves)
            make_forced(
                batch.tables,
                batch.histories,
                batch.setup.constants,
                seatings,
                which,
                len(batch.setup.action_names),
            )
        playing = sort(batch.tables, seatings, which, turns, counts)
        if progress:
            progress(len(which) - playing)
        for number, count in enumerate(counts.tolist()):
            if count:
                players[number].take_turns(batch, turns[number, :count], seatings, number)
        which = which[:playing]


@generic
def has_stopped(table: AnyTable, seating: Seating) -> bool:
    return game.mover(table) == NONE or (
        seating.players[0] == CALLER and game.has_result(table, seating.first)
    )


@generic
def _next_player(table: AnyTable, seating: Seating) -> int:
    if has_stopped(table, seating):
        return CALLER
    return seating.players[seats_after(table.players, seating.first, game.mover(table))]


@generic
@starts_interpreted()
def sort_turns(tables: Tables, seatings: Tables, which: IntArray, turns: IntArray, counts: IntArray) -> int:
    """List each player's tables, in order, and keep just those at the front of `which`. Returns how many."""
    for player in range(len(counts)):
        counts[player] = 0
    playing = 0
    for row in range(len(which)):
        index = which[row]
        player = _next_player(tables[index], seatings[index])
        if player != CALLER:
            turns[player, counts[player]] = which[playing] = index
            counts[player] += 1
            playing += 1
    return playing


@generic
def _make_forced_moves(
    tables: Tables, histories: History, constants: IntArray, seatings: Tables, which: IntArray, actions: int
) -> None:
    for index in which:
        table = tables[index]
        while not has_stopped(table, seatings[index]) and count_legal(table, constants, actions) == 1:
            make_move(table, histories[index], constants, game.fallback(table, constants))


@kernel
def next_fraction(table: AnyTable) -> float:
    """A random number for a player's move, from the table's own stream: a game is the same in any batch."""
    table.choices += STRIDE
    return fraction(table.choices)


# In generic code: a bot's kernel, from (what its seat knows, its settings, a fraction) to an action.
decide = cast(Callable[[Any, Any, float], int], None)


@generic
def choose(table: AnyTable, constants: IntArray, settings: Any) -> int:
    known = local_record(game.knowledge)
    game.know(table, game.mover(table), known)
    return decide(known, settings, next_fraction(table))


@generic
@starts_interpreted()
def _play_on(
    tables: Tables,
    histories: History,
    constants: IntArray,
    seatings: Tables,
    which: IntArray,
    number: int,
    settings: Any,
) -> None:
    for index in which:
        table = tables[index]
        while _next_player(table, seatings[index]) == number:
            make_move(table, histories[index], constants, choose(table, constants, settings))


@generic
def _move_once(
    tables: Tables,
    histories: History,
    constants: IntArray,
    settings: Any,
    which: IntArray,
    fractions: FloatArray,
) -> None:
    known = local_record(game.knowledge)
    for row, index in enumerate(which):
        game.know(tables[index], game.mover(tables[index]), known)
        make_move(tables[index], histories[index], constants, decide(known, settings, fractions[row]))


@dataclass(frozen=True)
class CompiledPlayer:
    """Plays on without leaving compiled code, always legally.

    A bot gives `decide`, and so never sees the table. `random` needs no knowledge, and gives `choose`.
    """

    decide: Callable[[Any, Any, float], int] | None = None
    settings: Any = 0
    choose: Callable[[AnyTable, IntArray, Any], int] = choose

    def take_turns(self, batch: TableBatch, which: IntArray, seatings: Tables, number: int) -> None:
        play_on = batch.setup.compiled(_play_on, choose=self.choose, decide=self.decide)
        play_on(batch.tables, batch.histories, batch.setup.constants, seatings, which, number, self.settings)

    def move_once_at(self, batch: TableBatch) -> MoveOnce:
        move_once = batch.setup.compiled(_move_once, decide=self.decide)
        return functools.partial(
            move_once, batch.tables, batch.histories, batch.setup.constants, self.settings
        )


# In generic code: from (tables, which, settings, actions) to whether it could fill in those actions.
choose_together = cast(Callable[[Tables, IntArray, Any, IntArray], bool], None)


@generic
@starts_interpreted()
def play_on_together(
    tables: Tables,
    histories: History,
    constants: IntArray,
    seatings: Tables,
    which: IntArray,
    number: int,
    settings: Any,
    group: IntArray,
    actions: IntArray,
) -> None:
    count = taken = 0
    while True:
        earlier, count = count, 0
        for row in range(earlier):
            group[count] = index = group[row]
            count += _next_player(tables[index], seatings[index]) == number
        while count < len(group) and taken < len(which):
            group[count] = which[taken]
            count, taken = count + 1, taken + 1
        if not count or not choose_together(tables, group[:count], settings, actions):
            return
        for row in range(count):
            make_move(tables[group[row]], histories[group[row]], constants, actions[row])


@dataclass(frozen=True, eq=False)
class GroupPlayer:
    """A `CompiledPlayer` that chooses for `size` tables at once. `settings` always has the same types."""

    choose_together: Callable[[Tables, IntArray, Any, IntArray], bool]
    settings: Any
    size: int

    def take_turns(self, batch: TableBatch, which: IntArray, seatings: Tables, number: int) -> None:
        self.seated(batch, seatings, number)(which)

    def seated(self, batch: TableBatch, seatings: Tables, number: int) -> Callable[[IntArray], None]:
        """Prepare `take_turns` for many calls from one thread."""
        # Numba would take longer to look at the types of `settings` than a few moves take.
        play_on = shared_direct_call(
            batch.setup.compiled(play_on_together, choose_together=self.choose_together), False
        )
        before: tuple[Any, ...] = batch.tables, batch.histories, batch.setup.constants, seatings
        after: tuple[Any, ...] = number, self.settings, *np.empty((2, self.size), np.int64)
        return lambda which: play_on.call(*before, which, *after)
