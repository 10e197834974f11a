"""The compiled calls through which environments play one Macao seat, the learner's, against opponents."""

from collections.abc import Callable

import numpy as np

from cardpit.core.bits import holds
from cardpit.core.cards import NONE
from cardpit.core.macao.game import has_result, reward, take_action
from cardpit.core.macao.legal import legal_actions
from cardpit.core.macao.observation import observe, places_after, write_mask
from cardpit.core.macao.steps import new_game
from cardpit.core.macao.table import ACTIONS, DRAW, OVER, Table
from cardpit.core.rng import STRIDE, below, fraction
from cardpit.support.compiled.intrinsics import count_bits, lowest_bit
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.records import BoolArray, FloatArray, IntArray, Masks, Observations, Tables

# (tables, which, places): play on at these tables for as long as it is the turn of one of those places.
CompiledTurns = Callable[[Tables, IntArray, int], None]


@kernel
def learner_is_done(table: Table) -> bool:
    return table.phase == OVER or table.places[table.learner] != 0


@kernel
def is_turn_of(table: Table, places: int) -> bool:
    """Whether the seat to move is one of a set, counted in places after the learner."""
    return not learner_is_done(table) and holds(places, places_after(table, table.learner, table.turn))


@kernel
def next_choice(table: Table) -> np.uint64:
    """The stream for an opponent's move: each table's own, so that a game is the same in any batch."""
    table.choices += STRIDE
    return table.choices


@entry_point
def deal_seats(tables: Tables, which: IntArray, cards: IntArray, seat: int) -> None:
    """Deal, and put the learner in `seat`, or in a drawn one if that is NONE."""
    for index in which:
        table = tables[index]
        new_game(table, cards)
        table.learner = below(table.choices, table.players) if seat == NONE else seat


@entry_point
def find_movers(tables: Tables, which: IntArray, places: int, found: IntArray) -> int:
    """List the tables where it is the turn of one of these places. Returns how many."""
    count = 0
    for index in which:
        found[count] = index
        count += is_turn_of(tables[index], places)
    return count


@entry_point
def make_forced_moves(tables: Tables, which: IntArray) -> None:
    """Play on at these tables until a seat has a choice."""
    for index in which:
        table = tables[index]
        while not learner_is_done(table) and count_bits(legal_actions(table)) == 1:
            take_action(table, lowest_bit(legal_actions(table)))


@entry_point
def draw_actions(tables: Tables, which: IntArray, probabilities: FloatArray, actions: IntArray) -> None:
    for row, index in enumerate(which):
        left = fraction(next_choice(tables[index]))
        actions[row] = DRAW
        for action in range(ACTIONS):
            if probabilities[row, action] > 0 and left >= 0:
                actions[row] = action
                left -= probabilities[row, action]


@entry_point
def observe_learners(tables: Tables, rows: Observations, masks: Masks) -> None:
    for index in range(len(tables)):
        table = tables[index]
        observe(table, table.learner, rows[index])
        write_mask(1 << DRAW if learner_is_done(table) else legal_actions(table), masks[index])


@entry_point
def learner_results(
    tables: Tables, which: IntArray, rewards: FloatArray, terminated: BoolArray, truncated: BoolArray
) -> None:
    for index in which:
        table = tables[index]
        rewards[index] = reward(table, table.learner)
        terminated[index] = has_result(table, table.learner)
        truncated[index] = table.truncated and not terminated[index]
