"""Dealing, moving and observing, written once against the contract, for one table and for many."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from cardpit.core.contract import AnyTable, game
from cardpit.core.engine.forms import Writer
from cardpit.core.engine.history import History, clear_history, note_move, turned_over, write_history
from cardpit.core.rng import derive
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.interpreter import starts_interpreted
from cardpit.support.compiled.jit import kernel
from cardpit.support.records import BoolArray, FloatArray, IntArray, Masks, Observations, Tables

NO_CARDS: IntArray = np.empty(0, np.int64)

write_row = cast(Writer, None)  # in generic code: the `write` of the form that it is compiled for
write_features = cast(Writer, None)  # and that of its features alone
with_rules = cast(Callable[[Any], Any], None)  # from a table to itself: see `Setup.compiled_for_batch`


@generic
def new_game(table: AnyTable, history: History, cards: IntArray, fresh: bool) -> None:
    table.choices = derive(derive(table.key, table.shoes), 0)
    table.episodes += 1
    game.deal(table, cards, fresh)
    clear_history(history)


@generic
def make_move(table: AnyTable, history: History, constants: IntArray, action: int) -> None:
    seat = game.mover(table)
    noted = turned_over(action) if len(history) and game.is_secret(table, action) else action
    game.apply(table, constants, action)
    note_move(history, seat, noted, game.cards_taken(table))


@generic
def allowed(table: AnyTable, constants: IntArray, action: int) -> int:
    """The action if it is legal, and otherwise the one that stands in for it."""
    return action if game.is_legal(table, constants, action) else game.fallback(table, constants)


@generic
def observe(table: AnyTable, history: History, constants: IntArray, seat: int, row: Observations) -> None:
    write_row(table, seat, constants, row)
    write_history(history, table.players, seat, game.is_reversed(table), row)


@kernel
def in_rewards(won: float, parts: int) -> float:
    return won / parts if won else 0.0  # a division is slow, and most moves win nothing


@kernel
def allow_only(action: int, mask: Masks) -> None:
    for each in range(len(mask)):
        mask[each] = each == action


@kernel
def rekey(table: AnyTable, key: np.uint64) -> None:
    """Give a table in mid-game another future: the order of its undealt cards, and every later shoe."""
    table.key, table.shoes, table.stacked = key, 1, table.dealt
    table.stream = derive(key, 0)
    table.choices = derive(table.stream, 0)


@generic
@starts_interpreted()
def deal_games(tables: Tables, histories: History, which: IntArray, cards: IntArray, fresh: bool) -> None:
    for index in which:
        new_game(tables[index], histories[index], cards, fresh)


@generic
@starts_interpreted()
def move_many(
    tables: Tables,
    histories: History,
    constants: IntArray,
    which: IntArray,
    actions: IntArray,
    illegal: BoolArray,
) -> None:
    for row, index in enumerate(which):
        action = allowed(tables[index], constants, actions[row])
        illegal[row] = action != actions[row]
        make_move(tables[index], histories[index], constants, action)


@generic
@starts_interpreted()
def list_fallbacks(tables: Tables, constants: IntArray, which: IntArray, actions: IntArray) -> None:
    for row, index in enumerate(which):
        actions[row] = game.fallback(tables[index], constants)


@generic
def list_cards_taken(tables: Tables, which: IntArray, counts: IntArray) -> None:
    for row, index in enumerate(which):
        counts[row] = game.cards_taken(tables[index])


@generic
@starts_interpreted()
def observe_seats(
    tables: Tables,
    histories: History,
    constants: IntArray,
    which: IntArray,
    seats: IntArray,
    rows: Observations,
) -> None:
    for row, index in enumerate(which):
        observe(tables[index], histories[index], constants, seats[row], rows[row])


@generic
@starts_interpreted()
def list_movers(tables: Tables, constants: IntArray, which: IntArray, seats: IntArray, masks: Masks) -> None:
    for row, index in enumerate(which):
        seats[row] = game.mover(tables[index])
        game.write_mask(tables[index], constants, masks[row])


@generic
@starts_interpreted()
def know_seats(tables: Tables, which: IntArray, seats: IntArray, known: Tables) -> None:
    for row, index in enumerate(which):
        game.know(tables[index], seats[row], known[row])


@generic
@starts_interpreted()
def list_results(
    tables: Tables, results: FloatArray, has_result: BoolArray, won: BoolArray, truncated: BoolArray
) -> None:
    for index in range(len(tables)):
        table: Any = tables[index]
        truncated[index] = game.is_truncated(table)
        for seat in range(table.players):
            results[index, seat] = game.result(table, seat)
            has_result[index, seat] = game.has_result(table, seat)
            won[index, seat] = game.has_won(table, seat)
